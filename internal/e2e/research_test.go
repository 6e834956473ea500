package e2e

import (
	"bytes"
	"fmt"
	"image/jpeg"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/parley-chat/parley/internal/replica"
	"github.com/parley-chat/parley/orchestrator"
)

func TestASiteMemberResearchesThroughTheBrowser(t *testing.T) {
	var strayed atomic.Int32
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/find":
			http.SetCookie(w, &http.Cookie{Name: "visitor", Value: "1"})
			page := `<ol id=b_results><li class=b_algo><h2><a href="/other">Other ports</a></h2><li class=b_algo><h2><a href="/tide_table">Tides</a></h2><p>Dover`
			if r.URL.Query().Get("q") != "Dover tides" {
				page = `<form id=challenge-form>Pick the ducks</form>`
			}
			_, _ = io.WriteString(w, "<!doctype html>"+page)
		case "/tide_table":
			_, _ = io.WriteString(w, `<!doctype html><title>Dover tides</title><link rel=stylesheet href=/look.css><meta http-equiv=refresh content="0; url=/stray">
				<script>fetch("/stray")</script><p style="background: url(/stray)">High water is at 06:12.`+r.Header.Get("Cookie"))
		case "/look.css":
			w.Header().Set("Content-Type", "text/css")
			_, _ = io.WriteString(w, "html { background: #00f }")
		case "/stray":
			strayed.Add(1)
		}
	}))
	t.Cleanup(web.Close)
	r := newRig(t, setup{config: quickConfig + fmt.Sprintf("[search]\nprovider = 'browser'\nurl = '%s/find'\n[agent]\nallow_hosts = ['127.0.0.1']\n", web.URL)})
	answer := "High water is at **06:12**, says " + web.URL + "/tide_table."
	r.sites.SetScript(func(p replica.Prompt) replica.Reply {
		return replica.Reply{Text: []string{
			"```json\n{\"tool\": \"ask_user\", \"args\": {\"question\": \"Which port?\"}}\n```",
			"Let me look.\n\n{“tool”: “web_search”, “args”: {“query”: “Dover tides”,}}",
			`{"tool": "fetch_page", "args": {"url": "` + web.URL + `/tide_table"}}` + "\n\n" + `{"tool": "screenshot"}`,
			answer,
			"I searched again: see https://invented.test/.",
			`web_search(query="more")`,
		}[p.Number]}
	})
	room := r.room("claude")
	ui := r.openUI(room)
	ui.click("#research")
	ui.waitForText("#research-note", strings.TrimPrefix(web.URL, "http://"))
	ui.say("When is high water?")
	ui.waitForText(".question", "Which port?")
	ui.snapshot("research-question")
	ui.fill(".question input", "Dover")
	ui.click(".question button")
	ui.waitFor("[data-status=complete]", 1)

	reply := r.messages(room)[1]
	read := orchestrator.Source{URL: web.URL + "/tide_table", Title: "Dover tides", Read: true}
	if !strings.HasPrefix(reply.Text, "High water is at **06:12**") || len(reply.Work.Sources) != 2 || reply.Work.Sources[0] != read || reply.Work.Unverified != "" {
		t.Errorf("got %q with %+v", reply.Text, reply.Work)
	}
	last := r.last("claude")
	if !strings.Contains(last.Text, "High water is at 06:12.") || strings.Contains(last.Text, "visitor") || len(last.Files) != 1 || strayed.Load() > 0 {
		t.Fatalf("after %d stray requests, the site got %d files and %q", strayed.Load(), len(last.Files), last.Text)
	}
	if red, _, blue, _ := must(jpeg.Decode(bytes.NewReader(last.Files[0].Data))).At(200, 200).RGBA(); red > 0x2000 || blue < 0xe000 {
		t.Error("the screenshot does not show the page with its style sheet")
	}

	ui.say("Are you sure?")
	ui.waitForText(".unverified", "no search or fetch succeeded")
	ui.click(".research summary")
	ui.inspect("research")
	ui.say("Look once more.")
	ui.waitForText(".problem", "wants a human check")
	r.wantPrompts(t, 6, "claude")
}
