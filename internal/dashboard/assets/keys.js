// Shortcuts. Everything can also be reached with Tab.
import {go} from './address.js';
import {sections} from './frame.js';

/** @param {number} step */
function moveInRows(step) {
  const rows = [...document.querySelectorAll('main tbody tr')].filter(row => row.querySelector('a'));
  const at = rows.findIndex(row => row.contains(document.activeElement));
  rows[at < 0 ? 0 : at + step]?.querySelector('a')?.focus();
}

/** @type {Map<string, () => void>} */
const shortcuts = new Map([
  ['/', () => document.getElementById('filter-search')?.focus()],
  ['j', () => moveInRows(1)],
  ['k', () => moveInRows(-1)],
]);

export function listenForKeys() {
  Object.keys(sections).forEach((page, i) => shortcuts.set(String(i + 1), () => go(page)));
  addEventListener('keydown', event => {
    const act = shortcuts.get(event.key);
    const taken = event.target instanceof Element && event.target.closest('input, select, dialog');
    if (!act || taken || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act();
  });
}
