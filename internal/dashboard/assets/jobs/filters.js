// The controls above the table of jobs, and what they mean to the server.
/** @import {Changes} from '../address.js' */
/** @import {Counts} from '../types.js' */
import {currentPage, currentParams, go, here} from '../address.js';
import {h, typing} from '../dom.js';
import {number, sum} from '../format.js';
import {field, select, states, toneOf} from '../widgets.js';

export const pageSize = 50;
export const groupings = {namespace: 'Namespace', queue: 'Queue', state: 'State', cluster: 'Cluster', user: 'User'};

const texts = {search: 'Name contains', namespace: 'Namespace', queue: 'Queue', cluster: 'Cluster', user: 'User'};
const periods = {'': 'Any time', '1h': 'Last hour', '24h': 'Last day', '168h': 'Last week', '720h': 'Last 30 days'};
// The namespace is left out: it is where the user is, and often all that they may see.
const clearable = ['search', 'queue', 'cluster', 'user', 'within', 'state', 'kind', 'name', 'after', 'before'];

/** @param {URLSearchParams} params */
export const isFiltered = params => clearable.some(key => params.has(key));

/** The current address with other filters, from the first page. @param {Changes} changes */
export const refined = changes => here({...changes, page: ''});

export const cleared = () => refined(Object.fromEntries(clearable.map(key => [key, ''])));

/** @param {URLSearchParams} params */
export const pageNumber = params => Math.max(1, Math.floor(Number(params.get('page'))) || 1);

/** @param {URLSearchParams} params */
export function query(params) {
  const asked = new URLSearchParams(params), hours = Number(/^(\d+)h$/.exec(params.get('within') ?? '')?.[1]);
  asked.set('limit', String(pageSize));
  asked.set('offset', String((pageNumber(params) - 1) * pageSize));
  if (hours > 0) asked.set('after', new Date(Math.max(0, Date.now() - hours * 3_600_000)).toISOString());
  return asked;
}

/** What has been typed and is not in the address yet. @type {Map<string, HTMLInputElement>} */
const unsent = new Map();
let pause = 0;

function send() {
  clearTimeout(pause);
  const changes = Object.fromEntries([...unsent].map(([key, input]) => [key, input.value]));
  const changed = unsent.size > 0;
  for (const input of unsent.values()) typing.delete(input);
  unsent.clear();
  if (changed && currentPage() === 'jobs') go(refined(changes), {replace: true});
}

/** @param {string} key @param {Event} event */
function typed(key, event) {
  const input = /** @type {HTMLInputElement} */ (event.target);
  typing.add(input);
  unsent.set(key, input);
  clearTimeout(pause);
  pause = setTimeout(send, 300);
}

/** @param {URLSearchParams} params */
export function filters(params) {
  return h('div.filters', {role: 'search'},
    Object.entries(texts).map(([key, label]) => field(label, h('input', {
      id: `filter-${key}`, type: 'search', value: params.get(key) ?? '', placeholder: key === 'search' ? '' : 'All', autocomplete: 'off', spellcheck: 'false',
      oninput: event => typed(key, event), onchange: send,
    }))),
    field('Submitted', select({id: 'filter-within'}, periods, params.get('within') ?? '', within => go(refined({within})))),
    field('Group by', select({id: 'group-by'}, {'': 'Nothing', ...groupings}, params.get('groupBy') ?? '', groupBy => go(refined({groupBy})))));
}

/** @param {Counts} counts */
export function stateChips(counts) {
  const params = currentParams(), chosen = params.getAll('state');
  /** @param {string} label @param {number} count @param {boolean} pressed @param {string[]} state */
  const chip = (label, count, pressed, state) => h('button.chip', {'data-key': label, 'aria-pressed': String(pressed), onclick: () => go(refined({state}))},
    label !== 'All' && h('i.dot', {'data-tone': toneOf(label)}), label, ' ', h('span.muted', {}, number(count)));
  return h('div.chips', {role: 'group', 'aria-label': 'States'},
    chip('All', sum(Object.values(counts)), !chosen.length, []),
    states.map(state => {
      const pressed = chosen.includes(state);
      return chip(state, counts[state] ?? 0, pressed, pressed ? chosen.filter(other => other !== state) : [...chosen, state]);
    }),
    isFiltered(params) && h('a', {href: cleared()}, 'Clear filters'));
}
