// Each worker's health and use.
/** @import {Page, Worker} from '../types.js' */
import {link} from '../address.js';
import {call} from '../api.js';
import {h} from '../dom.js';
import {amount, number, parseQuantity, resourceName, sum} from '../format.js';
import {bar, countCell, meters} from '../meters.js';
import {fleetRemedy, placeholder, whenLoaded} from '../states.js';
import {badge, heading, numberColumn, table, tile} from '../widgets.js';

/** @param {Worker[]} workers */
function totals(workers) {
  const unwell = workers.filter(worker => worker.health !== 'Healthy').length;
  const byName = Map.groupBy(workers.flatMap(worker => worker.resources ?? []), resource => resource.name);
  return h('div.tiles', {},
    tile('Healthy workers', `${workers.length - unwell} of ${workers.length}`, unwell ? `${unwell} in trouble` : 'All are answering'),
    tile('Running jobs', number(sum(workers.map(worker => worker.jobs))), 'Sent by this hub'),
    [...byName].map(([name, resources]) => {
      const used = sum(resources.map(r => parseQuantity(r.used))), quota = sum(resources.map(r => parseQuantity(r.quota)));
      return tile(resourceName(name), [amount(name, used), h('small.muted', {}, ` of ${amount(name, quota)}`)], bar(name, used, quota));
    }));
}

/** @param {Worker} worker */
function row({metadata: {name}, health, maintenance, message, jobs, resources}) {
  return h('tr', {'data-key': name},
    h('td.name', {}, h('a', {href: link('jobs', {cluster: name})}, name)),
    h('td.health', {}, badge(health), ' ', maintenance && badge(maintenance, 'warn'), message && h('p.muted.prose', {}, message)),
    countCell(jobs),
    h('td.use', {}, resources?.length ? meters(resources) : h('span.muted', {}, 'The hub cannot read its quota, or it has none.')));
}

/** @type {Page<{items: Worker[] | null}>} */
export const fleet = {
  title: () => 'Fleet',
  load: (_, signal) => call('api/workers', {signal}),
  view: result => [
    heading('Fleet', 'The clusters that this hub sends jobs to.'),
    whenLoaded(result, 'the fleet', fleetRemedy(), ({items}) => items?.length
      ? [totals(items), table('Workers', ['Worker', 'Health', numberColumn('Jobs'), h('th.use', {}, 'Use of quota')], items.map(row))]
      : placeholder('empty', 'No workers yet', 'A worker appears here once it has a MultiKueueCluster on the hub.')),
  ],
};
