package app

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/parley-chat/parley/adapters"
	api "github.com/parley-chat/parley/internal/chatapi/chatapitest"
	"github.com/parley-chat/parley/internal/client"
	"github.com/parley-chat/parley/orchestrator"
)

// rig is a Parley with API members and no Chrome.
type rig struct {
	*testing.T
	*Connection
	server *api.Server
	room   string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// script numbers its answers, and leaves a prompt that ends in "hang" half answered.
func script(reply api.Reply, request api.Request) {
	switch {
	case strings.HasSuffix(request.Prompt(), "hang"):
		reply.Raw(api.Text("half"))
		<-reply.Gone
	case strings.HasSuffix(request.Prompt(), "overflow") && len(request.Messages) > 1:
		reply.WriteHeader(http.StatusBadRequest)
		reply.Raw(`{"error":{"code":"context_length_exceeded"}}`)
	case request.Authorization != "":
		reply.WriteHeader(http.StatusUnauthorized)
		reply.Raw("Who is " + request.Authorization)
	default:
		reply.Say(fmt.Sprintf("<think>hm</think>%s says %d", request.Model, len(request.Messages)))
	}
}

// newRig adds settings to the member b.
func newRig(t *testing.T, settings string) *rig {
	r := &rig{T: t, server: api.Start(t, script)}
	folder := Folder(t.TempDir())
	must(0, os.WriteFile(folder.path("config.toml"), []byte(r.server.Config("a", "b")+settings), 0o600))
	r.Connection = must(Connect(t.Context(), Options{Folder: folder, Progress: io.Discard, Browser: adapters.Options{Chrome: folder.path("no-chrome")}}))
	t.Cleanup(func() { must(0, r.Close()) })
	return r
}

func (r *rig) restart() {
	must(0, r.Close())
	r.Connection = must(Connect(r.Context(), r.options))
	must(0, r.ReadyToSend(r.Context(), nil))
}

func (r *rig) ask(mode orchestrator.Mode, text string, members ...string) []orchestrator.Message {
	question := client.Question{Members: members, RoomID: r.room, Mode: mode, Post: orchestrator.Post{Text: text}}
	round := must(r.Ask(r.Context(), question, func(sites []string) error { return r.ReadyToSend(r.Context(), sites) }))
	r.room = round.Message.RoomID
	return round.Replies
}

// hang returns a's reply once half of it has come.
func (r *rig) hang() orchestrator.Message {
	reply := must(r.local.hub.Post(r.Context(), r.room, orchestrator.Post{Text: "hang", To: []string{"a"}})).Replies[0]
	for reply.Text == "" {
		time.Sleep(time.Millisecond)
		reply = must(r.local.hub.Message(r.Context(), reply.ID))
	}
	return reply
}

func (r *rig) lastSent() (turns []string) {
	requests := r.server.Requests()
	for _, m := range requests[len(requests)-1].Messages {
		turns = append(turns, m.Role+": "+m.Content)
	}
	return turns
}

func TestAConversationCarriesOnWholeThroughStopsAndRestarts(t *testing.T) {
	r := newRig(t, "")
	if reply := r.ask("", "one", "a")[0]; reply.Text != "a says 1" || reply.Status != orchestrator.Complete || reply.CompletedBy != "api" {
		t.Fatalf("got %+v", reply)
	}
	if stopped := must(r.local.hub.Stop(t.Context(), r.hang().ID)); stopped.Status != orchestrator.Stopped || stopped.Text != "half" {
		t.Errorf("stopping gave %+v", stopped)
	}
	cut := r.hang()
	r.restart()
	cut = must(r.local.hub.Wait(t.Context(), []orchestrator.Message{cut}))[0]
	if cut.Status != orchestrator.Partial || cut.Text != "half" || cut.Error.Code != orchestrator.Interrupted || len(r.server.Requests()) != 3 {
		t.Errorf("after %d requests, the reply in flight became %+v", len(r.server.Requests()), cut)
	}
	r.ask("", "two", "a")
	want := []string{"user: one", "assistant: a says 1", "user: hang", "assistant: half", "user: hang", "assistant: half", "user: two"}
	if diff := cmp.Diff(want, r.lastSent()); diff != "" {
		t.Error(diff)
	}
}

func TestModesDecideWhatAnAPIMemberIsTold(t *testing.T) {
	r := newRig(t, "")
	r.ask("", "one", "a", "b")
	for _, step := range []struct {
		mode orchestrator.Mode
		want int
	}{{orchestrator.Independent, 0}, {orchestrator.Collaborative, 1}, {orchestrator.Collaborative, 1}, {orchestrator.Independent, 0}} {
		r.ask(step.mode, "more", "a")
		if sent := strings.Join(r.lastSent(), "\n"); strings.Count(sent, "b says") != step.want || !strings.Contains(sent, "a says 1") {
			t.Errorf("in %s mode it was sent:\n%s", step.mode, sent)
		}
	}
}

func TestAFullConversationRollsOver(t *testing.T) {
	r := newRig(t, "budget = 1000\n")
	r.ask("", strings.Repeat("x", 600), "b")
	for _, text := range []string{strings.Repeat("y", 600), "overflow"} {
		reply := r.ask("", text, "b")[0]
		if sent := r.lastSent(); reply.Text != "b says 1" || !strings.Contains(reply.Notice, "new conversation") || strings.Contains(sent[0], "xxx") {
			t.Errorf("got %+v after sending %q", reply, sent)
		}
	}
}

func TestAKeyGoesOnlyToItsEndpoint(t *testing.T) {
	const key = "sk-very-secret-key"
	t.Setenv("PARLEY_TEST_KEY", key+"\r\n")
	r := newRig(t, "key_env = \"PARLEY_TEST_KEY\"\n")
	if strings.Contains(strings.Join(os.Environ(), " "), key) {
		t.Error("a browser would inherit the key")
	}
	r.restart()
	replies := r.ask("", "one", "a", "b")
	if replies[0].Status != orchestrator.Complete || replies[1].Error.Code != orchestrator.SignedOut || !strings.Contains(replies[1].Error.Message, "Who is Bearer [key]") {
		t.Errorf("got %+v", replies)
	}
	seen := string(must(r.Raw(t.Context(), http.MethodGet, "/rooms/"+r.room+"/export?format=json", nil)))
	for _, name := range must(filepath.Glob(r.options.Folder.path("parley.*"))) {
		seen += string(must(os.ReadFile(name)))
	}
	if strings.Contains(seen, key) {
		t.Error("the key is in the export, the log or the database")
	}
}

func TestAnAPISiteHasNoPage(t *testing.T) {
	r := newRig(t, "key_env = \"PARLEY_TEST_UNSET\"\n")
	reply := r.ask("", "one", "a")[0]
	for _, c := range []struct {
		route string
		body  any
		want  string
	}{
		{"PUT /sites/a/consent", map[string]bool{"automate": true}, `config.toml.","api":true,"models":["a"]}`},
		{"POST /doctor", map[string]any{"sites": []string{"a"}}, `"status":"ok"`},
		{"POST /doctor", map[string]any{"sites": []string{"a"}, "send": true}, `"reply":"a says 1"`},
		{"POST /doctor", map[string]any{"sites": []string{"b"}}, "PARLEY_TEST_UNSET"},
		{"POST /login", map[string]any{"sites": []string{"a"}}, "no page to sign in to"},
		{"POST /sites/a/point", nil, "has no page"},
		{"POST /messages/" + reply.ID + "/resync", nil, "no page to read"},
	} {
		method, path, _ := strings.Cut(c.route, " ")
		if answer, err := r.Raw(t.Context(), method, path, c.body); !strings.Contains(fmt.Sprint(string(answer), err), c.want) {
			t.Errorf("%s gave %s, %v", c.route, answer, err)
		}
	}
	if sent := len(r.server.Requests()); sent != 2 {
		t.Errorf("%d messages were sent, for one question and one test", sent)
	}
}

func TestATemporaryRoomRemembersItsConversation(t *testing.T) {
	r := newRig(t, "")
	r.room = must(r.local.hub.CreateRoom(t.Context(), orchestrator.RoomSpec{Temporary: true})).ID
	r.ask("", "one", "a")
	r.ask("", "two", "a")
	if diff := cmp.Diff([]string{"user: one", "assistant: a says 1", "user: two"}, r.lastSent()); diff != "" {
		t.Error(diff)
	}
}
