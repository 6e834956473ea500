package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/parley-chat/parley/internal/replica"
	"github.com/parley-chat/parley/orchestrator"
)

const (
	// pause is longer than every quiet timer in quickConfig.
	pause      = 1600 * time.Millisecond
	twoHalves  = "The first half of this answer sounds as if it were finished.\n\nThe second half says that the first is wrong, and why it is."
	shortLimit = quickConfig + "timeout = \"5s\"\n"
)

// A fault in how the reply is drawn must have no effect on what is read.
func TestHarmlessFaults(t *testing.T) {
	faults := []struct {
		name  string
		reply replica.Reply
	}{
		{"a pause mid-reply", replica.Reply{Text: twoHalves, Pause: pause}},
		{"a pause with no stop button", replica.Reply{Text: twoHalves, Pause: pause, Quirks: replica.Quirks{NoStop: true}}},
		{"a hand-off to another stream", replica.Reply{Text: twoHalves, Pause: pause, Quirks: replica.Quirks{HandOff: true}}},
		{"typing after the stream ends", replica.Reply{Text: twoHalves, Quirks: replica.Quirks{TypesLate: true}}},
		{"a replaced container", replica.Reply{Text: twoHalves, Quirks: replica.Quirks{Remounts: true}}},
		{"an unmounted prompt", replica.Reply{Text: twoHalves, Chunks: 8, ChunkGap: 200 * time.Millisecond, Quirks: replica.Quirks{LosesPrompt: true}}},
		{"one word", replica.Reply{Text: "Yes", Chunks: 1}},
		{"the same word again", replica.Reply{Text: "Yes", Chunks: 1}},
		{"words that a notice would use", replica.Reply{Text: "Something went wrong: too many requests. Server busy, please try again later."}},
		{"a choice of two drafts", replica.Reply{Text: twoHalves, Quirks: replica.Quirks{TwoDrafts: true}}},
		{"a stuck stop button", replica.Reply{Text: twoHalves, Quirks: replica.Quirks{StuckStop: true}}},
		{"the message after a stuck stop button", replica.Reply{Text: richReply}},
	}
	layoutsAndTransports(t, setup{conditions: replica.Conditions{HiddenPage: true}}, func(t *testing.T, s setup) {
		r := newRig(t, s)
		room := r.room(allSites...)
		for i, fault := range faults {
			t.Run(fault.name, func(t *testing.T) {
				r.answer(fault.reply)
				r.wantWhole(t, r.ask(room, "The same question"), "page")
				r.wantPrompts(t, i+1, allSites...)
			})
		}
		for _, site := range allSites {
			if got := r.last(site).Number; got != len(faults)-1 {
				t.Errorf("%s changed conversation on the way", site)
			}
		}
	})
}

func TestThinkingForLongerThanTheTimeout(t *testing.T) {
	bothLayouts(t, func(t *testing.T, earlier bool) {
		r := newRig(t, setup{config: quickConfig + "timeout = \"3s\"\n", conditions: replica.Conditions{Earlier: earlier}})
		r.answer(replica.Reply{Text: twoHalves, Thinking: []string{"Weighing it up", "Checking sources"}, ThinkFor: 4 * time.Second, Interim: "An interim note"})
		replies := r.post(r.room(allSites...), "Think hard")
		for _, reply := range r.until(replies, "shows what it is doing", func(m orchestrator.Message) bool { return m.Activity != "" || !m.Status.Running() }) {
			if reply.Status != orchestrator.Streaming || reply.Text != "" {
				t.Errorf("%s is %s with %q while thinking", reply.Member, reply.Status, reply.Text)
			}
		}
		r.wantWhole(t, r.untilEnded(replies), "page")
	})
}

func TestAnImageAloneIsAReply(t *testing.T) {
	layoutsAndTransports(t, setup{}, func(t *testing.T, s setup) {
		r := newRig(t, s)
		r.answer(replica.Reply{Image: true})
		for _, reply := range r.ask(r.room("chatgpt", "claude", "gemini", "grok"), "Draw it") {
			if pictures := strings.Count(reply.Text, "![") + strings.Count(reply.Text, "A chart"); reply.Status != orchestrator.Complete || pictures != 1 {
				t.Errorf("%s is %s with %q, want one picture", reply.Member, reply.Status, reply.Text)
			}
		}
	})
}

func TestAnotherLanguageAndADecoyComposer(t *testing.T) {
	layoutsAndTransports(t, setup{conditions: replica.Conditions{Japanese: true, DecoyFor: time.Second}}, func(t *testing.T, s setup) {
		r := newRig(t, s)
		r.answer(replica.Reply{Text: richReply, Pause: pause})
		r.wantWhole(t, r.ask(r.room(allSites...), "こんにちは"), "page")
		r.wantPrompts(t, 1, allSites...)
	})
}

func TestTimersDecideOnceEarlierTurnsLackTheSignToo(t *testing.T) {
	r := newRig(t, setup{config: shortLimit, conditions: replica.Conditions{NoFinishedSign: true}})
	r.answer(replica.Reply{Text: twoHalves})
	room := r.room(allSites...)
	wantProblem(t, r.ask(room, "First"), orchestrator.Partial, orchestrator.Timeout)
	r.answer(replica.Reply{Text: twoHalves, Pause: pause, Quirks: replica.Quirks{NoStop: true}})
	r.wantWhole(t, r.ask(room, "Second"), "timers")
}

func TestRepliesThatBreakOff(t *testing.T) {
	const half = "Only the first half was ever written"
	faults := []struct {
		name  string
		reply replica.Reply
		sites []string
		code  orchestrator.Code
		says  string
	}{
		{"the site's own error", replica.Reply{Text: half, Ending: replica.Errored}, allSites, orchestrator.Interrupted, ""},
		{"an error before any text", replica.Reply{Ending: replica.Errored}, allSites, orchestrator.Interrupted, ""},
		{"an error that no profile knows", replica.Reply{Text: half, Ending: replica.Strange}, allSites, orchestrator.Interrupted, "hamsters"},
		{"a Continue button", replica.Reply{Text: half, Ending: replica.Continue}, []string{"chatgpt", "claude", "deepseek"}, orchestrator.Interrupted, ""},
		{"a dropped stream", replica.Reply{Text: half, Ending: replica.Dropped}, allSites, orchestrator.Timeout, ""},
		{"a usage limit", replica.Reply{Ending: replica.UsageLimit}, []string{"chatgpt", "claude", "deepseek", "grok"}, orchestrator.UsageLimit, "Retry once"},
		{"a busy site", replica.Reply{Ending: replica.Busy}, []string{"deepseek", "grok"}, orchestrator.SiteBusy, "Retry in"},
		{"a message that is too long", replica.Reply{Ending: replica.Oversized}, []string{"chatgpt", "deepseek"}, orchestrator.TooLong, "Shorten"},
	}
	layoutsAndTransports(t, setup{config: shortLimit}, func(t *testing.T, s setup) {
		r := newRig(t, s)
		room := r.room(allSites...)
		r.wantWhole(t, r.ask(room, "A healthy start"), "page")
		for _, fault := range faults {
			t.Run(fault.name, func(t *testing.T) {
				before := len(r.sites.Exchanges(""))
				r.answer(fault.reply)
				replies, status := r.ask(room, fault.name, fault.sites...), orchestrator.Failed
				if fault.reply.Text != "" {
					status = orchestrator.Partial
				}
				wantProblem(t, replies, status, fault.code)
				for _, reply := range replies {
					if reply.Text != fault.reply.Text || (reply.Error != nil && !strings.Contains(reply.Error.Message, fault.says)) {
						t.Errorf("%s kept %q and said %v", reply.Member, reply.Text, reply.Error)
					}
				}
				if sent := len(r.sites.Exchanges("")) - before; sent != len(fault.sites) {
					t.Errorf("%d prompts went to %d sites", sent, len(fault.sites))
				}
			})
		}

		r.sites.SetScript(numbered)
		call[any](r, http.MethodPatch, "/rooms/"+room, map[string]string{"mode": "collaborative"})
		r.wantWhole(t, r.ask(room, "And now?", allSites...), "page")
		for _, site := range allSites {
			if got := r.last(site).Whole(); strings.Contains(got, half) {
				t.Errorf("%s was passed half a reply:\n%s", site, got)
			}
		}
	})
}

func TestAHungSiteTimesOut(t *testing.T) {
	r := newRig(t, setup{config: quickConfig + "timeout = \"2s\"\nthinking = \"3s\"\n"})
	r.answer(replica.Reply{Ending: replica.Hung})
	wantProblem(t, r.ask(r.room(allSites...), "Anyone there?"), orchestrator.Failed, orchestrator.Timeout)
}

func TestWallsStopEverythingQueuedUntilARetry(t *testing.T) {
	layoutsAndTransports(t, setup{}, func(t *testing.T, s setup) {
		r := newRig(t, s)
		earlier := s.conditions.Earlier
		var replies []orchestrator.Message
		for code, conditions := range map[orchestrator.Code]replica.Conditions{
			orchestrator.SignedOut:  {Earlier: earlier, SignedOut: true},
			orchestrator.HumanCheck: {Earlier: earlier, HumanCheck: true},
		} {
			r.setConditions(conditions)
			room := r.room(allSites...)
			first, second := r.post(room, "One"), r.post(room, "Two")
			replies = r.untilEnded(first)
			wantProblem(t, append(r.untilEnded(second), replies...), orchestrator.Failed, code)
			r.wantPrompts(t, 0, allSites...)
		}
		r.setConditions(replica.Conditions{Earlier: earlier})
		for _, reply := range replies {
			r.act(reply, "retry")
		}
		r.wantWhole(t, r.untilEnded(replies), "page")
	})
}

func TestALimitFailsWhatIsQueuedUnsent(t *testing.T) {
	r := newRig(t, setup{})
	r.answer(replica.Reply{Ending: replica.UsageLimit, ChunkGap: time.Second})
	first, second := r.post(r.room("grok"), "One"), r.post(r.room("grok"), "Two")
	wantProblem(t, r.untilEnded(append(first, second...)), orchestrator.Failed, orchestrator.UsageLimit)
	r.wantPrompts(t, 1, "grok")
}

func TestAFullOrDeletedConversationRollsOver(t *testing.T) {
	r := newRig(t, setup{})
	sites := []string{"chatgpt", "claude", "deepseek"}
	r.sites.SetScript(func(p replica.Prompt) replica.Reply {
		if p.Number > 0 {
			return replica.Reply{Ending: replica.Full}
		}
		return numbered(p)
	})
	room := r.room(sites...)
	r.ask(room, "Remember the word quince")
	wantCarriedOver := func(replies []orchestrator.Message) {
		t.Helper()
		r.wantWhole(t, replies, "page")
		for _, reply := range replies {
			if got := r.last(reply.Site); got.Number != 0 || !strings.Contains(got.Whole(), "quince") || !strings.Contains(reply.Notice, "new conversation") {
				t.Errorf("%s (notice %q) did not start over with its history:\n%s", reply.Member, reply.Notice, got.Whole())
			}
		}
	}
	wantCarriedOver(r.ask(room, "Which word?"))
	r.wantPrompts(t, 3, sites...)

	r.stop()
	r.sites.ForgetConversations()
	r.start()
	wantCarriedOver(r.ask(room, "Which word, again?"))
	r.wantPrompts(t, 4, sites...)
}

func TestAWithdrawnReplyIsCorrected(t *testing.T) {
	r := newRig(t, setup{config: strings.Replace(quickConfig, `afterwatch = "3s"`, `afterwatch = "1m"`, 1)})
	room := r.room("deepseek", "claude")
	call[any](r, http.MethodPatch, "/rooms/"+room, map[string]string{"mode": "collaborative"})
	withdraw := make(chan struct{})
	r.answer(replica.Reply{Text: twoHalves, Withdrawal: "Let us talk about something else.", WithdrawOn: withdraw})
	replies := r.ask(room, "Tell me", "deepseek")
	r.sites.SetScript(numbered)
	r.ask(room, "Do you agree?", "claude")

	close(withdraw)
	r.until(replies, "is amended", func(m orchestrator.Message) bool { return m.Text == "Let us talk about something else." })
	r.ask(room, "And now?", "claude")
	if got := r.last("claude").Whole(); !strings.Contains(got, "corrected") || !strings.Contains(got, "something else") || strings.Contains(got, "first half") {
		t.Errorf("claude did not get the correction alone:\n%s", got)
	}
}

func TestAnEndSeenLateOnAFrozenPageStillHasToSettle(t *testing.T) {
	r := newRig(t, setup{config: quickConfig + "settle = \"2s\"\n"})
	const whole = twoHalves + " And a last word."
	caughtUp := make(chan struct{})
	r.answer(replica.Reply{Text: twoHalves, Pause: pause, Withdrawal: whole, WithdrawOn: caughtUp, Quirks: replica.Quirks{Freezes: true}})
	replies := r.untilWriting(r.post(r.room("claude"), "A question"))
	eventually(t, "the page has drawn the end", func() bool { return !r.last("claude").FinishedAt.IsZero() })
	close(caughtUp)
	r.wantWhole(t, r.untilEnded(replies), "page")
}

func TestAReplyIsWatchedWhileItsStopButtonStays(t *testing.T) {
	r := newRig(t, setup{config: strings.Replace(quickConfig, `afterwatch = "3s"`, `afterwatch = "1ms"`, 1)})
	room := r.room("deepseek")
	r.ask(room, "Give this conversation its address")
	change := make(chan struct{})
	r.answer(replica.Reply{Text: twoHalves, Withdrawal: "Something else.", WithdrawOn: change, Quirks: replica.Quirks{StuckStop: true}})
	replies := r.ask(room, "Tell me")
	time.Sleep(pause / 2)
	close(change)
	r.until(replies, "is amended", func(m orchestrator.Message) bool { return m.Text == "Something else." })
}

func TestStopStopsTheSiteAndKeepsTheTextSoFar(t *testing.T) {
	layoutsAndTransports(t, setup{}, func(t *testing.T, s setup) {
		r := newRig(t, s)
		r.answer(replica.Reply{Text: twoHalves, Hold: make(chan struct{})})
		room := r.room(allSites...)
		replies := r.untilWriting(r.post(room, "Go on"))
		for _, reply := range replies {
			r.act(reply, "stop")
			eventually(t, reply.Site+" has stopped writing", func() bool { return r.last(reply.Site).Stopped })
		}
		r.sites.SetScript(numbered)
		r.wantWhole(t, r.ask(room, "Next"), "page")
		for _, reply := range r.untilEnded(replies) {
			if reply.Status != orchestrator.Stopped || reply.Text == "" || !strings.HasPrefix(twoHalves, reply.Text) {
				t.Errorf("%s is %s with %q", reply.Member, reply.Status, reply.Text)
			}
		}
	})
}

func TestResyncScrollsBackToAnUnmountedTurn(t *testing.T) {
	r := newRig(t, setup{})
	room := r.room(allSites...)
	first := r.ask(room, "The first")
	for range 4 {
		r.ask(room, "Another")
	}
	for _, reply := range first {
		if again := r.act(reply, "resync"); again.Text != reply.Text || again.Notice != "Read again from the page." {
			t.Errorf("%s re-read as %q (%s), want %q", reply.Member, again.Text, again.Notice, reply.Text)
		}
	}
	r.wantWhole(t, r.ask(room, "And one more"), "page")
	r.wantPrompts(t, 6, allSites...)
}
