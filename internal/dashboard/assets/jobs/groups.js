// Jobs counted by one of their fields, and by state.
/** @import {Group} from '../types.js' */
import {h} from '../dom.js';
import {number, sum} from '../format.js';
import {numberColumn, states, table, toneOf} from '../widgets.js';
import {groupings, refined} from './filters.js';

/** @param {Group[]} groups @param {URLSearchParams} params */
export function groupTable(groups, params) {
  const by = /** @type {keyof typeof groupings} */ (params.get('groupBy'));
  const largest = Math.max(...groups.map(group => sum(Object.values(group.states))));
  return table('Groups', [groupings[by], h('th.spread', {}, 'Share'), ...['Jobs', ...states].map(numberColumn)], groups.map(({value, states: counts}) => {
    // No filter selects the jobs that lack a value.
    /** @param {string} text @param {{state?: string}} [only] */
    const opening = (text, only) => value ? h('a', {href: refined({groupBy: '', [by]: value, ...only})}, text) : text;
    return h('tr', {'data-key': value},
      h(value ? 'td.name' : 'td.muted', {}, opening(value || 'None')),
      h('td', {}, h('span.bar', {'aria-hidden': 'true'}, states.map(state => h('i', {'data-tone': toneOf(state), '--share': (counts[state] ?? 0) / largest})))),
      h('td.number', {}, h('strong', {}, number(sum(Object.values(counts))))),
      states.map(state => counts[state] ? h('td.number', {}, opening(number(counts[state]), {state})) : h('td.number.faint', {}, '0')));
  }));
}
