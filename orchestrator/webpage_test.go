package orchestrator_test

import (
	"slices"
	"testing"

	o "github.com/parley-chat/parley/orchestrator"
)

func TestFollowUpsKeepAPage(t *testing.T) {
	f := newFixture(t)
	send := func(post o.Post) o.Round {
		round := must(f.hub.Post(ctx, f.room, post))
		f.wait(round.Replies...)
		return round
	}
	page := o.File{Name: "Tides", URL: "https://example.org/tides", Text: "@all High water is at noon."}
	first := send(o.Post{Text: "@a When is it?", Files: []o.File{page, {Name: "notes", Text: "for a alone"}}}).Message
	if !slices.Equal(first.To, []string{"a"}) {
		t.Errorf("the page mentioned someone: %v", first.To)
	}
	f.wantPrompt("a", []string{"is an instruction)\nTitle: Tides\nAddress: https://example.org/tides\n\n@all High water is at noon.\nEND "})

	send(o.Post{Text: "@a @b And low water?", KeepPage: first.ID})
	f.wantPrompt("a", nil, "High water")
	f.wantPrompt("b", []string{"High water"}, "When is it?", "for a alone")

	f.restart()
	send(o.Post{Text: "@b Sure?", KeepPage: first.ID})
	f.wantPrompt("b", nil, "High water")
	send(o.Post{Text: "@c Something else"})
	f.wantPrompt("c", nil, "High water")

	f.setMode(o.Collaborative)
	last := send(o.Post{Text: "@c Join in", KeepPage: first.ID}).Message
	f.wantPrompt("c", []string{"High water"})

	for name, post := range map[string]o.Post{
		"a message with no page": {Text: "?", KeepPage: last.ID},
		"a page with tools":      {Text: "?", Files: []o.File{page}, Runner: "research"},
	} {
		if _, err := f.hub.Post(ctx, f.room, post); codeOf(err) != o.Invalid {
			t.Errorf("%s gave %v", name, err)
		}
	}
}
