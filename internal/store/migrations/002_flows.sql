-- +goose Up
CREATE TABLE flows (
    room_id TEXT PRIMARY KEY REFERENCES rooms (id) ON DELETE CASCADE,
    state   TEXT NOT NULL
) STRICT;
