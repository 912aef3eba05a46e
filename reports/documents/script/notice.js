// What the other files share: the notices at the top of the window, and when the content is new.
/* exported all, notify, whenContentChanges */
'use strict';

/**
 * @param {string} selector
 * @param {ParentNode} within
 */
function all(selector, within = document) {
    return /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);
}

/**
 * @param {'link' | 'live'} topic
 * @param {string} text empty to take the notice away
 */
function notify(topic, text) {
    const [notice] = all(`#${topic}-notice`);
    if (notice.textContent !== text) notice.textContent = text;
}

/** @param {() => void} act is called once the page is loaded, and after each refresh */
function whenContentChanges(act) {
    document.addEventListener('DOMContentLoaded', act);
    document.addEventListener('refreshed', act);
}
