package webui

import (
	"strings"
	"testing"

	"github.com/parley-chat/parley/orchestrator"
)

func TestAPageHearsOnceOfEachRoundAndFlowThatEnds(t *testing.T) {
	s, _ := newReviewServer(t)
	until := s.watch(s.room)
	until(s.room)
	wantNext := func(summary string) {
		t.Helper()
		if frame := until(`"summary"`); !strings.Contains(frame, summary) || strings.Count(frame, `"summary"`) != 1 {
			t.Fatalf("want %q, got %.300s", summary, frame)
		}
	}
	room := s.ok("POST", "/rooms", `{"members":[{"site":"north"},{"site":"south","persona":"Hang."},{"site":"site"}]}`)["id"].(string)
	replies := must(s.hub.Post(t.Context(), room, orchestrator.Post{Text: "Go"})).Replies
	must(s.hub.Wait(t.Context(), []orchestrator.Message{replies[0], replies[2]}))
	must(s.hub.Paste(t.Context(), replies[1].ID, "At last"))
	wantNext("site: Not allowed. 2 of 3 answered.")

	must(s.hub.Pin(t.Context(), replies[0].ID, true))
	s.ok("POST", "/runs", `{"text":"Plan","members":[{"site":"north"},{"site":"south"}]}`)
	wantNext("The report is ready.")
}
