package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/parley-chat/parley/orchestrator"
)

// Rooms returns every room that is on disk.
func (s *Store) Rooms(ctx context.Context) ([]orchestrator.Room, error) {
	return collect(ctx, s.db, `SELECT body, state FROM rooms`, nil, func(rows *sql.Rows, room *orchestrator.Room) error {
		return rows.Scan(jsonColumn{room}, jsonColumn{&room.State})
	})
}

// Messages returns the messages that match, in order of Seq.
func (s *Store) Messages(ctx context.Context, query orchestrator.Query) ([]orchestrator.Message, error) {
	holder, err := s.holder(query.RoomID), error(nil)
	if query.ID != "" {
		if holder, err = s.holderOfMessage(ctx, query.ID); err != nil {
			return nil, err
		}
	}
	conditions := []string{"TRUE"}
	var args []any
	where := func(applies bool, condition string, values ...any) {
		if applies {
			conditions, args = append(conditions, condition), append(args, values...)
		}
	}
	where(query.ID != "", "id = ?", query.ID)
	where(query.RoomID != "", "room_id = ?", query.RoomID)
	where(query.ChangedAfter > 0, "clock > ?", query.ChangedAfter)
	where(query.Before > 0, "seq < ?", query.Before)
	where(query.Running, "running")
	statement := `SELECT body, state, text FROM messages WHERE ` + strings.Join(conditions, " AND ")
	if query.Newest > 0 {
		statement, args = statement+` ORDER BY seq DESC LIMIT ?`, append(args, query.Newest)
	}
	messages, err := collect(ctx, holder.db, statement, args, func(rows *sql.Rows, m *orchestrator.Message) error {
		return rows.Scan(jsonColumn{m}, jsonColumn{&m.State}, &m.Text)
	})
	// Sorted here because ORDER BY would draw SQLite away from the clock index.
	slices.SortFunc(messages, func(a, b orchestrator.Message) int { return cmp.Compare(a.Seq, b.Seq) })
	return messages, err
}

// Notes returns a room's notes in order.
func (s *Store) Notes(ctx context.Context, roomID string) ([]orchestrator.Note, error) {
	return collect(ctx, s.holder(roomID).db, `SELECT body FROM notes WHERE room_id = ? ORDER BY seq`, []any{roomID}, scanBody[orchestrator.Note])
}

// Attempts returns a reply's attempts in order.
func (s *Store) Attempts(ctx context.Context, messageID string) ([]orchestrator.Attempt, error) {
	holder, err := s.holderOfMessage(ctx, messageID)
	if err != nil {
		return nil, err
	}
	return collect(ctx, holder.db, `SELECT body FROM attempts WHERE message_id = ? ORDER BY number`, []any{messageID}, scanBody[orchestrator.Attempt])
}

// Flow returns the flow state saved for a room.
func (s *Store) Flow(ctx context.Context, roomID string) (state []byte, err error) {
	err = s.holder(roomID).db.QueryRowContext(ctx, `SELECT state FROM flows WHERE room_id = ?`, roomID).Scan(&state)
	return state, err
}

// Blob returns the bytes of an upload or a picture, or nil if the room has no such one.
func (s *Store) Blob(ctx context.Context, roomID, sha256 string) (data []byte, err error) {
	err = s.holder(roomID).db.QueryRowContext(ctx, `SELECT data FROM blobs WHERE room_id = ? AND sha256 = ?`, roomID, sha256).Scan(&data)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return data, err
}

// Blobs returns all of a room's uploads and pictures.
func (s *Store) Blobs(ctx context.Context, roomID string) ([]orchestrator.Blob, error) {
	return collect(ctx, s.holder(roomID).db, `SELECT room_id, sha256, data FROM blobs WHERE room_id = ? ORDER BY sha256`, []any{roomID},
		func(rows *sql.Rows, blob *orchestrator.Blob) error {
			return rows.Scan(&blob.RoomID, &blob.SHA256, &blob.Data)
		})
}

// Consents returns the user's decision for each site that has one.
func (s *Store) Consents(ctx context.Context) (map[string]bool, error) {
	consents := map[string]bool{}
	_, err := collect(ctx, s.db, `SELECT site, automate FROM consents`, nil, func(rows *sql.Rows, site *string) error {
		var automate bool
		err := rows.Scan(site, &automate)
		consents[*site] = automate
		return err
	})
	return consents, err
}

// querier is a database or a transaction.
type querier interface {
	QueryContext(ctx context.Context, statement string, args ...any) (*sql.Rows, error)
}

func collect[T any](ctx context.Context, from querier, statement string, args []any, scan func(*sql.Rows, *T) error) (values []T, err error) {
	rows, err := from.QueryContext(ctx, statement, args...)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	for rows.Next() {
		var value T
		if err := scan(rows, &value); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}

func scanBody[T any](rows *sql.Rows, value *T) error { return rows.Scan(jsonColumn{value}) }

// jsonColumn decodes a column into the value it points to.
type jsonColumn struct{ into any }

func (c jsonColumn) Scan(column any) error {
	text, ok := column.(string)
	if !ok {
		return errors.New("a JSON column does not hold text")
	}
	return json.Unmarshal([]byte(text), c.into)
}
