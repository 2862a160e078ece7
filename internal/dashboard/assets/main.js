// Loads the page that the address names, draws it, and keeps it up to date.
/** @import {Page, Result} from './types.js' */
import {currentPage, currentParams, interceptLinks} from './address.js';
import {Failure, session} from './api.js';
import {render} from './dom.js';
import {frame} from './frame.js';
import {listenForKeys} from './keys.js';
import {fleet} from './pages/fleet.js';
import {job} from './pages/job.js';
import {jobs} from './pages/jobs.js';
import {queues} from './pages/queues.js';

const pollEvery = 2000;
const pages = /** @type {Record<string, Page<unknown>>} */ ({fleet, queues, jobs, job});
const app = /** @type {HTMLElement} */ (document.getElementById('app'));

/** @type {Result<unknown>} */
let result = {};
/** What the result is about, and the whole address that it was loaded for. */
let subject = '', loadedFor = '';
let user = '', paused = false, timer = 0, loading = new AbortController();

function draw() {
  const page = pages[currentPage()];
  document.title = `${page.title(result.data)} · Regatta`;
  const status = {user, paused, busy: loadedFor !== location.href, failure: result.failure, stale: Boolean(result.data && result.failure)};
  render(app, frame(status, togglePause, draw, page.view(result, currentParams())));
}

function togglePause() {
  paused = !paused;
  if (paused) clearTimeout(timer);
  else load();
  draw();
}

async function load() {
  clearTimeout(timer);
  loading.abort();
  const {signal} = loading = new AbortController();
  const began = performance.now();
  /** @type {Result<unknown>} */
  let next;
  try {
    next = {data: await pages[currentPage()].load(currentParams(), signal, result.data)};
  } catch (error) {
    const failure = Failure.from(error);
    // A passing fault leaves the last answer on show. A refusal does not.
    next = {failure, data: failure.passing && loadedFor === location.href ? result.data : undefined};
  }
  if (signal.aborted) return;
  result = next;
  loadedFor = location.href;
  draw();
  // A hub that is slow to answer is asked less often.
  const wait = Math.min(30_000, Math.max(pollEvery, 4 * (performance.now() - began)));
  if (!paused && !document.hidden) timer = setTimeout(load, wait);
}

function arrive() {
  const params = currentParams(), previous = subject;
  subject = currentPage() === 'job' ? `${params.get('namespace')}/${params.get('name')}/${params.get('uid')}` : currentPage();
  if (subject !== previous) result = {};
  draw();
  if (previous && subject !== previous) {
    scrollTo(0, 0);
    document.querySelector('main')?.focus({preventScroll: true});
  }
  load();
}

addEventListener('addresschange', arrive);
document.addEventListener('visibilitychange', () => document.hidden || paused || load());
interceptLinks();
listenForKeys();
arrive();
session.then(answer => {
  user = answer.user;
  draw();
});
