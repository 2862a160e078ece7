// The tree of Cohorts and ClusterQueues.
/** @import {Child} from '../dom.js' */
/** @import {Page, Queue} from '../types.js' */
import {go, here} from '../address.js';
import {call} from '../api.js';
import {h} from '../dom.js';
import {number, sum} from '../format.js';
import {countCell, meters} from '../meters.js';
import {fleetRemedy, placeholder, whenLoaded} from '../states.js';
import {badge, heading, none, numberColumn, since, table, tile} from '../widgets.js';

/** @param {Queue[]} queues */
function totals(queues) {
  const leaves = queues.filter(queue => !queue.isCohort);
  const [oldest] = leaves.filter(queue => queue.oldestQueued).sort((a, b) => Date.parse(a.oldestQueued ?? '') - Date.parse(b.oldestQueued ?? ''));
  return h('div.tiles', {},
    tile('Queued', number(sum(leaves.map(queue => queue.queued))), 'Waiting for quota'),
    tile('Placing', number(sum(leaves.map(queue => queue.placing))), 'Waiting for a worker or a check'),
    tile('Running', number(sum(leaves.map(queue => queue.running))), 'Admitted'),
    tile('Longest wait', since(oldest?.oldestQueued), oldest ? `In ${oldest.metadata.name}` : 'Nothing is queued'));
}

/** @param {Queue} queue @param {number} depth @param {string[]} folded */
function row(queue, depth, folded) {
  const {name} = queue.metadata, open = !folded.includes(name);
  const toggle = () => go(here({folded: open ? [...folded, name] : folded.filter(other => other !== name)}), {replace: true});
  return h(queue.isCohort ? 'tr.cohort' : 'tr', {'data-key': name},
    h('td.name.branch', {'--depth': depth},
      queue.isCohort ? h('button.fold', {'aria-expanded': String(open), onclick: toggle}, name, h('span.muted', {}, ' cohort')) : name,
      queue.inactive && [' ', badge('Inactive', 'warn'), h('p.muted.prose', {}, queue.inactive)]),
    countCell(queue.queued), countCell(queue.placing), countCell(queue.running),
    h('td.number', {}, since(queue.oldestQueued)),
    h('td.use', {}, queue.resources?.length ? meters(queue.resources) : none()));
}

/** @param {Queue[]} queues Each Cohort comes before what is in it. @param {string[]} folded @returns {Child} */
function tree(queues, folded) {
  /** @type {Map<string | undefined, {depth: number, hidden: boolean}>} */
  const within = new Map();
  return queues.map(queue => {
    const {depth, hidden} = within.get(queue.cohort) ?? {depth: 0, hidden: false};
    if (queue.isCohort) within.set(queue.metadata.name, {depth: depth + 1, hidden: hidden || folded.includes(queue.metadata.name)});
    return !hidden && row(queue, depth, folded);
  });
}

/** @type {Page<{items: Queue[] | null}>} */
export const queues = {
  title: () => 'Queues',
  load: (_, signal) => call('api/queues', {signal}),
  view: (result, params) => [
    heading('Queues', 'The hub’s quota. A cohort’s figures include all that is beneath it.'),
    whenLoaded(result, 'the queues', fleetRemedy(), ({items}) => items?.length
      ? [totals(items), table('Queues',
        ['Cohort or ClusterQueue', ...['Queued', 'Placing', 'Running', 'Longest wait'].map(numberColumn), h('th.use', {}, 'Use of quota')],
        tree(items, params.getAll('folded')))]
      : placeholder('empty', 'No queues yet', 'Create a ClusterQueue on the hub, and a LocalQueue that points to it.')),
  ],
};
