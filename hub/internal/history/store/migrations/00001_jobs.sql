-- SQLite and PostgreSQL both run this. A later migration may only add, since the
-- replicas of the release before go on writing during a rollout.
--
-- Times are in Unix seconds, unless a comment says otherwise.

-- +goose Up
CREATE TABLE jobs (
    uid           TEXT    NOT NULL PRIMARY KEY, -- the Workload's
    namespace     TEXT    NOT NULL,
    state         TEXT    NOT NULL,
    submitted     BIGINT  NOT NULL,
    queue         TEXT    NOT NULL,
    cluster       TEXT    NOT NULL,
    submitter     TEXT    NOT NULL,
    guard         TEXT    NOT NULL, -- its Armada Queue, as namespace/name
    name          TEXT    NOT NULL, -- this and the next five describe what was submitted
    group_kind    TEXT    NOT NULL,
    api_version   TEXT    NOT NULL,
    kind          TEXT    NOT NULL,
    object_uid    TEXT    NOT NULL,
    pod_group     BOOLEAN NOT NULL,
    workload      TEXT    NOT NULL,
    cluster_queue TEXT    NOT NULL,
    priority      INTEGER NOT NULL,
    requests      TEXT    NOT NULL, -- JSON
    evictions     INTEGER NOT NULL,
    since         BIGINT  NOT NULL,
    ended         BIGINT  NOT NULL, -- 0 until its state is final
    seen          BIGINT  NOT NULL, -- in nanoseconds
    version       TEXT    NOT NULL, -- the Workload's, or empty once that is gone
    message       TEXT    NOT NULL
);
-- The last columns let a search, a grouping and the check of guards read an index alone.
CREATE INDEX jobs_by_submitted ON jobs (submitted, name, guard);
CREATE INDEX jobs_by_namespace ON jobs (namespace, submitted, state, guard);
CREATE INDEX jobs_by_queue ON jobs (queue, submitted, state, guard);
CREATE INDEX jobs_by_cluster ON jobs (cluster, submitted, state, guard);
CREATE INDEX jobs_by_submitter ON jobs (submitter, submitted, state, guard);
CREATE INDEX jobs_by_state ON jobs (state, submitted, guard);
CREATE INDEX jobs_by_name ON jobs (name, submitted);
CREATE INDEX jobs_by_kind ON jobs (group_kind, submitted);
CREATE INDEX jobs_by_priority ON jobs (priority, submitted);
CREATE INDEX jobs_by_guard ON jobs (guard);
CREATE INDEX jobs_by_end ON jobs (ended);
CREATE INDEX jobs_present ON jobs (version) WHERE version <> '';

CREATE TABLE runs (
    job      TEXT   NOT NULL,
    number   BIGINT NOT NULL,
    cluster  TEXT   NOT NULL,
    started  BIGINT NOT NULL,
    ended    BIGINT NOT NULL, -- 0 while it lasts
    reason   TEXT   NOT NULL,
    requests TEXT   NOT NULL, -- JSON
    message  TEXT   NOT NULL,
    PRIMARY KEY (job, number)
);
CREATE INDEX runs_by_end ON runs (ended);

-- These are apart from runs, since either may be stored first.
CREATE TABLE tails (
    job       TEXT   NOT NULL,
    number    BIGINT NOT NULL,
    at        BIGINT NOT NULL,
    pod       TEXT   NOT NULL,
    container TEXT   NOT NULL,
    exit_code INTEGER,
    log       TEXT   NOT NULL,
    namespace TEXT   NOT NULL, -- only a tail from its job's own counts
    PRIMARY KEY (job, number, namespace)
);
CREATE INDEX tails_by_time ON tails (at);

CREATE TABLE entries (
    job      TEXT   NOT NULL, -- empty for the fleet's audit
    id       TEXT   NOT NULL,
    at       BIGINT NOT NULL,
    seen     BIGINT NOT NULL, -- in nanoseconds; it orders the entries of one second
    what     TEXT   NOT NULL,
    actor    TEXT   NOT NULL,
    asked    BIGINT NOT NULL, -- in nanoseconds
    object   TEXT   NOT NULL,
    cluster  TEXT   NOT NULL,
    message  TEXT   NOT NULL,
    PRIMARY KEY (job, id)
);
CREATE INDEX entries_by_time ON entries (at);

CREATE TABLE losses (
    id      TEXT   NOT NULL PRIMARY KEY,
    at      BIGINT NOT NULL,
    records BIGINT NOT NULL
);
