-- +goose Up
-- A row here says that a deleted room's text may still lie in the file's free
-- space, so that a crash cannot leave it there for good.
CREATE TABLE unerased (
    room_id TEXT NOT NULL
) STRICT;
