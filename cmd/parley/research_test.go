package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	api "github.com/parley-chat/parley/internal/chatapi/chatapitest"
	"github.com/parley-chat/parley/internal/replica"
	"github.com/parley-chat/parley/orchestrator"
)

func TestResearch(t *testing.T) {
	r := newRig(t)
	library := replica.StartLibrary()
	defer library.Close()
	models := api.Start(t, func(reply api.Reply, request api.Request) {
		switch turn := len(request.Messages) / 2; {
		case request.Model == "pretender":
			reply.Say("I searched, and it is so.")
		case request.Model == "looper", turn == 1:
			reply.Call("web_search", `{"query":"retries"}`)
		case turn == 2:
			reply.Call("ask_user", `{"question":"Which?"}`)
		case turn == 3:
			reply.Call("fetch_page", `{"url":"`+library.URL+`/backoff"}`)
		default:
			reply.Say("Add jitter.")
		}
	})
	config := models.Config("a", "pretender", "looper") + fmt.Sprintf("[search]\nprovider = 'SearXNG'\nurl = %q\n[agent]\nallow_hosts = ['127.0.0.1']", library.URL)
	must(0, os.WriteFile(filepath.Join(r.data, "config.toml"), []byte(config), 0o600))

	stdout, stderr := r.run(0, "research", "--member", "a", "--json", "How should I retry?")
	var got struct {
		Answer     string
		Sources    []struct{ URL, Title string }
		Unverified *bool
	}
	must(0, json.Unmarshal([]byte(stdout), &got))
	if got.Answer != "Add jitter." || len(got.Sources) != 3 || got.Sources[0].URL != library.URL+"/backoff" || got.Sources[0].Title != "Back-off and jitter" || *got.Unverified {
		t.Errorf("got %s", stdout)
	}
	r.expect(stderr, "go to SearXNG (127.0.0.1:", "1. web_search retries", "nobody was there to answer")
	stdout, _ = r.run(0, "research", "--member", "pretender", "How?")
	r.expect(stdout, "I searched, and it is so.", "Unverified")
	stdout, _ = r.run(3, "research", "--member", "looper", "--json", "How?")
	r.expect(stdout, "No answer was given", `"limit":"repeats"`)
	r.run(2, "research", "--member", "a,looper", "How?")
}

func TestAQuestionOnATerminal(t *testing.T) {
	for typed, want := range map[string]string{"\nmaybe\n a\n": "Allow", "REFUSE\n": "Refuse", "yes\n": ""} {
		command := &cobra.Command{}
		command.SetContext(t.Context())
		command.SetIn(strings.NewReader(typed))
		command.SetErr(io.Discard)
		if got, answered := putQuestion(command, orchestrator.Question{Choices: []string{"Allow", "Refuse"}}); got != want || answered != (want != "") {
			t.Errorf("%q gave %q", typed, got)
		}
	}
}
