package e2e

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/parley-chat/parley/internal/replica"
	"github.com/parley-chat/parley/orchestrator"
)

const richReply = "## Findings\n\nA **bold** point, an *italic* one, `inline_code` and a [link](https://example.com/a?b=1). 支付 🚀\n\n" +
	"1. First\n   - Nested with snake_case\n   - Nested again\n2. Second\n\n" +
	"```python\ndef f(x):\n\n    return x < 3  # <b>\n```\n\n```\nplain\n```\n\n" +
	"| Name | Cost |\n|---|---|\n| a | $x^2$ |\n\n> A quotation\n\nInline $e^{i\\pi}+1=0$ and:\n\n$$\\int_0^1 x\\,dx$$\n\nThe end."

func TestRepliesAndDocumentsSurviveEverySite(t *testing.T) {
	layoutsAndTransports(t, setup{}, func(t *testing.T, s setup) {
		r := newRig(t, s)
		r.answer(replica.Reply{Text: richReply, Chunks: 12})
		room := r.room(allSites...)
		for _, size := range []int{20_000, 100_000} {
			text := document(size)
			r.wantWhole(t, r.ask(room, text, allSites...), "page")
			for _, site := range allSites {
				got := r.last(site)
				if !strings.Contains(got.Whole(), text) {
					t.Errorf("%s did not get the %d-character document unchanged", site, size)
				}
				if typed := len(got.Files) == 0; typed != (size == 20_000) {
					t.Errorf("%s got %d characters with %d files", site, size, len(got.Files))
				}
			}
		}
		r.wantPrompts(t, 2, allSites...)
	})
}

var partBody = regexp.MustCompile(`(?s)^\(Parley ref \w+\)\nPart \d+ of \d+ [^\n]*\n\n(.*)\n\(End of part \d+\.\)$`)

func TestLongTextGoesInPartsWhereNoFileIsTaken(t *testing.T) {
	r := newRig(t, setup{conditions: replica.Conditions{NoUpload: true}})
	text := document(100_000)
	r.wantWhole(t, r.ask(r.room("gemini", "deepseek"), text), "page")
	r.wantParts(t, text, "gemini", "deepseek")
}

func (r *rig) wantParts(t *testing.T, text string, sites ...string) {
	t.Helper()
	for _, site := range sites {
		var joined string
		for _, exchange := range r.sites.Exchanges(site) {
			if part := partBody.FindStringSubmatch(exchange.Text); part != nil {
				joined += part[1]
			} else {
				t.Errorf("%s got something that is not a whole part: %.80q", site, exchange.Text)
			}
		}
		if joined != text {
			t.Errorf("%s's parts add up to %d bytes, not the %d that were sent", site, len(joined), len(text))
		}
	}
}

func TestComposerThatCutsOrRewrites(t *testing.T) {
	text := document(2200)
	for name, conditions := range map[string]replica.Conditions{"cut": {CutAt: 1400}, "rewritten": {Rewrites: true}} {
		t.Run(name+" text goes as a file", func(t *testing.T) {
			r := newRig(t, setup{conditions: conditions})
			r.wantWhole(t, r.ask(r.room(allSites...), text), "page")
			r.wantPrompts(t, 1, allSites...)
			for _, site := range allSites {
				if files := r.last(site).Files; len(files) != 1 || files[0].Text != text {
					t.Errorf("%s did not get the text as its one file", site)
				}
			}
		})
	}
	t.Run("cut text goes in parts with no upload", func(t *testing.T) {
		r := newRig(t, setup{conditions: replica.Conditions{CutAt: 1400, NoUpload: true}})
		r.wantWhole(t, r.ask(r.room(allSites...), text), "page")
		r.wantParts(t, text, allSites...)
	})
	t.Run("rewritten text is not sent with no upload", func(t *testing.T) {
		r := newRig(t, setup{conditions: replica.Conditions{Rewrites: true, NoUpload: true}})
		wantProblem(t, r.ask(r.room(allSites...), text), orchestrator.Failed, orchestrator.NotAccepted)
		r.wantPrompts(t, 0, allSites...)
	})
}

func TestSwallowedSend(t *testing.T) {
	r := newRig(t, setup{config: quickConfig + "[browser]\nconfirm_wait = \"8s\"\n", conditions: replica.Conditions{Swallows: 1}})
	r.wantWhole(t, r.ask(r.room(allSites...), "Swallowed once"), "page")
	r.wantPrompts(t, 1, allSites...)

	r.setConditions(replica.Conditions{Swallows: 100})
	wantProblem(t, r.ask(r.room(allSites...), "Always swallowed"), orchestrator.Failed, orchestrator.NotAccepted)
	r.wantPrompts(t, 1, allSites...)

	r.setConditions(replica.Conditions{Swallows: 1, PostsUnseen: true})
	wantProblem(t, r.ask(r.room("claude"), "Perhaps on its way"), orchestrator.Failed, orchestrator.SendUnconfirmed)
	r.wantPrompts(t, 1, "claude")
}

func TestTwoMembersOfOneSiteDoNotMix(t *testing.T) {
	r := newRig(t, setup{})
	room := call[orchestrator.Room](r, http.MethodPost, "/rooms", orchestrator.RoomSpec{Members: []orchestrator.MemberSpec{
		{Name: "Optimist", Site: "claude", Persona: "You look for what works."},
		{Name: "悲观者", Site: "claude", Persona: "You look for what breaks."},
	}}).ID
	r.ask(room, "＠optimist ＠悲观者 one")
	r.ask(room, "two")

	personas := map[string][]bool{}
	for _, exchange := range r.sites.Exchanges("claude") {
		works, breaks := strings.Contains(exchange.Text, "what works"), strings.Contains(exchange.Text, "what breaks")
		if works == breaks {
			t.Errorf("want exactly one persona in:\n%s", exchange.Text)
		}
		personas[exchange.Conversation] = append(personas[exchange.Conversation], works)
	}
	for _, seen := range personas {
		if len(personas) != 2 || len(seen) != 2 || seen[0] != seen[1] {
			t.Errorf("want two conversations, each with one persona twice: %v", personas)
		}
	}
	if tabs := r.chrome.tabs("claude.ai"); len(tabs) != 2 {
		t.Errorf("%d tabs are open, want one for each member", len(tabs))
	}
}

func TestTabsAreCappedAndReopened(t *testing.T) {
	r := newRig(t, setup{config: strings.Replace(quickConfig, `afterwatch = "3s"`, `afterwatch = "1ms"`, 1) + "[browser]\nmax_tabs = 2\n"})
	var rooms []string
	for range 5 {
		rooms = append(rooms, r.room("deepseek"))
		r.wantWhole(t, r.ask(rooms[len(rooms)-1], "Hello"), "page")
	}
	eventually(t, "two tabs are left", func() bool { return len(r.chrome.tabs("deepseek")) == 2 })
	r.wantWhole(t, r.ask(rooms[0], "Again"), "page")
	if first, last := r.sites.Exchanges("deepseek")[0], r.last("deepseek"); last.Conversation != first.Conversation {
		t.Error("the first room did not carry on in its own conversation")
	}
}
