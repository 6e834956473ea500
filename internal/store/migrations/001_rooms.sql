-- +goose Up
-- Columns hold what queries need. `body` is the rest of the value as the JSON
-- API shows it, and `state` is the orchestrator's bookkeeping.
CREATE TABLE rooms (
    id    TEXT PRIMARY KEY,
    body  TEXT NOT NULL,
    state TEXT NOT NULL
) STRICT;

CREATE TABLE messages (
    number  INTEGER PRIMARY KEY,
    id      TEXT    NOT NULL UNIQUE,
    room_id TEXT    NOT NULL REFERENCES rooms (id) ON DELETE CASCADE,
    seq     INTEGER NOT NULL,
    clock   INTEGER NOT NULL,
    running INTEGER NOT NULL,
    state   TEXT    NOT NULL,
    body    TEXT    NOT NULL,
    text    TEXT    NOT NULL
) STRICT;
CREATE UNIQUE INDEX messages_by_seq ON messages (room_id, seq);
CREATE INDEX messages_by_clock ON messages (room_id, clock);
CREATE INDEX messages_running ON messages (seq) WHERE running;

CREATE TABLE attempts (
    message_id TEXT    NOT NULL REFERENCES messages (id) ON DELETE CASCADE,
    number     INTEGER NOT NULL,
    body       TEXT    NOT NULL,
    PRIMARY KEY (message_id, number)
) STRICT;

CREATE TABLE notes (
    room_id TEXT    NOT NULL REFERENCES rooms (id) ON DELETE CASCADE,
    seq     INTEGER NOT NULL,
    body    TEXT    NOT NULL,
    PRIMARY KEY (room_id, seq)
) STRICT;

CREATE TABLE consents (
    site     TEXT PRIMARY KEY,
    automate INTEGER NOT NULL
) STRICT;
