// Keeps a served page current, and says when it is not.
/* global all, morph, notify */
'use strict';

const PAUSE_MS = 2000;
const PATIENCE_MS = 30000;
let shownText = '';
let currentAt = new Date();

/** @param {string} text */
function showPage(text) {
    const page = new DOMParser().parseFromString(text, 'text/html');
    const fresh = page.querySelector('main');
    if (!fresh) throw new Error('The answer is not a report.');
    const focused = document.activeElement;
    morph(all('main')[0], fresh);
    // A run's row moves to another list as the run ends.
    if (focused?.id && !focused.isConnected) document.getElementById(focused.id)?.focus({ preventScroll: true });
    document.title = page.title;
    document.dispatchEvent(new Event('refreshed'));
    shownText = text;
}

const isSelecting = () => Boolean(window.getSelection()?.toString()) && !document.activeElement?.matches('input');

async function refresh() {
    const answer = await fetch(location.href, { cache: 'no-store', signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => {
        throw new Error('The server does not answer.');
    });
    const text = await answer.text();
    const isPlain = answer.headers.get('Content-Type')?.startsWith('text/plain');
    if (!answer.ok) throw new Error(isPlain ? text.trim() : `The server answers ${answer.status} ${answer.statusText}.`);
    if (isSelecting()) return;
    if (text !== shownText) showPage(text);
    currentAt = new Date();
}

async function keepCurrent() {
    try {
        if (!document.hidden && !isSelecting()) await refresh();
        notify('live', isSelecting() ? `Paused since ${currentAt.toLocaleTimeString()}, while text is selected.` : '');
    } catch (error) {
        notify('live', `Not current since ${currentAt.toLocaleTimeString()}. ${error instanceof Error ? error.message : error}`);
    }
    if (all('main[data-live]').length) setTimeout(keepCurrent, PAUSE_MS);
}

document.addEventListener('DOMContentLoaded', () => setTimeout(keepCurrent, PAUSE_MS));
