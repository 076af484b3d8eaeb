"""The tables of a workspace, as the steps that lead from each format version to the next."""

APPLICATION_ID = 0x52455657  # "REVW"

# Text that came from users is a BLOB of UTF-8, because TEXT cannot hold NUL or half an emoji.
# row_ids.py explains the shifts. A column `track` holds a result hash.
_VERSION_1 = """
CREATE TABLE workspace (uuid TEXT NOT NULL, cases_numbered INTEGER NOT NULL);
INSERT INTO workspace VALUES (lower(hex(randomblob(16))), 0);

CREATE TABLE evaluators (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, definition BLOB NOT NULL UNIQUE,
    fields BLOB NOT NULL
);
CREATE TABLE causes (code BLOB PRIMARY KEY, title BLOB NOT NULL) WITHOUT ROWID;
CREATE TABLE files (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name BLOB NOT NULL, path BLOB UNIQUE,
    merged INTEGER NOT NULL
);
CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, file INTEGER NOT NULL,
    state TEXT NOT NULL, owner TEXT,
    records INTEGER,  -- the run whose `records` it evaluated
    base INTEGER NOT NULL,  -- a case's number is this plus its position
    total INTEGER NOT NULL DEFAULT 0, span INTEGER NOT NULL DEFAULT 0,  -- rows; last position
    evaluators BLOB NOT NULL DEFAULT x'5b5d', plan BLOB, report BLOB, stamp TEXT
);
CREATE TABLE records (id INTEGER PRIMARY KEY, block BLOB NOT NULL);  -- see records.py
CREATE TABLE results (
    id INTEGER PRIMARY KEY, evaluator INTEGER, case_id BLOB, key BLOB, input BLOB, output BLOB,
    expected BLOB, outcome TEXT, agrees INTEGER, cause BLOB
);
CREATE TABLE key_starts (id INTEGER PRIMARY KEY, starts BLOB NOT NULL);  -- see key_search.py

-- State, verdict and note follow from `events`, and are kept here to count and filter by.
CREATE TABLE queue (
    id INTEGER PRIMARY KEY, key BLOB NOT NULL, track BLOB NOT NULL, case_id BLOB,
    input_hash BLOB, reason BLOB NOT NULL, outcome TEXT NOT NULL, differs INTEGER NOT NULL,
    state TEXT NOT NULL DEFAULT 'open', verdict TEXT NOT NULL DEFAULT '', note BLOB,
    zone INTEGER AS (id >> 18 & 0x3fffff)
);
-- Keys are random. By key alone, each batch of a long import would rewrite the whole index;
-- this way it writes only to the part for its own stretch of positions.
CREATE INDEX queue_by_key ON queue (zone, key);
CREATE TABLE zones (zone INTEGER PRIMARY KEY);
CREATE INDEX decided_by_id ON queue (case_id) WHERE state <> 'open';
CREATE INDEX decided_by_input ON queue (input_hash) WHERE state <> 'open';

CREATE TABLE tally (
    run INTEGER, reason BLOB, outcome TEXT, differs INTEGER, state TEXT, verdict TEXT,
    cases INTEGER NOT NULL, PRIMARY KEY (run, reason, outcome, differs, state, verdict)
) WITHOUT ROWID;
-- New and changed rows are counted by review_queue.py.
CREATE TRIGGER tally_delete AFTER DELETE ON queue BEGIN
    UPDATE tally SET cases = cases - 1 WHERE (run, reason, outcome, differs, state, verdict)
        = (old.id >> 40, old.reason, old.outcome, old.differs, old.state, old.verdict);
END;

CREATE TABLE steps (
    id INTEGER PRIMARY KEY AUTOINCREMENT, reviewer BLOB NOT NULL, summary BLOB NOT NULL,
    is_merge INTEGER NOT NULL, state TEXT NOT NULL
);
CREATE INDEX steps_by_reviewer ON steps (reviewer, state);
CREATE TABLE events (
    seq INTEGER PRIMARY KEY AUTOINCREMENT, key BLOB NOT NULL, track BLOB NOT NULL,
    step INTEGER NOT NULL, body BLOB NOT NULL
);
CREATE INDEX events_by_key ON events (key);
CREATE INDEX events_by_step ON events (step);
CREATE INDEX flags ON events (key) WHERE track = x'';

-- What each merge brought, to undo and redo it. `added` is the row it made, if any.
CREATE TABLE merged (step INTEGER NOT NULL, key BLOB NOT NULL, added INTEGER, item BLOB NOT NULL);
CREATE INDEX merged_by_step ON merged (step);
-- Undone events that built on a merge, set aside for as long as that merge is undone too.
CREATE TABLE shelved (merge INTEGER NOT NULL, key BLOB NOT NULL, step INTEGER NOT NULL, body BLOB);
"""

_VERSION_2 = """
-- Where it was last opened, and what tells it from the file that it was copied from.
ALTER TABLE workspace ADD COLUMN home BLOB;
ALTER TABLE workspace ADD COLUMN copy TEXT NOT NULL DEFAULT '';
CREATE TABLE commits (latest BLOB NOT NULL, previous BLOB NOT NULL);  -- see write_ahead_log.py
INSERT INTO commits VALUES (randomblob(16), randomblob(16));
-- The events that undoing a merge deleted, which a restore must not bring back.
CREATE TABLE withdrawn (key BLOB NOT NULL, event BLOB NOT NULL, token INTEGER NOT NULL);
INSERT INTO withdrawn SELECT m.key, CAST(e.value ->> 'event' AS BLOB), 0
    FROM steps JOIN merged m ON m.step = steps.id, json_each(CAST(item AS TEXT), '$.history') e
    WHERE state <> 'done';
INSERT INTO withdrawn SELECT key, CAST(CAST(body AS TEXT) ->> 'event' AS BLOB), 0 FROM shelved;
CREATE TRIGGER events_delete AFTER DELETE ON events BEGIN
    INSERT INTO withdrawn
    VALUES (old.key, CAST(CAST(old.body AS TEXT) ->> 'event' AS BLOB), random() >> 12);
END;

CREATE TABLE patterns (id INTEGER PRIMARY KEY, body BLOB NOT NULL UNIQUE);  -- see patterns.py
ALTER TABLE results ADD COLUMN pattern INTEGER;
-- Of the decision in force. Like the state, they follow from `events`.
ALTER TABLE queue ADD COLUMN reviewer BLOB;
ALTER TABLE queue ADD COLUMN origin TEXT;
ALTER TABLE queue ADD COLUMN standing TEXT;
-- Runs with rows that lack those columns' values, until services/upgrades.py has filled them in.
CREATE TABLE incomplete_runs (run INTEGER PRIMARY KEY);
INSERT INTO incomplete_runs SELECT id FROM runs;

-- One field's values for a stretch of a run's records: see field_index.py.
CREATE TABLE field_index (
    run INTEGER NOT NULL, field BLOB NOT NULL, first INTEGER NOT NULL, stamp TEXT NOT NULL,
    block BLOB NOT NULL, UNIQUE (run, field, first)
);
CREATE TRIGGER records_delete AFTER DELETE ON records BEGIN
    DELETE FROM field_index WHERE run = old.id >> 40;
END;
CREATE TRIGGER records_update AFTER UPDATE ON records BEGIN
    DELETE FROM field_index WHERE run = old.id >> 40;
END;

-- The keys of the rows that came from exports, so that a file finds its own among them.
CREATE TABLE merged_keys (id INTEGER PRIMARY KEY, key BLOB NOT NULL);
INSERT INTO merged_keys SELECT r.id, r.key FROM files CROSS JOIN runs ON runs.file = files.id
    CROSS JOIN results r ON r.id BETWEEN runs.id << 40 AND ((runs.id + 1) << 40) - 1 WHERE merged;
CREATE INDEX merged_by_key ON merged_keys (key);
CREATE INDEX runs_by_file ON runs (file);
CREATE INDEX runs_to_tidy ON runs (state) WHERE state = 'loading' OR state = 'discarded';
CREATE INDEX files_by_name ON files (name);

-- One is in force while the step that made it is done, and the step that withdrew it is not.
CREATE TABLE standing (
    number INTEGER PRIMARY KEY, body BLOB NOT NULL, step INTEGER NOT NULL, withdrawal INTEGER
);

-- An audit is in force in the same way. `audited` is the decision that a sampled case tests.
CREATE TABLE audits (
    number INTEGER PRIMARY KEY, body BLOB NOT NULL, step INTEGER NOT NULL, withdrawal INTEGER
);
CREATE TABLE sampled (audit INTEGER NOT NULL, key BLOB NOT NULL, track BLOB NOT NULL, audited BLOB);
CREATE INDEX sampled_by_audit ON sampled (audit, key);

-- `seq` is the latest event when it was handed out.
CREATE TABLE shares (
    number INTEGER PRIMARY KEY, name BLOB NOT NULL, file BLOB NOT NULL, at TEXT NOT NULL,
    seq INTEGER NOT NULL
);
CREATE TABLE shared (share INTEGER, key BLOB, PRIMARY KEY (share, key)) WITHOUT ROWID;

-- The evaluators that were run here and did not only come with a merge, the latest last.
CREATE TABLE rule_uses (
    seq INTEGER PRIMARY KEY AUTOINCREMENT, evaluator INTEGER NOT NULL UNIQUE, path BLOB
);
WITH used AS (
    SELECT value AS id, runs.id AS run, merged FROM runs JOIN files ON files.id = file,
        json_each(CAST(evaluators AS TEXT))
) INSERT INTO rule_uses (evaluator) SELECT id FROM evaluators e
    WHERE id IN (SELECT id FROM used WHERE NOT merged)
        OR id NOT IN (SELECT id FROM used) AND NOT EXISTS (
            SELECT 1 FROM merged WHERE instr(item, e.definition))
    ORDER BY (SELECT max(run) FROM used WHERE id = e.id AND NOT merged), id;
"""

MIGRATIONS = [_VERSION_1, _VERSION_2]
"""Entry N takes version N to N + 1. A released entry never changes: append another."""
