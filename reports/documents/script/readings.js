// Lets keys and fingers reach what a mouse hovers over: a plot's readings, the grid's cells and a flame
// graph's frames. Each plot, grid or graph is one stop for Tab, and the arrows move within it.
/* global all, whenContentChanges */
'use strict';

const GROUPS = '.tips, .past, .nights, .frames';
const ITEMS = '.tips > i, .past > a, .nights td > a, .frames > div';

/** @param {Element} group */
const itemsOf = group => all(ITEMS, group).filter(item => !item.closest('[hidden]'));

/** @param {EventTarget | null} target */
const itemAt = target => (target instanceof Element ? /** @type {HTMLElement | null} */ (target.closest(ITEMS)) : null);

/**
 * @param {Element} group
 * @param {HTMLElement | undefined} stop
 */
function setTabStop(group, stop) {
    for (const item of all(ITEMS, group)) {
        const index = item === stop ? '0' : '-1';
        if (item.getAttribute('tabindex') !== index) item.setAttribute('tabindex', index);
    }
}

function giveTabStops() {
    for (const group of all(GROUPS)) {
        const items = itemsOf(group);
        const first = group.matches('.nights') ? items.filter(item => item.closest('tr') === items[0].closest('tr')).pop() : items[0];
        setTabStop(group, items.find(item => item.getAttribute('tabindex') === '0') ?? first);
    }
}

/** @param {HTMLElement | null} item */
function showReading(item) {
    const [reading] = all('#reading');
    const text = item?.dataset.tip ?? item?.title ?? '';
    if (reading.textContent !== text) reading.textContent = text;
    if (!item) return;
    const { left, top, bottom } = item.getBoundingClientRect();
    const { clientWidth, clientHeight } = document.documentElement;
    const fitsBelow = bottom + 6 + reading.offsetHeight < clientHeight;
    reading.style.left = `${Math.max(0, Math.min(left, clientWidth - reading.offsetWidth - 6))}px`;
    reading.style.top = `${fitsBelow ? bottom + 6 : top - 6 - reading.offsetHeight}px`;
}

const showFocusedReading = () => showReading(itemAt(document.activeElement));

/**
 * @param {HTMLElement[]} items
 * @param {number} x
 * @param {number} y
 * @param {number} weightOfY
 * @returns {HTMLElement | undefined}
 */
function nearest(items, x, y, weightOfY) {
    const distances = items.map(item => {
        const box = item.getBoundingClientRect();
        return Math.hypot(Math.max(box.left - x, x - box.right, 0), weightOfY * (box.top + box.height / 2 - y));
    });
    return items[distances.indexOf(distances.reduce((a, b) => Math.min(a, b), Infinity))];
}

/**
 * @param {HTMLElement[]} items
 * @param {HTMLElement} item
 * @param {string} key
 * @returns {HTMLElement | undefined} the item that the key leads to
 */
function neighbour(items, item, key) {
    const from = item.getBoundingClientRect();
    /** @param {HTMLElement} other */
    const drop = other => Math.round(other.getBoundingClientRect().top - from.top);
    if (key === 'ArrowUp' || key === 'ArrowDown') {
        const beyond = items.filter(other => (key === 'ArrowUp' ? drop(other) < 0 : drop(other) > 0));
        return nearest(beyond, from.left + from.width / 2, from.top, 1000);
    }
    const row = item.matches('.past > a') ? items : items.filter(other => drop(other) === 0);
    if (item.matches('.frames > div')) row.sort((a, b) => a.offsetLeft - b.offsetLeft);
    const at = row.indexOf(item);
    return { ArrowLeft: row[at - 1] ?? item, ArrowRight: row[at + 1] ?? item, Home: row[0], End: row.at(-1) }[key];
}

/** @param {MouseEvent} event @returns {HTMLElement | undefined} dots are too small to aim at */
function dotNear(event) {
    const plot = event.target instanceof Element && event.target.closest('.past');
    return plot ? nearest(itemsOf(plot), event.clientX, event.clientY, 1) : undefined;
}

document.addEventListener('keydown', event => {
    const item = itemAt(event.target);
    const group = item?.closest(GROUPS);
    if (!item || !group || event.altKey || event.ctrlKey || event.metaKey) return;
    const next = neighbour(itemsOf(group), item, event.key);
    if (!next) return;
    event.preventDefault();
    next.focus();
});

document.addEventListener('focusin', event => {
    const item = itemAt(event.target);
    const group = item?.closest(GROUPS);
    if (item && group) setTabStop(group, item);
    showReading(item);
});

document.addEventListener('click', event => {
    const item = itemAt(event.target);
    if (item) item.focus({ preventScroll: true });
    else dotNear(event)?.click();
});

document.addEventListener('mousemove', event => showReading(dotNear(event) ?? itemAt(document.activeElement)));
document.addEventListener('focusout', () => showReading(null));
document.addEventListener('scroll', showFocusedReading, true);
document.addEventListener('filtered', giveTabStops);
whenContentChanges(giveTabStops);
whenContentChanges(showFocusedReading);
