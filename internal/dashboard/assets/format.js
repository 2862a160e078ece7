// Numbers, quantities and times, as people read them.

const decimal = new Intl.NumberFormat('en', {maximumFractionDigits: 3});
const brief = new Intl.NumberFormat('en', {maximumFractionDigits: 1});
const dateAndTime = new Intl.DateTimeFormat('en', {month: 'short', day: 'numeric', hour: '2-digit', minute: '2-digit', second: '2-digit', hourCycle: 'h23'});

/** @param {number} n */
export const number = n => decimal.format(n);

/** @param {number[]} numbers */
export const sum = numbers => numbers.reduce((a, b) => a + b, 0);

/** @type {Record<string, number>} */
const suffixes = {
  n: 1e-9, u: 1e-6, m: 1e-3, k: 1e3, M: 1e6, G: 1e9, T: 1e12, P: 1e15, E: 1e18,
  Ki: 2 ** 10, Mi: 2 ** 20, Gi: 2 ** 30, Ti: 2 ** 40, Pi: 2 ** 50, Ei: 2 ** 60,
};

/** Reads a Kubernetes quantity. @param {string} [quantity] */
export function parseQuantity(quantity = '0') {
  const [, digits, suffix] = /^(.*?)([a-zA-Z]*)$/.exec(quantity) ?? [];
  return Number(digits) * (suffixes[suffix] ?? 1);
}

/** @param {string} resource */
const isBytes = resource => /memory|storage|^hugepages-/.test(resource);

/** @param {string} resource @param {number} value */
export function amount(resource, value) {
  if (!isBytes(resource) || value === 0) return number(value);
  const power = Math.max(0, Math.min(6, Math.floor(Math.log2(value) / 10)));
  return `${brief.format(value / 1024 ** power)} ${['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB', 'EiB'][power]}`;
}

/** @param {string} resource */
export const resourceName = resource => resource === 'cpu' ? 'CPU' : resource === 'memory' ? 'Memory' : resource === 'nvidia.com/gpu' ? 'GPU' : resource;

/** @param {Record<string, string>} [list] */
export function requests(list = {}) {
  return Object.entries(list).map(([name, quantity]) => amount(name, parseQuantity(quantity)) + (name === 'memory' ? '' : ` ${resourceName(name)}`)).join(' · ');
}

/** The two largest units of a span of time. @param {number} milliseconds */
export function duration(milliseconds) {
  const s = Math.max(0, Math.floor(milliseconds / 1000)), m = Math.floor(s / 60), h = Math.floor(m / 60);
  if (h >= 24) return `${Math.floor(h / 24)}d ${h % 24}h`;
  if (m >= 60) return `${h}h ${m % 60}m`;
  return s >= 60 ? `${m}m ${s % 60}s` : `${s}s`;
}

/** After a minute it drops the seconds, so that a table of ages keeps still. @param {string} time */
export const age = time => duration(Date.now() - Date.parse(time)).replace(/m \d+s$/, 'm');

/** In the browser's time zone. @param {string | number} time */
export const moment = time => dateAndTime.format(new Date(time));

/** Makes a sentence of an error's message. @param {string} text */
export function sentence(text) {
  const trimmed = text.trim();
  // A first word such as jobs.batch is a name.
  return trimmed.replace(/^[a-z](?=[a-z]*[ ,])/, first => first.toUpperCase()) + (/[.!?]$/.test(trimmed) ? '' : '.');
}
