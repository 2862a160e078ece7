// A job's objects, as kubectl would show them.
/** @import {Excerpt, JobDetail, Result} from '../types.js' */
import {go, here} from '../address.js';
import {call, jobPath} from '../api.js';
import {h} from '../dom.js';
import {placeholder, whenLoaded} from '../states.js';
import {field, select} from '../widgets.js';

/** @param {JobDetail} detail @param {URLSearchParams} params @param {AbortSignal} signal @returns {Promise<Excerpt>} */
export const loadManifest = ({job}, params, signal) => call(jobPath(job.metadata, '/yaml', {of: params.get('of') ?? ''}), {signal});

/** @param {JobDetail} detail @param {Result<Excerpt>} result @param {URLSearchParams} params */
export function manifest({job: {object}, why}, result, params) {
  if (!why) return placeholder('empty', 'No YAML', 'The history keeps what happened to a job, and not its objects.');
  const hasTwo = !object.podGroup && object.kind !== 'Workload';
  return [
    hasTwo && h('div.toolbar', {}, field('Object', select({}, {'': object.kind, workload: 'Workload'}, params.get('of') ?? '', of => go(here({of}))))),
    whenLoaded(result, 'its YAML', 'It needs a role that can get the object itself.', ({text}) => h('pre.text', {tabindex: 0, 'aria-label': 'YAML'}, text)),
  ];
}
