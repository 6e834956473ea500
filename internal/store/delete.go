package store

import (
	"context"
	"errors"
)

// Delete removes a room and all that belongs to it.
func (s *Store) Delete(ctx context.Context, roomID string) error {
	err := s.holder(roomID).write(ctx, func(w *writer) {
		w.exec(`DELETE FROM search WHERE rowid IN (SELECT number FROM messages WHERE room_id = ?)`, roomID)
		w.exec(`DELETE FROM unindexed WHERE number IN (SELECT number FROM messages WHERE room_id = ?)`, roomID)
		w.exec(`DELETE FROM rooms WHERE id = ?`, roomID)
		w.exec(`INSERT INTO unerased (room_id) VALUES (?)`, roomID)
	})
	if err == nil {
		s.scratch.forget(roomID)
	}
	return err
}

// Erase rewrites the file without what Delete has removed. SQLite's own
// secure_delete would miss the copies left by earlier drafts and page splits.
func (s *Store) Erase(ctx context.Context) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	var owed bool
	if err := s.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM unerased)`).Scan(&owed); err != nil || !owed {
		return err
	}
	// The index only marks a row as deleted until its segments are merged.
	if _, err := s.db.ExecContext(ctx, `INSERT INTO search (search) VALUES ('optimize'); VACUUM`); err != nil {
		return err
	}
	var busy bool
	if err := s.db.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, new(int), new(int)); err != nil {
		return err
	}
	if busy {
		return errors.New("another program is reading the database")
	}
	_, err := s.db.ExecContext(ctx, `DELETE FROM unerased`)
	return err
}
