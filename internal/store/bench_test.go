package store

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"

	o "github.com/parley-chat/parley/orchestrator"
)

// prose writes made-up English or Chinese whose words are as unevenly common as real ones.
type prose struct{ words, characters *rand.Zipf }

func newProse() prose {
	random := rand.New(rand.NewPCG(1, 2))
	return prose{rand.NewZipf(random, 1.1, 2, 30_000), rand.NewZipf(random, 1.1, 4, 3000)}
}

var commonWords = strings.Fields("the of and to a in is that for it with as this be on not design payment retry")

func (p prose) message(chinese bool) string {
	var text strings.Builder
	for i := 0; chinese && i < 200; i++ {
		if text.WriteRune('一' + rune(p.characters.Uint64())); i%12 == 11 {
			text.WriteRune('，')
		}
	}
	for i := 0; !chinese && i < 100; i++ {
		rank := int(p.words.Uint64())
		if rank < len(commonWords) {
			text.WriteString(commonWords[rank] + " ")
			continue
		}
		for ; rank > 0; rank /= 12 {
			text.WriteString(strings.Fields("con pre ter al ing re tion de ma ly sto ven")[rank%12])
		}
		text.WriteString(" ")
	}
	return text.String()
}

func BenchmarkSave(b *testing.B) {
	for _, status := range []o.Status{o.Complete, o.Streaming} {
		b.Run(string(status), func(b *testing.B) {
			s, text := openAt(b, filepath.Join(b.TempDir(), "parley.db")), newProse().message(false)
			for seq := int64(0); b.Loop(); seq++ {
				m := o.Message{ID: fmt.Sprint(seq), RoomID: "r", Seq: seq, Status: status, Text: text}
				must(0, s.Save(b.Context(), o.Batch{Rooms: []o.Room{{ID: "r"}}, Messages: []o.Message{m}}))
			}
		})
	}
}

// BenchmarkSearch searches 100,000 messages in 100 rooms. A third of them are Chinese.
func BenchmarkSearch(b *testing.B) {
	path := filepath.Join(b.TempDir(), "parley.db")
	s, writer := openAt(b, path), newProse()
	for room := range 100 {
		batch := o.Batch{Rooms: []o.Room{{ID: fmt.Sprint("r", room)}}}
		for seq := range 1000 {
			m := o.Message{ID: fmt.Sprint(room, "-", seq), RoomID: batch.Rooms[0].ID, Seq: int64(seq), Text: writer.message(seq%3 == 0)}
			if room+seq == 0 {
				m.Text += "设计 the port of zanzibar"
			}
			batch.Messages = append(batch.Messages, m)
		}
		must(0, s.Save(b.Context(), batch))
	}
	began := time.Now()
	must(0, s.catchUp(b.Context()))
	indexing := time.Since(began)
	for _, c := range [][2]string{
		{"rare word", "zanzibar"}, {"commonest word", "the"}, {"three words", "payment retry design"}, {"commonest prefix", "con"}, {"longer prefix", "tionr"},
		{"common words and a rare one", "the of zanzibar"}, {"rare Chinese word", "设计"}, {"commonest Chinese word", "一丁"},
		{"commonest character", "一"}, {"Chinese phrase", "一丁丂七"},
	} {
		b.Run(c[0], func(b *testing.B) {
			for b.Loop() {
				if len(must(s.Search(b.Context(), c[1], 50))) == 0 {
					b.Fatal("nothing was found")
				}
			}
		})
	}
	b.Logf("indexing them all took %v", indexing)
	took, _ := deleteBeside(b, s, "r1", time.Hour)
	b.Logf("deleting a room took %v with no other saves", took)
	took, longest := deleteBeside(b, s, "r0", 100*time.Millisecond)
	b.Logf("it took %v beside ten saves a second, the slowest of which took %v", took, longest)
	if onDisk(path) {
		b.Error("the deleted room's text is still on disk")
	}
}

// deleteBeside deletes a room while another is saved at intervals.
func deleteBeside(b *testing.B, s *Store, room string, interval time.Duration) (took, longestSave time.Duration) {
	began, done := time.Now(), make(chan error)
	go func() { done <- errors.Join(s.Delete(b.Context(), room), s.Erase(b.Context())) }()
	for {
		select {
		case err := <-done:
			must(0, err)
			return time.Since(began), longestSave
		case now := <-time.After(interval):
			must(0, s.Save(b.Context(), o.Batch{Rooms: []o.Room{{ID: "busy", Name: now.String()}}}))
			longestSave = max(longestSave, time.Since(now))
		}
	}
}
