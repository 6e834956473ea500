package orchestrator_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	o "github.com/parley-chat/parley/orchestrator"
)

type runner func(context.Context, o.Run) (o.Result, error)

func (r runner) Run(ctx context.Context, run o.Run) (o.Result, error) { return r(ctx, run) }

type steerable struct{ runner }

func (steerable) Steerable() {}

func (f *fixture) work(r o.Runner) o.Message {
	f.hub.SetRunner("work", r)
	return must(f.hub.Post(ctx, f.room, o.Post{Text: "go", To: []string{"a"}, Runner: "work", RunnerInput: []byte(`{"n":1}`)})).Replies[0]
}

// asker answers with whatever the user says, and whether an earlier process had asked.
var asker runner = func(ctx context.Context, run o.Run) (o.Result, error) {
	if run.Resumed {
		return o.Result{Text: "late " + run.Reply.Question.Text + run.Answer.Text}, nil
	}
	answer, err := run.Ask(ctx, o.Question{Text: "Which?"})
	if errors.Is(err, o.ErrUnanswered) {
		return o.Result{Text: "unanswered"}, nil
	}
	return o.Result{Text: answer.Text}, err
}

func TestARunnerWorksAReplyAndItsDraftsAreNotTheAnswer(t *testing.T) {
	f := newFixture(t)
	if _, err := f.hub.Post(ctx, f.room, o.Post{Text: "go", Runner: "work"}); codeOf(err) != o.Invalid {
		t.Errorf("an unknown runner gave %v", err)
	}
	reply := f.wait(f.work(runner(func(ctx context.Context, run o.Run) (o.Result, error) {
		must(run.Site.Speaker.Speak(ctx, run.Request, run.Emit))
		must(0, run.Report(o.Progress{Work: &o.Work{Steps: []o.Step{{Input: string(run.Input)}}}, Spent: 500}))
		must(0, run.Emit(o.Event{Kind: o.EventDraft, Text: "Let me look."}))
		must(0, f.hub.SetConsent(ctx, "a", false))
		return run.Site.Speaker.Speak(ctx, run.Request, run.Emit)
	})))[0]
	if reply.Status != o.Failed || reply.Error.Code != o.NotAllowed || reply.Text != "" || reply.Work.Steps[0].Input != `{"n":1}` || len(f.heardBy("a")) != 1 {
		t.Errorf("got %+v", reply)
	}
	if used := must(f.hub.Room(f.room)).Members[0].Used; used != len("go")+500 {
		t.Errorf("the member has used %d", used)
	}
	if again := f.wait(must(f.hub.Retry(ctx, reply.ID)))[0]; !strings.Contains(again.Error.Message, "by hand") || again.Work != nil {
		t.Errorf("by hand, got %+v", again)
	}
}

func TestARunnersQuestion(t *testing.T) {
	for want, respond := range map[string]func(*fixture, o.Message){
		"blue": func(f *fixture, reply o.Message) {
			if _, err := f.hub.Answer(ctx, reply.ID, "q_other", "red"); codeOf(err) != o.Conflict {
				t.Errorf("an answer to another question gave %v", err)
			}
			must(f.hub.Answer(ctx, reply.ID, reply.Question.ID, "blue"))
		},
		"typed": func(f *fixture, reply o.Message) {
			if round := f.post("typed", "a"); len(round.Replies) != 1 || round.Replies[0].ID != reply.ID {
				t.Errorf("the post got %+v", round.Replies)
			}
		},
		"unanswered": func(f *fixture, _ o.Message) {
			f.wait(must(f.hub.Post(ctx, f.room, o.Post{Text: "new", To: []string{"a"}, Files: []o.File{{Name: "f", Text: "x"}}})).Replies...)
		},
		"late Which?blue": func(f *fixture, reply o.Message) {
			f.restart()
			f.hub.SetRunner("work", asker)
			must(f.hub.Answer(ctx, reply.ID, "", "blue"))
		},
	} {
		f := newFixture(t)
		reply := f.wait(f.work(asker))[0]
		if reply.Status != o.WaitingForUser || reply.Question.Text != "Which?" {
			t.Fatalf("got %+v", reply)
		}
		respond(f, reply)
		if reply = f.wait(reply)[0]; reply.Text != want || reply.Status != o.Complete || reply.Question != nil {
			t.Errorf("want %q, got %+v", want, reply)
		}
	}
}

func TestASteerableRunnerHearsPosts(t *testing.T) {
	f := newFixture(t)
	reply := f.work(steerable{func(_ context.Context, run o.Run) (o.Result, error) { return o.Result{Text: <-run.Notes}, nil }})
	if replies := f.ask("go back", "a", "b"); len(replies) != 2 || replies[1].ID != reply.ID || replies[1].Text != "go back" {
		t.Errorf("got %+v", replies)
	}
}
