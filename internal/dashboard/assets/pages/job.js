// One job, live or past.
/** @import {Excerpt, JobDetail, Page, Result} from '../types.js' */
import {here, link} from '../address.js';
import {call, Failure, jobPath} from '../api.js';
import {h} from '../dom.js';
import {actions} from '../job/actions.js';
import {loadLog, logs} from '../job/logs.js';
import {overview} from '../job/overview.js';
import {loadManifest, manifest} from '../job/yaml.js';
import {kindOf} from '../jobs/table.js';
import {askFor, loading, notice, whenLoaded} from '../states.js';
import {badge} from '../widgets.js';

/** @typedef {JobDetail & {search: string, text: Result<Excerpt>, readAt: number}} Shown The text is the log or the YAML that those parameters ask for. */

const tabs = {'': 'Overview', logs: 'Logs', yaml: 'YAML'};
const manifestLife = 10_000;

/** @type {Page<Shown>['load']} */
async function load(params, signal, previous) {
  const [namespace, name, uid] = ['namespace', 'name', 'uid'].map(key => params.get(key) ?? '');
  if (!namespace || !name) throw new Failure(404, 'The address names no job.');
  /** @type {JobDetail} */
  const detail = await call(jobPath({namespace, name, uid}), {signal});
  const search = String(params), tab = params.get('tab');
  const loadText = detail.why && (tab === 'logs' ? loadLog : tab === 'yaml' ? loadManifest : undefined);
  const shownBefore = previous?.search === search && previous.text.data ? previous : undefined;
  // A manifest costs the hub several calls, so it is read less often while the job's summary stays the same.
  if (tab === 'yaml' && shownBefore && Date.now() - shownBefore.readAt < manifestLife && JSON.stringify(shownBefore.job) === JSON.stringify(detail.job)) {
    return {...detail, search, text: shownBefore.text, readAt: shownBefore.readAt};
  }
  const text = await loadText?.(detail, params, signal).then(data => ({data}), error => {
    const failure = Failure.from(error);
    return {failure, data: failure.passing ? shownBefore?.text.data : undefined};
  });
  return {...detail, search, text: text ?? {}, readAt: Date.now()};
}

/** @param {Shown} shown @param {URLSearchParams} params */
function body(shown, params) {
  const {job} = shown, {namespace} = job.metadata, tab = params.get('tab') ?? '';
  const withText = tab === 'logs' ? logs : tab === 'yaml' ? manifest : undefined;
  const loaded = ['tab', 'pod', 'container', 'of'].every(key => new URLSearchParams(shown.search).get(key) === params.get(key));
  return [
    h('nav.crumbs', {'aria-label': 'Breadcrumb'}, h('a', {href: 'jobs'}, 'Jobs'), ' / ', h('a', {href: link('jobs', {namespace})}, namespace)),
    h('div.title', {}, h('h1', {}, job.object.name), badge(job.state), h('span.muted', {}, kindOf(job)), actions(shown)),
    !shown.why && notice('idle', 'This job’s objects are gone. This is what the history kept.'),
    shown.history && shown.notice && notice('warn', shown.notice),
    h('nav.tabs.parts', {'aria-label': 'Parts of the job'}, Object.entries(tabs).map(([value, label]) =>
      h('a', {id: `tab-${label.toLowerCase()}`, href: here({tab: value}), 'aria-current': value === tab && 'page'}, label))),
    loaded && shown.text.data && shown.text.failure && notice('warn', `This may be out of date: ${shown.text.failure.message}`),
    withText ? loaded ? withText(shown, shown.text, params) : loading() : overview(shown),
  ];
}

/** @type {Page<Shown>} */
export const job = {
  title: shown => shown?.job.object.name ?? 'Job',
  load,
  view: (result, params) => whenLoaded(result, 'this job', askFor('regatta-job-viewer'), shown => body(shown, params)),
};
