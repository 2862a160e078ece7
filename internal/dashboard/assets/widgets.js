// Small parts that several pages use.
/** @import {Child, Property} from './dom.js' */
import {h} from './dom.js';
import {age, moment} from './format.js';

/** The states of a job, in the order of its life. */
export const states = ['Queued', 'Placing', 'Running', 'Stopping', 'Deactivated', 'Succeeded', 'Failed', 'Cancelled'];

/** @param {string} state */
export const isFinal = state => ['Succeeded', 'Failed', 'Cancelled'].includes(state);

const tones = new Map(Object.entries({
  good: ['Succeeded', 'Healthy'],
  active: ['Running', 'Started'],
  moving: ['Placing', 'Reserved', 'Offered'],
  waiting: ['Queued', 'Requeued', 'Pending'],
  warn: ['Stopping', 'Deactivated', 'Evicted', 'Preempted', 'RuledOut', 'Unresponsive', 'Warning'],
  bad: ['Failed', 'Unreachable', 'Lost'],
}).flatMap(([tone, words]) => words.map(word => [word, tone])));

/** The colour of a state, a health or a happening. @param {string} word */
export const toneOf = word => tones.get(word) ?? 'idle';

/** @param {string} word @param {string} [tone] */
export const badge = (word, tone = toneOf(word)) => h('span.badge', {'data-tone': tone}, word);

export const none = () => h('span.faint', {}, '–');

/** @param {string | null | undefined} time @param {string} [suffix] */
export const since = (time, suffix = '') => time ? h('time', {datetime: time, title: moment(time)}, age(time) + suffix) : none();

/** @param {string} title @param {Child} [about] */
export const heading = (title, about) => h('div.heading', {}, h('h1', {}, title), h('p.muted', {}, about));

/** @param {string} title @param {Child[]} content */
export const card = (title, ...content) => h('section.card', {'data-key': title}, h('h2', {}, title), content);

/** @param {string} label @param {Child} value @param {Child} [detail] */
export const tile = (label, value, detail) => h('div.tile', {'data-key': label}, h('span.muted', {}, label), h('strong', {}, value), h('span.muted', {}, detail));

/** @param {string} label @param {(string | HTMLElement)[]} columns @param {Child} rows */
export function table(label, columns, rows) {
  return h('div.scroller', {'data-key': label}, h('table', {'aria-label': label},
    h('thead', {}, h('tr', {}, columns.map(column => typeof column === 'string' ? h('th', {}, column) : column))),
    h('tbody', {}, rows)));
}

/** @param {string} label */
export const numberColumn = label => h('th.number', {}, label);

/**
 * @param {Record<string, Property>} properties @param {Record<string, string>} options Labels by value.
 * @param {string} chosen @param {(value: string) => void} choose
 */
export function select(properties, options, chosen, choose) {
  const all = Object.hasOwn(options, chosen) ? options : {...options, [chosen]: chosen};
  return h('select', {...properties, onchange: event => choose(/** @type {HTMLSelectElement} */ (event.target).value)},
    Object.entries(all).map(([value, label]) => h('option', {value, selected: value === chosen}, label)));
}

/** @param {string} label @param {Child} control */
export const field = (label, control) => h('label.field', {'data-key': label}, h('span', {}, label), control);
