package webui

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	o "github.com/parley-chat/parley/orchestrator"
)

const (
	pdfBytes = "%PDF-1.7\n\x00\xff plan"
	pngBytes = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x01"
)

var (
	planPDF = o.Upload{Name: "plan.pdf", Data: []byte(pdfBytes)}
	shotPNG = o.Upload{Name: "shot.png", Data: []byte(pngBytes)}
)

// artist takes the files whose type starts with takes, and answers as it is told to.
type artist struct {
	takes string

	mu       sync.Mutex
	requests []o.Request
	emit     o.Emit
	result   o.Result
	failure  error
}

func (a *artist) Speak(_ context.Context, request o.Request, emit o.Emit) (o.Result, error) {
	if err := emit(o.Event{Kind: o.EventSending, Text: "Typed."}); err != nil {
		return o.Result{}, err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.requests, a.emit = append(a.requests, request), emit
	return a.result, a.failure
}

func (a *artist) Reread(context.Context, o.Request, o.Emit) (o.Result, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.result, a.failure
}

func (a *artist) Takes(name, mediaType string, _ int64) error {
	if !strings.HasPrefix(mediaType, a.takes) {
		return o.Problemf(o.NotAccepted, "It cannot take %s.", name)
	}
	return nil
}

func (*artist) Models() []string { return []string{"Big"} }

func (a *artist) answer(result o.Result, failure error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.result, a.failure = result, failure
}

func (a *artist) heard() []o.Request {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.requests)
}

func (a *artist) last() o.Request { return a.heard()[len(a.heard())-1] }

// studio is a collaborative room in which any takes every file, eyes only pictures, and site nothing.
type studio struct {
	testServer
	any, eyes *artist
}

func newStudio(t *testing.T, temporary bool) studio {
	t.Parallel()
	s := studio{newTestServer(t), &artist{result: o.Result{Text: "Seen."}}, &artist{takes: "image/", result: o.Result{Text: "Seen."}}}
	for name, voice := range map[string]*artist{"any": s.any, "eyes": s.eyes} {
		must(0, s.hub.AddSite(o.Site{Name: name, Title: name, Speaker: voice}))
	}
	spec := o.RoomSpec{Mode: o.Collaborative, Temporary: temporary}
	for _, name := range []string{"any", "eyes", "site"} {
		must(0, s.hub.SetConsent(t.Context(), name, true))
		spec.Members = append(spec.Members, o.MemberSpec{Site: name})
	}
	s.room = must(s.hub.CreateRoom(t.Context(), spec)).ID
	return s
}

func (s studio) post(post o.Post) (round o.Round) {
	s.t.Helper()
	must(0, json.Unmarshal(must(json.Marshal(s.ok("POST", "/rooms/"+s.room+"/messages?wait=true", string(must(json.Marshal(post)))))), &round))
	return round
}

func (s studio) ask(member, text string, uploads ...o.Upload) o.Message {
	s.t.Helper()
	return s.post(o.Post{Text: text, To: []string{member}, Uploads: uploads}).Replies[0]
}

func (s studio) expect(text string, parts ...string) {
	s.t.Helper()
	for _, part := range parts {
		if unwanted, negated := strings.CutPrefix(part, "NOT "); strings.Contains(text, unwanted) == negated {
			s.t.Errorf("want %q in:\n%.3000s", part, text)
		}
	}
}

// expectUploads checks what a member's last prompt came with, byte for byte.
func (s studio) expectUploads(voice *artist, want ...o.Upload) {
	s.t.Helper()
	describe := func(uploads []o.Upload) (all string) {
		for _, upload := range uploads {
			all += fmt.Sprintf("%s %q; ", upload.Name, upload.Data)
		}
		return all
	}
	if got := describe(voice.last().Uploads); got != describe(want) {
		s.t.Errorf("it got %s, want %s", got, describe(want))
	}
}
