// The shapes of the server's answers. They follow the Go types in internal/views and internal/dashboard.

/**
 * @typedef {{name: string, namespace: string, uid: string, creationTimestamp: string}} Metadata
 * @typedef {{flavor: string, name: string, quota: string, used: string, borrowed?: string}} Resource
 * @typedef {{metadata: Metadata, health: string, message?: string, maintenance?: string, jobs: number, resources?: Resource[]}} Worker
 * @typedef {{metadata: Metadata, isCohort?: boolean, cohort?: string, inactive?: string, queued: number, placing: number,
 *   running: number, oldestQueued?: string, resources?: Resource[]}} Queue
 *
 * @typedef {{metadata: Metadata, object: {kind: string, name: string, podGroup?: boolean}, user?: string, queue: string,
 *   clusterQueue?: string, priority: number, requests?: Record<string, string>, state: string, since: string | null,
 *   message?: string, cluster?: string, evictions?: number}} Job
 * @typedef {Record<string, number>} Counts By state.
 * @typedef {{value: string, states: Counts}} Group
 * @typedef {{history: boolean, notice?: string}} Coverage
 * @typedef {Coverage & {items?: Job[], groups?: Group[], more: boolean, counts: Counts}} JobPage
 *
 * @typedef {{name: string, phase: string, node?: string, trouble?: string, containers: string[]}} Pod
 * @typedef {{object: string, type: string, reason: string, message: string, lastSeen: string, count: number}} WorkerEvent
 * @typedef {{cause: string, fix?: string, position?: {place: number, of: number}, workers?: {worker: string, verdict: string}[],
 *   pods?: Pod[], events?: WorkerEvent[]}} Why
 * @typedef {{cluster?: string, started: string, ended?: string, reason?: string, message?: string, pod?: string,
 *   container?: string, exitCode?: number, log?: string}} Run
 * @typedef {{time: string, what: string, user?: string, cluster?: string, message?: string}} Entry
 * @typedef {Coverage & {job: Job, why?: Why, record?: {runs?: Run[], timeline?: Entry[], logsWithheld?: boolean}}} JobDetail
 * @typedef {{text: string, cut?: boolean}} Excerpt
 * @typedef {{user: string, namespace?: string}} Session
 */

/**
 * What a page has to show. With both, the data is from before the failure. With neither, it is loading.
 * @template T
 * @typedef {{data?: T, failure?: import('./api.js').Failure}} Result
 */

/**
 * @template T
 * @typedef {object} Page
 * @property {(params: URLSearchParams, signal: AbortSignal, previous?: T) => Promise<T>} load
 * @property {(result: Result<T>, params: URLSearchParams) => import('./dom.js').Child} view
 * @property {(data?: T) => string} title
 */

export {};
