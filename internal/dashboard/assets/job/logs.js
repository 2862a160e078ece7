// What a job prints, or else the last lines that the history kept of a run.
/** @import {Excerpt, JobDetail, Result} from '../types.js' */
import {go, here} from '../address.js';
import {call, jobPath} from '../api.js';
import {h} from '../dom.js';
import {sentence} from '../format.js';
import {failed, notice, placeholder} from '../states.js';
import {field, select} from '../widgets.js';

const remedy = 'Logs need a role that can get pods/log in this namespace.';

/** A Pod or container that the address names may be of an earlier run. @param {JobDetail} detail @param {URLSearchParams} params */
function choice({why}, params) {
  const pods = why?.pods ?? [];
  const pod = pods.find(each => each.name === params.get('pod')) ?? pods.find(each => each.phase === 'Running') ?? pods[0];
  return {pod: pod?.name ?? '', container: pod?.containers.find(name => name === params.get('container')) ?? ''};
}

/** @param {JobDetail} detail @param {URLSearchParams} params @param {AbortSignal} signal @returns {Promise<Excerpt>} */
export const loadLog = (detail, params, signal) => call(jobPath(detail.job.metadata, '/log', choice(detail, params)), {signal});

/** Drops a terminal's colour codes, and all but the last state of a line that redraws itself. @param {string} text */
const plain = text => text.replace(/\x1b\[[0-9;?]*[a-zA-Z]/g, '').split('\n').map(line => line.split('\r').findLast(Boolean) ?? '').join('\n');

/** @param {string} text @param {string} key */
function output(text, key) {
  return text ? h('pre.text', {tabindex: 0, 'aria-label': 'Log', 'data-follow': true, 'data-key': key}, plain(text)) : placeholder('empty', 'It has printed nothing');
}

/** @param {string[]} names */
const byName = names => Object.fromEntries(names.map(name => [name, name]));

/** @param {JobDetail} detail @param {Result<Excerpt>} live @param {URLSearchParams} params */
export function logs(detail, {data, failure}, params) {
  const kept = (detail.record?.runs ?? []).map((run, i) => ({...run, number: String(i + 1)})).filter(run => run.log);
  const run = kept.find(each => each.number === params.get('run')) ?? (data ? undefined : kept.at(-1));
  const sources = {...Object.fromEntries(kept.map(each => [each.number, `Run ${each.number} on ${each.cluster || 'the hub'}`])), ...data && {'': 'Current run'}};
  const source = kept.length > 0 && field('Run', select({}, sources, run?.number ?? '', value => go(here({run: value}))));
  // The hub answers so for a job that has no Pods yet, or none any more.
  const podless = failure && [400, 410].includes(failure.status);
  if (run) {
    return [
      failure && !podless && notice('warn', sentence(failure.message)),
      h('div.toolbar', {}, source, h('span.muted', {}, `The last lines of ${run.container} in ${run.pod}, as the history kept them.`)),
      output(run.log ?? '', run.number),
    ];
  }
  if (data) {
    const chosen = choice(detail, params), pods = detail.why?.pods ?? [], containers = pods.find(pod => pod.name === chosen.pod)?.containers ?? [];
    return [
      h('div.toolbar', {}, source,
        pods.length > 0 && field('Pod', select({}, byName(pods.map(pod => pod.name)), chosen.pod, pod => go(here({pod, container: ''})))),
        containers.length > 1 && field('Container', select({}, {'': 'Default', ...byName(containers)}, chosen.container, container => go(here({container})))),
        h('span.muted', {}, data.cut && 'Only the end is shown.'),
        h('a.button', {href: jobPath(detail.job.metadata, '/log.txt', chosen), download: true}, 'Download')),
      output(data.text, `${chosen.pod}/${chosen.container}`),
    ];
  }
  if (detail.record?.logsWithheld) return placeholder('denied', 'You may not see its logs', remedy);
  if (!failure) return placeholder('empty', 'No logs', 'The history kept no lines of this job.');
  return podless ? placeholder('empty', 'No logs', sentence(failure.message)) : failed(failure, 'its logs', remedy);
}
