// Live and past jobs in one table.
/** @import {JobPage, Page} from '../types.js' */
import {go, here} from '../address.js';
import {call, Failure, session} from '../api.js';
import {h} from '../dom.js';
import {cleared, filters, isFiltered, query, stateChips} from '../jobs/filters.js';
import {groupTable} from '../jobs/groups.js';
import {jobTable, pager} from '../jobs/table.js';
import {recall, remember} from '../preferences.js';
import {askFor, notice, placeholder, whenLoaded} from '../states.js';
import {heading} from '../widgets.js';

/** @typedef {JobPage & {params: URLSearchParams}} Listing It stays on show while the answer to other parameters loads. */

/** @type {Page<Listing>['load']} */
async function load(params, signal) {
  const namespace = params.get('namespace');
  try {
    /** @type {JobPage} */
    const page = await call(`api/jobs?${query(params)}`, {signal});
    if (namespace && Object.keys(page.counts).length) remember('namespace', namespace);
    return {...page, params};
  } catch (error) {
    // A user who may not see all namespaces is taken to their own, unless they are about to type another.
    if (Failure.from(error).status === 403 && !namespace && document.activeElement?.id !== 'filter-namespace') {
      const own = (await session).namespace || recall('namespace');
      if (own && !signal.aborted) go(here({namespace: own}), {replace: true});
    }
    throw error;
  }
}

/** @param {URLSearchParams} params */
function nothing(params) {
  if (params.has('page')) return placeholder('empty', 'This page is past the end', h('a', {href: here({page: ''})}, 'Go to the first page'));
  if (isFiltered(params)) return placeholder('empty', 'No jobs match', h('a', {href: cleared()}, 'Clear the filters'));
  return placeholder('empty', params.get('namespace') ? `No jobs in ${params.get('namespace')}` : 'No jobs yet',
    ['A job appears here once it is submitted with the label ', h('code', {}, 'kueue.x-k8s.io/queue-name'), '.']);
}

/** @param {Listing} listing */
function results(listing) {
  const {items, groups, params} = listing;
  return [
    listing.history ? listing.notice && notice('warn', listing.notice) : notice('idle', [listing.notice, ' Only jobs that still exist are shown.']),
    stateChips(listing.counts),
    items?.length || groups?.length
      ? [items ? jobTable(items, params) : groupTable(groups ?? [], params), pager(listing, params)]
      : nothing(params),
  ];
}

/** @type {Page<Listing>} */
export const jobs = {
  title: () => 'Jobs',
  load,
  view(result, params) {
    const namespace = params.get('namespace');
    const remedy = namespace ? [askFor('regatta-job-viewer'), ' Or enter another namespace above.'] : 'Enter a namespace of yours above.';
    return [
      heading('Jobs'),
      filters(params),
      whenLoaded(result, namespace ? `the jobs in ${namespace}` : 'the jobs of all namespaces', remedy, results),
    ];
  },
};
