package store

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	o "github.com/parley-chat/parley/orchestrator"
)

func openAt(t testing.TB, path string) *Store {
	s, err := Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func TestQueriesAfterReopening(t *testing.T) {
	path := filepath.Join(t.TempDir(), "an odd #name?100%.db")
	messages := []o.Message{
		{ID: "1", RoomID: "r", Seq: 1, Text: "'); DROP TABLE messages; -- 设计\r\n", Files: []o.File{{Name: "f", Text: "x"}}},
		{ID: "2", RoomID: "r", Seq: 2, Status: o.Complete},
		{ID: "3", RoomID: "r", Seq: 3, Status: o.Streaming},
		{ID: "4", RoomID: "other", Seq: 1},
	}
	messages[0].State.Clock, messages[1].State.Clock = 1, 9
	first := openAt(t, path)
	if err := first.Save(t.Context(), o.Batch{Rooms: []o.Room{{ID: "r"}, {ID: "other"}}, Messages: messages}); err != nil || first.Close() != nil {
		t.Fatal(err)
	}

	s := openAt(t, path)
	for query, want := range map[o.Query][]o.Message{
		{RoomID: "r"}:                       messages[:3],
		{ID: "4"}:                           messages[3:],
		{RoomID: "r", ChangedAfter: 1}:      messages[1:2],
		{Running: true}:                     messages[2:3],
		{RoomID: "r", Newest: 2}:            messages[1:3],
		{RoomID: "r", Newest: 1, Before: 2}: messages[:1],
	} {
		got, err := s.Messages(t.Context(), query)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%+v: %v\n%s", query, err, diff)
		}
	}
}

func TestAFailedBatchWritesNothing(t *testing.T) {
	s := openAt(t, filepath.Join(t.TempDir(), "parley.db"))
	err := s.Save(t.Context(), o.Batch{Rooms: []o.Room{{ID: "r"}}, Messages: []o.Message{{ID: "1", RoomID: "missing"}}})
	if rooms, _ := s.Rooms(t.Context()); err == nil || len(rooms) != 0 {
		t.Errorf("saving gave %v and left %v", err, rooms)
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "parley.db")
	if _, err := openAt(t, path).db.ExecContext(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, 1)`); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(t.Context(), path); err == nil || !strings.Contains(err.Error(), "upgrade Parley") {
		t.Errorf("got %v", err)
	}
}
