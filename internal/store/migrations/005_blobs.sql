-- +goose Up
-- The bytes of uploads and pictures, which messages name by their SHA-256.
CREATE TABLE blobs (
    room_id TEXT NOT NULL REFERENCES rooms (id) ON DELETE CASCADE,
    sha256  TEXT NOT NULL,
    data    BLOB NOT NULL,
    PRIMARY KEY (room_id, sha256)
) STRICT;
