// Makes links to runs last. #run-UUID leads to that run's own page once it has left this one, and a
// link whose page is not there says so.
/* global all, notify */
'use strict';

const RUN_ANCHOR = /^#run-([0-9a-f-]+)$/;
const RUN_PAGE = /^runs\/([0-9a-f-]+)\.html/;

const isServed = () => all('main[data-live]').length > 0;

/** @returns {Promise<string | undefined>} the names of the pages in runs/, if that folder is there */
function listRunPages() {
    return new Promise(resolve => {
        const script = document.createElement('script');
        script.src = `runs/list.js?${Date.now()}`;
        script.onload = () => resolve(document.documentElement.dataset.runs);
        script.onerror = () => resolve(undefined);
        document.head.append(script);
    });
}

/**
 * @param {string} uuid
 * @param {() => void} go is called unless the run has no page. A server says that itself
 */
async function openRun(uuid, go) {
    const pages = isServed() ? `${uuid}.html` : await listRunPages();
    if (pages?.split('\n').includes(`${uuid}.html`)) go();
    else if (pages) notify('link', `Run ${uuid} is not in this report. 'soak report ${uuid}' shows it, if the database still has it.`);
    else notify('link', `Run ${uuid} cannot be opened, since this page came without its folder 'runs'.`);
}

function followAnchor() {
    notify('link', '');
    const uuid = RUN_ANCHOR.exec(location.hash)?.[1];
    if (!uuid) return;
    const card = document.getElementById(`run-${uuid}`);
    if (!card) {
        openRun(uuid, () => location.replace(`runs/${uuid}.html`));
        return;
    }
    card.closest('details')?.setAttribute('open', '');
    card.scrollIntoView();
}

document.addEventListener('click', event => {
    const link = event.target instanceof Element && event.target.closest('a');
    if (!(link instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    const uuid = RUN_PAGE.exec(link.getAttribute('href') ?? '')?.[1];
    if (!uuid) return;
    event.preventDefault();
    openRun(uuid, () => location.assign(link.href));
});
document.addEventListener('DOMContentLoaded', followAnchor);
window.addEventListener('hashchange', followAnchor);
