// Where a job stands and why, and how it got there.
/** @import {Child} from '../dom.js' */
/** @import {Job, JobDetail, Pod, Run, WorkerEvent} from '../types.js' */
import {link} from '../address.js';
import {h} from '../dom.js';
import {duration, moment, number, requests} from '../format.js';
import {badge, card, isFinal, none, numberColumn, since, table, toneOf} from '../widgets.js';
import {timeline} from './timeline.js';

/** @param {JobDetail} detail */
function standing({job, why}) {
  const waits = ['Queued', 'Placing', 'Deactivated'].includes(job.state);
  return card(waits ? 'Why it waits' : isFinal(job.state) ? 'Outcome' : 'Status',
    h('p.lead.prose', {}, why?.cause || job.message || `${job.state}.`),
    why?.fix && h('p.prose', {}, h('strong', {}, 'What to do: '), why.fix),
    why?.position && h('p.muted', {}, `It is number ${number(why.position.place)} of ${number(why.position.of)} in line.`),
    why?.workers && table('Verdicts', ['Worker', 'Verdict'], why.workers.map(({worker, verdict}) =>
      h('tr', {'data-key': worker}, h('td.name', {}, worker), h('td.prose', {}, verdict)))));
}

/** @param {Job} job */
function facts(job) {
  const {namespace, name, creationTimestamp} = job.metadata;
  /** @param {'queue' | 'cluster' | 'user'} key */
  const others = key => job[key] && h('a', {href: link('jobs', {namespace, [key]: job[key]})}, job[key]);
  /** @type {Record<string, Child>} */
  const all = {
    Queue: others('queue'), ClusterQueue: job.clusterQueue, Cluster: others('cluster'), User: others('user'),
    Priority: number(job.priority), Requests: requests(job.requests), Submitted: moment(creationTimestamp),
    'In state': since(job.since), Evictions: number(job.evictions ?? 0), Workload: name,
  };
  return card('Details', h('dl', {}, Object.entries(all).map(([label, value]) => [h('dt', {}, label), h('dd', {'data-key': label}, value || none())])));
}

/** @param {Run[]} all */
function runs(all) {
  return card('Runs', table('Runs', ['Run', 'Cluster', 'Started', numberColumn('Took'), numberColumn('Exit code'), 'Outcome'], all.map((run, i) => h('tr', {},
    h('td', {}, i + 1), h('td', {}, run.cluster || 'The hub'), h('td', {}, moment(run.started)),
    h('td.number', {}, duration((run.ended ? Date.parse(run.ended) : Date.now()) - Date.parse(run.started))),
    h('td.number', {}, run.exitCode ?? none()),
    h('td.prose', {}, badge(run.ended ? run.reason || 'Ended' : 'Running'), run.message && h('p.muted', {}, run.message))))));
}

/** @param {Pod[]} all */
function pods(all) {
  return card('Pods', table('Pods', ['Pod', 'Node', 'Phase'], all.map(pod => h('tr', {'data-key': pod.name},
    h('td', {}, pod.name), h('td', {}, pod.node || none()), h('td.prose', {}, badge(pod.phase), pod.trouble && h('p.muted', {}, pod.trouble))))));
}

/** @param {WorkerEvent[]} all */
function events(all) {
  return card('Events on the worker', table('Events', ['Last seen', 'Reason', 'Message'], all.map(event => h('tr', {},
    h('td', {}, since(event.lastSeen, ' ago')),
    h('td', {}, badge(event.reason, toneOf(event.type)), event.count > 1 && h('span.muted', {}, ` ×${event.count}`)),
    h('td.prose', {}, event.message, h('p.muted', {}, event.object))))));
}

/** @param {JobDetail} detail */
export function overview(detail) {
  const {why, record} = detail;
  return h('div.overview', {},
    h('div', {}, standing(detail), timeline(detail), record?.runs && runs(record.runs), why?.pods && pods(why.pods), why?.events && events(why.events)),
    h('aside', {}, facts(detail.job)));
}
