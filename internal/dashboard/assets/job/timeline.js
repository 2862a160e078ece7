// A job's race and runs: a lane for the hub and for each worker that it was offered to, and the same in words.
/** @import {Entry, Job, JobDetail, Run} from '../types.js' */
import {h} from '../dom.js';
import {duration, moment} from '../format.js';
import {card, isFinal, toneOf} from '../widgets.js';

/** @type {Record<string, string>} */
const wording = {Reserved: 'Got the hub’s quota', RuledOut: 'Ruled out', Requeued: 'Queued again'};

/** @param {Entry} entry */
function headline({what, cluster, user}) {
  return (wording[what] ?? what) + (cluster ? `${what === 'Offered' ? ' to' : ' on'} ${cluster}` : '') + (user ? ` by ${user}` : '');
}

/** @param {Job} job @param {Entry[]} entries @param {Run[]} runs */
function lanes(job, entries, runs) {
  const start = Date.parse(job.metadata.creationTimestamp);
  const last = Math.max(start, ...entries.map(entry => Date.parse(entry.time)), ...runs.map(run => Date.parse(run.ended ?? run.started)));
  const end = isFinal(job.state) ? last : Math.max(last, Date.now());
  /** @param {number} time */
  const share = time => Math.max(0, time - start) / Math.max(1, end - start);
  /** @param {number} from @param {number} to @param {string} state */
  const span = (from, to, state) => h('i.span', {'data-tone': toneOf(state), '--from': share(from), '--to': share(to), title: `${state} for ${duration(to - from)}`});
  /** @param {Run} run */
  const endOf = run => run.ended ? Date.parse(run.ended) : end;

  // Whenever it does not run, it waits on the hub.
  const waits = [start, ...runs.map(endOf)].map((from, i) => [from, runs[i] ? Date.parse(runs[i].started) : end]).filter(([from, to]) => to > from);
  const clusters = new Set(['', ...[...entries, ...runs].map(each => each.cluster ?? '')]);
  return h('div.lanes', {'aria-hidden': 'true'},
    [...clusters].map(cluster => [
      h('span.clipped', {}, cluster || 'Hub'),
      h('span.lane', {},
        !cluster && waits.map(([from, to]) => span(from, to, 'Queued')),
        runs.filter(run => (run.cluster ?? '') === cluster).map(run => span(Date.parse(run.started), endOf(run), 'Running')),
        entries.filter(entry => (entry.cluster ?? '') === cluster).map(entry =>
          h('i.dot', {'data-tone': toneOf(entry.what), '--from': share(Date.parse(entry.time)), title: headline(entry)}))),
    ]),
    h('span.axis.muted', {}, h('span', {}, moment(start)), h('span', {}, `${duration(end - start)} in all`), h('span', {}, isFinal(job.state) ? moment(end) : 'Now')));
}

/** What can be told without a history. @param {Job} job @returns {Entry[]} */
function outline({metadata, user, state, since, cluster}) {
  const submitted = {time: metadata.creationTimestamp, what: 'Submitted', user};
  return since ? [submitted, {time: since, what: state, cluster: state === 'Queued' || state === 'Placing' ? undefined : cluster}] : [submitted];
}

/** @param {JobDetail} detail */
export function timeline({job, record, history, notice}) {
  const entries = record?.timeline ?? outline(job);
  return card('Timeline',
    record && lanes(job, entries, record.runs ?? []),
    h('ol.entries', {}, entries.map(entry => h('li', {},
      h('time.muted', {datetime: entry.time}, moment(entry.time)),
      h('i.dot', {'data-tone': toneOf(entry.what)}),
      h('span.prose', {}, headline(entry), entry.message && h('span.muted', {}, ` · ${entry.message}`))))),
    !history && h('p.muted', {}, notice, ' Without it, the race and earlier runs are not known.'));
}
