// Zooms a flame graph to a frame. page.css does the sums.
/* global all, whenContentChanges */
'use strict';

/** Frames' places are rounded, so neighbours may overlap by this much. */
const ROUNDING = 2e-6;

/** @type {WeakMap<Element, HTMLElement>} the frame that fills each graph */
const zoomedTo = new WeakMap();

/** @param {HTMLElement} frame */
function stretchOf(frame) {
    const [from, span] = ['--left', '--width'].map(name => Number(frame.style.getPropertyValue(name)));
    return { from, span };
}

/** @param {HTMLElement} graph */
function drawZoom(graph) {
    const chosen = zoomedTo.get(graph);
    const { from, span } = chosen?.isConnected ? stretchOf(chosen) : { from: 0, span: 1 };
    graph.style.setProperty('--from', String(from));
    graph.style.setProperty('--span', String(span));
    for (const frame of all(':scope > div', graph)) {
        const own = stretchOf(frame);
        const overlap = Math.min(own.from + own.span, from + span) - Math.max(own.from, from);
        frame.hidden = span < 1 && frame !== chosen && overlap < ROUNDING;
    }
}

/**
 * @param {EventTarget | null} target a frame to zoom to, or out from if it fills the graph already
 * @param {boolean} mustZoomOut
 * @returns {boolean} whether it was a frame
 */
function zoom(target, mustZoomOut) {
    const frame = target instanceof Element && target.closest('.frames > div');
    if (!(frame instanceof HTMLElement) || !frame.parentElement) return false;
    if (mustZoomOut || zoomedTo.get(frame.parentElement) === frame) zoomedTo.delete(frame.parentElement);
    else zoomedTo.set(frame.parentElement, frame);
    drawZoom(frame.parentElement);
    return true;
}

document.addEventListener('click', event => zoom(event.target, false));
document.addEventListener('keydown', event => {
    if (['Enter', ' ', 'Escape'].includes(event.key) && zoom(event.target, event.key === 'Escape')) event.preventDefault();
});
whenContentChanges(() => all('.frames').forEach(drawZoom));
