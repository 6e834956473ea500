-- +goose Up
-- A row's id is its message's number. Go splits the text into terms, since
-- FTS5's own tokenizers cannot find a two-character Chinese word.
CREATE VIRTUAL TABLE search USING fts5 (terms, content = '', contentless_delete = 1, prefix = '3 4', tokenize = 'ascii');

-- Messages wait here for the indexer, so that a save does not wait for it.
CREATE TABLE unindexed (
    number INTEGER PRIMARY KEY
) STRICT;
INSERT INTO unindexed SELECT number FROM messages WHERE NOT running;
