// What stands in for data: while it loads, when there is none, and when it cannot be had.
/** @import {Failure} from './api.js' */
/** @import {Child} from './dom.js' */
/** @import {Result} from './types.js' */
import {reload} from './address.js';
import {h} from './dom.js';
import {sentence} from './format.js';

/** @param {'empty' | 'denied' | 'error'} kind @param {string} title @param {Child[]} lines */
export function placeholder(kind, title, ...lines) {
  return h('div.placeholder', {'data-state': kind, role: kind === 'empty' ? undefined : 'alert'}, h('h2', {}, title), lines.map(line => line && h('p', {}, line)));
}

/** @param {'idle' | 'warn' | 'bad'} tone @param {Child} text */
export const notice = (tone, text) => h('p.notice', {'data-tone': tone, 'data-key': tone, role: 'status'}, text);

/** @param {Failure} failure @param {string} what As in "the fleet". @param {Child} remedy For a user who is denied. */
export function failed(failure, what, remedy) {
  const cause = sentence(failure.message);
  switch (failure.status) {
    case 400: return placeholder('error', 'A filter or the address is not valid', cause, h('a', {href: 'jobs'}, 'See all jobs'));
    case 401: return placeholder('denied', 'You are not signed in', cause, h('button', {onclick: () => location.reload()}, 'Reload'));
    case 403: return placeholder('denied', `You may not see ${what}`, remedy, h('span.cause', {}, cause));
    case 404: return placeholder('empty', 'Not found', cause, h('a', {href: 'jobs'}, 'See all jobs'));
    default: return placeholder('error', `Could not load ${what}`, cause, h('button', {onclick: reload}, 'Try again'));
  }
}

export function loading() {
  return h('div.placeholder', {'data-state': 'loading', role: 'status', 'aria-label': 'Loading'}, Array.from({length: 5}, () => h('i')));
}

/**
 * @template T
 * @param {Result<T>} result @param {string} what @param {Child} remedy @param {(data: T) => Child} view
 */
export function whenLoaded({data, failure}, what, remedy, view) {
  return data ? view(data) : failure ? failed(failure, what, remedy) : loading();
}

/** @param {string} role */
export const askFor = role => ['Ask the hub’s administrator for the role ', h('code', {}, role), '.'];

export const fleetRemedy = () => [askFor('regatta-fleet-viewer'), h('br'), h('a', {href: 'jobs'}, 'See your jobs')];
