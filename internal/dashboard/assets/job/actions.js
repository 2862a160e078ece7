// Cancel, reprioritize and preempt. Each asks first.
/** @import {Job, JobDetail} from '../types.js' */
import {call, jobPath} from '../api.js';
import {h} from '../dom.js';
import {kindOf} from '../jobs/table.js';
import {field, isFinal} from '../widgets.js';
import {confirm} from './confirm.js';

/** @param {Job} job */
const nameOf = job => `${kindOf(job)} ${job.metadata.namespace}/${job.object.name}`;

/** @param {Job} job @param {string} action @param {Record<string, string>} [params] */
const post = (job, action, params) => call(jobPath(job.metadata, `/${action}`, params), {method: 'POST'});

/** @param {Job} job */
function cancel(job) {
  confirm({
    question: `Cancel ${nameOf(job)}?`, effect: 'It is deleted, and its run is stopped. This cannot be undone.',
    yes: 'Cancel the job', done: `Cancelled ${job.object.name}.`, destructive: true, act: () => post(job, 'cancel'),
  });
}

/** @param {Job} job */
function preempt(job) {
  confirm({
    question: `Preempt ${nameOf(job)}?`, effect: 'Its run is stopped, and it is queued again. It starts from zero, and at once if nothing else waits for its quota.',
    yes: 'Preempt the job', done: `Asked for ${job.object.name} to be preempted.`, destructive: true, act: () => post(job, 'preempt'),
  });
}

/** @param {Job} job */
function reprioritize(job) {
  const input = /** @type {HTMLInputElement} */ (h('input', {id: 'priority', list: 'classes', required: true, autofocus: true, autocomplete: 'off'}));
  const classes = h('datalist', {id: 'classes'});
  // A user may name a class without being allowed to list them.
  call('api/priorityclasses').then(values => classes.append(...Object.entries(values).map(([value, priority]) => h('option', {value}, priority))), () => {});
  confirm({
    question: `Reprioritize ${nameOf(job)}?`, effect: `Its priority is ${job.priority}. Higher goes first.`,
    fields: [field('WorkloadPriorityClass, or a number', input), classes],
    yes: 'Set the priority', done: `Reprioritized ${job.object.name}.`,
    act() {
      const value = input.value.trim();
      return post(job, 'reprioritize', /^[-+]?\d+$/.test(value) ? {priority: value} : {class: value});
    },
  });
}

/** @param {JobDetail} detail */
export function actions({job, why}) {
  /** @param {string} label @param {(job: Job) => void} ask */
  const button = (label, ask) => h('button', {id: label.toLowerCase(), 'data-key': label, onclick: () => ask(job)}, label);
  return why && !isFinal(job.state) && h('div.actions', {},
    button('Reprioritize', reprioritize),
    ['Running', 'Placing'].includes(job.state) && button('Preempt', preempt),
    button('Cancel', cancel));
}
