package store

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	o "github.com/parley-chat/parley/orchestrator"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const secret = "zanzibar"

// onDisk reports whether any of the database's files holds the secret.
func onDisk(path string) bool {
	for _, file := range must(filepath.Glob(path + "*")) {
		if bytes.Contains(must(os.ReadFile(file)), []byte(secret)) {
			return true
		}
	}
	return false
}

// fill saves a word everywhere that a room can hold one, and in a draft that is then replaced.
func fill(t *testing.T, s *Store, room, word string, number int64) {
	id := fmt.Sprint(room, number)
	for _, m := range []o.Message{
		{Status: o.Streaming, Text: strings.Repeat(word+" draft ", 900)},
		{Status: o.Complete, Text: word, Files: []o.File{{Name: "f", Text: word}}},
	} {
		m.ID, m.RoomID, m.Seq = id, room, number
		must(0, s.Save(t.Context(), o.Batch{
			Rooms: []o.Room{{ID: room, Name: word}}, Messages: []o.Message{m}, Attempts: []o.Attempt{{MessageID: id, Prompt: word}},
			Notes: []o.Note{{RoomID: room, Seq: number, Text: word}}, Flows: map[string][]byte{room: []byte(word)},
			Blobs: []o.Blob{{RoomID: room, SHA256: id, Data: bytes.Repeat([]byte(word), 2000)}},
		}))
	}
	if number < 4 { // The last is left waiting for the index.
		must(0, s.catchUp(t.Context()))
	}
}

func TestADeletedRoomLeavesNoTextInTheFiles(t *testing.T) {
	for name, finish := range map[string]func(s *Store, path string) *Store{
		"at once": func(s *Store, _ string) *Store { must(0, s.Erase(t.Context())); return s },
		"beside a save": func(s *Store, _ string) *Store {
			s.queue.add(1)
			must(0, s.Erase(t.Context()))
			if s.queue.add(-1); !owed(t, s) {
				t.Error("the rewrite did not give way, or is forgotten")
			}
			return s
		},
		"after a crash": func(s *Store, path string) *Store { must(0, s.Close()); return openAt(t, path) },
	} {
		path := filepath.Join(t.TempDir(), "parley.db")
		s := openAt(t, path)
		for number := range int64(5) {
			fill(t, s, "gone", secret, number)
			fill(t, s, "kept", "harmless", number)
		}
		if must(0, s.Delete(t.Context(), "gone")); !onDisk(path) {
			t.Fatal("the test cannot see the text even before it is erased")
		}
		s = finish(s, path)
		if kept := must(s.Messages(t.Context(), o.Query{})); onDisk(path) || len(kept) != 5 || len(must(s.Search(t.Context(), "harmless", 10))) != 5 {
			t.Errorf("%s: the text is on disk: %v; %d messages are left", name, onDisk(path), len(kept))
		}
		if must(0, s.Erase(t.Context())); owed(t, s) {
			t.Errorf("%s: the rewrite is still owed", name)
		}
	}
}

func owed(t *testing.T, s *Store) (owed bool) {
	must(0, s.db.QueryRowContext(t.Context(), `SELECT EXISTS (SELECT 1 FROM unerased)`).Scan(&owed))
	return owed
}
