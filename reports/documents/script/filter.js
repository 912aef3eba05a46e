// Shows only the runs whose name or variant has the text that the reader types.
/* global all, whenContentChanges */
'use strict';

function applyFilter() {
    const [filter] = all('#filter');
    if (!filter) return;
    const text = filter.querySelector('input')?.value.trim().toLowerCase() ?? '';
    const runs = all('article');
    filter.hidden = runs.length < 2 && !text;
    for (const named of all('[data-name]')) named.hidden = !named.dataset.name?.toLowerCase().includes(text);
    for (const box of all('.scenario, .overview, #grid')) box.hidden = !box.querySelector('[data-name]:not([hidden])');
    const shown = runs.filter(run => !run.hidden).length;
    all('output', filter)[0].textContent = text ? `Showing ${shown} of ${runs.length}` : '';
    document.dispatchEvent(new Event('filtered'));
}

document.addEventListener('input', applyFilter);
whenContentChanges(applyFilter);
