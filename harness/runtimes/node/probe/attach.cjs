// Loaded through the inspector into a program that is already running. The invitation is as in
// harness/runtimes/probe/invitation.h.
'use strict';

/** @param {string} invitation */
function enter(invitation) {
    const { KEY } = require('./agent.cjs');
    if (Symbol.for(KEY) in process) return 'another soak is in it';
    const [pid, heap, sites, ...folder] = invitation.split(' ');
    const settings = {
        folder: folder.join(' '),
        sites: sites === '1',
        heap: heap === '1',
        light: false,
        patience: 1,
        visit: { pid: Number(pid), began: process.uptime() },
    };
    const { Table, goBy } = require('./table.cjs');
    goBy(settings.visit.pid);
    require('./launch.cjs').launch(settings, Table.create(settings.folder, 'node'));
    return '';
}

/**
 * @param {string} invitation
 * @returns {string} why it could not enter, or ''
 */
function attach(invitation) {
    const { obstacle, leaveModuleCache } = require('./preload.cjs');
    try {
        return obstacle() || enter(invitation);
    } catch (error) {
        return `the Node.js probe could not start (${error})`;
    } finally {
        leaveModuleCache();
        const siblings = Reflect.get(module, 'parent')?.children ?? [];
        if (siblings.includes(module)) siblings.splice(siblings.indexOf(module), 1);
    }
}

module.exports = { attach };
