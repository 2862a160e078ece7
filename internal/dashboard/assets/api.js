// Calls to the dashboard's server.
/** @import {Job, Session} from './types.js' */

export class Failure extends Error {
  /** @param {number} status 0 if there was no answer. @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }

  /** Whether it is a fault that may pass, and not a refusal. */
  get passing() {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }

  /** @param {unknown} error */
  static from(error) {
    return error instanceof Failure ? error : new Failure(0, String(error));
  }
}

/**
 * @template T
 * @param {string} path @param {RequestInit} [options]
 * @returns {Promise<T>}
 */
export async function call(path, options) {
  // A proxy answers an expired session with a redirect to its sign-in page, which only a reload can follow.
  const response = await fetch(path, {...options, redirect: 'manual'}).catch(() => {
    throw new Failure(0, 'The dashboard’s server does not answer; check that it is still running.');
  });
  if (response.type === 'opaqueredirect') throw new Failure(401, 'Your session has ended.');
  const isJSON = response.headers.get('Content-Type')?.startsWith('application/json');
  if (response.ok && isJSON) return response.json();
  const message = isJSON ? (await response.json()).message : (await response.text()).slice(0, 300);
  throw new Failure(response.status, message || `The server answered ${response.status}.`);
}

/**
 * The path of something that belongs to a job.
 * @param {Pick<Job['metadata'], 'namespace' | 'name' | 'uid'>} job @param {string} [part] @param {Record<string, string>} [params]
 */
export function jobPath({namespace, name, uid}, part = '', params = {}) {
  return `api/jobs/${encodeURIComponent(namespace)}/${encodeURIComponent(name)}${part}?${new URLSearchParams({uid, ...params})}`;
}

/** @type {Promise<Session>} */
export const session = call('api/session').catch(() => ({user: ''}));
