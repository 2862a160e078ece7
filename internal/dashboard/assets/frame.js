// What surrounds every page.
/** @import {Failure} from './api.js' */
/** @import {Child} from './dom.js' */
import {currentPage} from './address.js';
import {h} from './dom.js';
import {sentence} from './format.js';
import {recall, remember} from './preferences.js';
import {notice} from './states.js';
import {select} from './widgets.js';

export const sections = {fleet: 'Fleet', queues: 'Queues', jobs: 'Jobs'};

/**
 * @param {{user: string, paused: boolean, busy: boolean, stale: boolean, failure?: Failure}} status
 * @param {() => void} togglePause @param {() => void} redraw @param {Child} content
 */
export function frame({user, paused, busy, stale, failure}, togglePause, redraw, content) {
  const section = currentPage() === 'job' ? 'jobs' : currentPage();
  const failing = failure && (failure.status === 0 || failure.status >= 500);
  const [tone, liveness] = paused ? ['idle', 'Paused'] : failing ? ['bad', 'Retrying'] : ['good', 'Live'];
  document.documentElement.dataset.theme = recall('theme');
  return [
    h('button.skip', {onclick: () => document.querySelector('main')?.focus()}, 'Skip to content'),
    h('header', {},
      h('span.brand', {}, h('img', {src: 'assets/icon.svg', alt: '', width: 24, height: 24}), 'Regatta'),
      h('nav.tabs', {'aria-label': 'Sections'}, Object.entries(sections).map(([href, label]) => h('a', {href, 'aria-current': href === section && 'page'}, label))),
      h('span.user', {title: user}, user),
      h('button.live', {onclick: togglePause, title: paused ? 'Resume updates' : 'Pause updates'}, h('i.dot', {'data-tone': tone}), liveness),
      select({'aria-label': 'Theme'}, {'': 'System theme', light: 'Light', dark: 'Dark'}, recall('theme'), theme => {
        remember('theme', theme);
        redraw();
      })),
    h('main', {tabindex: -1, 'aria-busy': String(busy)},
      stale && failure && notice('bad', `This is out of date. ${sentence(failure.message)}`),
      content),
    h('footer', {}, [[['1', '2', '3'], 'sections'], [['/'], 'search'], [['j', 'k'], 'next and previous row']].map(
      ([keys, what]) => h('span', {}, [...keys].map(key => h('kbd', {}, key)), ' ', what))),
  ];
}
