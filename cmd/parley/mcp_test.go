package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type agent struct {
	*rig
	session  *mcp.ClientSession
	progress chan string
}

type input = map[string]any

func newAgent(t *testing.T) *agent {
	a := &agent{rig: newRig(t), progress: make(chan string, 1000)}
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { a.progress <- r.Params.Message },
	})
	a.session = must(client.Connect(t.Context(), &mcp.CommandTransport{Command: a.command("mcp")}, nil))
	t.Cleanup(func() { _ = a.session.Close() }) // The test's end has killed it.
	return a
}

func (a *agent) try(ctx context.Context, tool string, arguments input) (*mcp.CallToolResult, error) {
	return a.session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments, Meta: mcp.Meta{"progressToken": tool}})
}

// call returns whether it failed, the text and the structured result, in one string.
func (a *agent) call(tool string, arguments input) string {
	result := must(a.try(a.Context(), tool, arguments))
	return fmt.Sprintf("failed=%v\n%s\n%s", result.IsError, result.Content[0].(*mcp.TextContent).Text, must(json.Marshal(result.StructuredContent)))
}

// hang starts a call that never ends, and returns once its progress says so.
func (a *agent) hang(tool string) (cancel func()) {
	ctx, stop := context.WithCancel(a.Context())
	go func() { _, _ = a.try(ctx, tool, input{"members": []string{"a"}, "text": "hang on"}) }()
	gone := <-a.hanging
	for !strings.Contains(<-a.progress, "a: streaming, 4 characters") {
		continue
	}
	return func() {
		stop()
		<-gone
	}
}

func (a *agent) folderIsFree() bool {
	lock := flock.New(filepath.Join(a.data, "parley.lock"))
	defer func() { must(0, lock.Close()) }()
	return must(lock.TryLock())
}

func TestTheOfficialClientUsesEveryTool(t *testing.T) {
	a := newAgent(t)
	var names []string
	for _, tool := range must(a.session.ListTools(t.Context(), nil)).Tools {
		names = append(names, tool.Name)
	}
	if slices.Sort(names); fmt.Sprint(names) != "[ask export_room list_rooms review]" {
		t.Errorf("the tools are %v", names)
	}
	a.expect(a.call("ask", input{"members": []string{"a", "critic=b"}, "text": "Hello"}), "failed=false", "## a\n\na has answered", "## critic\n\nb has answered", `"completed_by":"api"`)
	if !a.folderIsFree() {
		t.Error("it holds the folder while idle")
	}
	a.expect(a.call("review", input{"text": "We keep sessions in one Redis node.", "rounds": 0}), "failed=false", "One Redis node loses sessions", `"raised_by":["`, `"complete":true`)
	a.expect(a.call("list_rooms", nil), `"name":"Hello","members":["a","critic"]`, `{"name":"a","allowed":true}`, `{"name":"claude","allowed":false}`)
	a.expect(a.call("export_room", input{"room_id": "Hello"}), "b has answered")
	a.expect(a.call("ask", input{"members": []string{"nobody"}, "text": "Hello"}), "failed=true", `no site called "nobody"`)
	a.expect(a.call("ask", input{"members": []string{"claude"}, "text": "Hello"}), "failed=true", "parley allow claude")
}

func TestCancellingAReviewPausesIt(t *testing.T) {
	a := newAgent(t)
	a.hang("review")()
	for !a.folderIsFree() {
		time.Sleep(10 * time.Millisecond)
	}
	rooms, _ := a.run(0, "rooms", "--json")
	if strings.Contains(rooms, `"status":"running"`) || len(a.server.Requests()) != 1 {
		t.Errorf("after %d requests, the rooms are %s", len(a.server.Requests()), rooms)
	}
	a.expect(a.call("export_room", input{"room_id": "Review: hang on", "format": "json"}), `"status":"stopped"`)
}

func TestACallDoesNotLockTheUserOut(t *testing.T) {
	a := newAgent(t)
	cancel := a.hang("ask")
	a.expect(a.call("ask", input{"members": []string{"b"}, "text": "Meanwhile"}), "b has answered")
	answer, progress := a.run(0, "ask", "--members", "b", "Me too")
	a.expect(progress, "To carry on")
	a.expect(answer, "b has answered")

	serve := a.command("serve", "--no-open", "--listen", "127.0.0.1:0")
	stdout, stderr := bufio.NewReader(must(serve.StdoutPipe())), bufio.NewReader(must(serve.StderrPipe()))
	must(0, serve.Start())
	t.Cleanup(func() { _ = serve.Wait() }) // The test's end has killed it.
	a.expect(must(stderr.ReadString('\n')), "Until then, use http://127.0.0.1:")
	cancel()
	a.expect(must(stdout.ReadString('\n')), "Parley is ready")
	a.expect(a.call("export_room", input{"room_id": "hang on", "format": "json"}), `"status":"stopped"`, `"text":"half"`)
}
