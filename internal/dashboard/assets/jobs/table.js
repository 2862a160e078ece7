// One page of jobs.
/** @import {Job, JobPage} from '../types.js' */
import {go, here, jobLink} from '../address.js';
import {h} from '../dom.js';
import {number, requests, sum} from '../format.js';
import {badge, none, since, table} from '../widgets.js';
import {pageNumber, pageSize, refined} from './filters.js';

/** @param {Job} job */
export const kindOf = ({object}) => object.podGroup ? 'Pod group' : object.kind;

/** @param {string} [text] */
const cell = text => h('td', {}, text ? h('span.clipped', {title: text}, text) : none());

/** @param {Job} job */
function row(job) {
  return h('tr', {'data-key': job.metadata.uid},
    h('td.name', {}, h('a.clipped', {href: jobLink(job), title: job.object.name}, job.object.name)),
    h('td.muted', {}, kindOf(job)),
    h('td', {title: job.message}, badge(job.state)),
    cell(job.metadata.namespace), cell(job.queue), cell(job.cluster), cell(job.user),
    h('td.muted', {}, h('span.clipped', {title: requests(job.requests)}, requests(job.requests) || none())),
    h('td.number', {}, number(job.priority)),
    h('td.number', {}, since(job.since)),
    h('td.number', {}, since(job.metadata.creationTimestamp, ' ago')));
}

/** @param {Job[]} jobs @param {URLSearchParams} params */
export function jobTable(jobs, params) {
  const sorted = params.get('sort') ?? 'submitted', order = params.get('order') ?? 'descending';
  /** @param {string} label @param {boolean} [numeric] Numbers start with the largest. */
  const sortable = (label, numeric = false) => {
    const sort = label.toLowerCase(), descend = sort === sorted ? order === 'ascending' : numeric;
    return h(numeric ? 'th.number' : 'th', {'aria-sort': sort === sorted && order},
      h('button.sort', {id: `sort-${sort}`, onclick: () => go(refined({sort, order: descend ? '' : 'ascending'}))}, label));
  };
  return table('Jobs', [
    sortable('Name'), 'Kind', ...['State', 'Namespace', 'Queue', 'Cluster', 'User'].map(label => sortable(label)),
    'Requests', sortable('Priority', true), h('th.number', {}, 'In state'), sortable('Submitted', true),
  ], jobs.map(row));
}

/** @param {JobPage} listing @param {URLSearchParams} params */
export function pager({items, groups, counts, more}, params) {
  const page = pageNumber(params), before = (page - 1) * pageSize, chosen = params.getAll('state');
  const total = sum(Object.entries(counts).map(([state, count]) => !chosen.length || chosen.includes(state) ? count : 0));
  const range = `${number(before + 1)}–${number(before + (items ?? groups ?? []).length)}`;
  /** @param {string} label @param {number} to @param {boolean} possible */
  const turn = (label, to, possible) => h('button', {
    // A disabled button would drop the focus.
    id: `page-${label.toLowerCase()}`, 'aria-disabled': String(!possible),
    onclick() {
      if (!possible) return;
      go(here({page: to > 1 ? String(to) : ''}));
      scrollTo(0, 0);
    },
  }, label);
  return h('nav.pager', {'aria-label': 'Pages'},
    h('span.muted', {}, items ? `${range} of ${number(total)}` : `Groups ${range}`),
    turn('Previous', page - 1, page > 1), turn('Next', page + 1, more));
}
