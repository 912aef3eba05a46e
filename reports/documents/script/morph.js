// Brings elements up to date in place. What stays is neither replaced nor moved, so it keeps its
// focus, its scroll and its order.
/* exported morph */
'use strict';

/** These are the reader's, or this script's, once an element is on the page. */
const KEPT_ATTRIBUTES = ['open', 'hidden', 'tabindex'];

/**
 * @param {Node} node
 * @returns {string} two nodes with the same key stand for each other, in the order in which they come
 */
function keyOf(node) {
    if (!(node instanceof Element)) return node.nodeName;
    if (node.id) return `#${node.id}`;
    if (node.matches('.past > a')) return `${node.getAttribute('href')}`;
    if (node.matches('.nights td')) return node.querySelector('a')?.getAttribute('href') ?? node.nodeName;
    if (node.matches('figure')) return `${node.className} ${node.querySelector('b')?.textContent}`;
    return node.matches('div:not(.frames > *), p') ? `${node.nodeName} ${node.className}` : node.nodeName;
}

/**
 * @param {Element} old
 * @param {Element} fresh
 */
function morphAttributes(old, fresh) {
    for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
        const value = fresh.getAttribute(name);
        if (KEPT_ATTRIBUTES.includes(name) || old.getAttribute(name) === value) continue;
        if (value === null) old.removeAttribute(name);
        else old.setAttribute(name, value);
    }
}

/**
 * @param {Element} old
 * @param {Element} fresh
 * @returns {[ChildNode, ChildNode | undefined][]} each fresh child, with the old one that it stands for
 */
function pairChildren(old, fresh) {
    /** @type {Map<string, ChildNode[]>} */
    const unused = new Map();
    for (const child of old.childNodes) {
        const key = keyOf(child);
        if (!unused.get(key)?.push(child)) unused.set(key, [child]);
    }
    /** @type {[ChildNode, ChildNode | undefined][]} */
    const pairs = [...fresh.childNodes].map(child => [child, unused.get(keyOf(child))?.shift()]);
    for (const child of [...unused.values()].flat()) child.remove();
    return pairs;
}

/**
 * @param {Node} old
 * @param {Node} fresh loses the nodes that are new
 */
function morph(old, fresh) {
    if (!(old instanceof Element && fresh instanceof Element)) {
        if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
        return;
    }
    morphAttributes(old, fresh);
    // The line breaks between elements say nothing about where a new element belongs.
    /** @type {ChildNode | undefined} */
    let previous;
    for (const [child, kept] of pairChildren(old, fresh)) {
        if (kept) morph(kept, child);
        else if (previous) previous.after(child);
        else old.prepend(child);
        if (!kept || kept instanceof Element || kept.nodeValue?.trim()) previous = kept ?? child;
    }
}
