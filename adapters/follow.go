package adapters

import (
	"cmp"
	"context"
	"errors"
	"time"

	"go.uber.org/zap"

	"github.com/parley-chat/parley/completion"
	"github.com/parley-chat/parley/internal/browser"
	"github.com/parley-chat/parley/orchestrator"
)

const (
	// missingPatience is how long a turn may be off the page, as it is while
	// a container is replaced, before it is searched for.
	missingPatience = 1500 * time.Millisecond
	maxRecoveries   = 2
)

// follow watches the reply until the detector says that it has ended.
func (x *exchange) follow(ctx context.Context, reportDrafts bool) (orchestrator.Result, error) {
	detector := completion.New(x.completion, x.anchor.Tag, time.Now())
	var reported orchestrator.Event
	var previous completion.Observation
	seenAt, changedAt, recoveries := time.Now(), time.Now(), 0
	for {
		v, err := x.look(ctx)
		if err == nil && v.Turn != nil {
			seenAt = x.lookedAt
		}
		if err == nil && v.Turn == nil && !v.Stop && v.Composer != nil && v.Composer.HoldsTag && x.trouble(v) == nil {
			// The site has taken the prompt off the page, and put it back in the box.
			return orchestrator.Result{Text: withoutTag(x.draft.text, x.anchor.Tag)}, cmp.Or(x.hint(v), x.profile.problem("", ""))
		}
		if err != nil || (v.Turn == nil && time.Since(seenAt) > missingPatience && x.trouble(v) == nil) {
			if err = x.recoverTurn(ctx, v, err, &recoveries); err != nil {
				return orchestrator.Result{Text: withoutTag(x.draft.text, x.anchor.Tag)}, err
			}
			seenAt = time.Now()
			if v, err = x.look(ctx); err != nil {
				continue
			}
		}

		observation := x.observation(v)
		if event := x.draftEvent(v, observation); v.Turn != nil && event != reported {
			reported, changedAt = event, time.Now()
			if reportDrafts {
				_ = x.emit(event) // A stop arrives through the context.
			}
		}
		// A busy page answers late, and what is new in its answer may be only that old.
		observedAt := x.lookedAt
		if observation != previous {
			previous, observedAt = observation, x.lookedAt.Add(x.lookCost)
		}
		verdict := detector.Observe(observedAt, observation)
		if verdict.State == completion.Overdue {
			if v, err = x.lookAfresh(ctx); err != nil {
				return orchestrator.Result{Text: withoutTag(x.draft.text, x.anchor.Tag)}, err
			}
			if verdict = detector.Compensate(x.observation(v)); verdict.State != completion.Failed {
				x.log.Warn("reply-timeout-compensated", zap.String("state", string(verdict.State)))
			}
		}
		if verdict.State != completion.Waiting {
			return x.conclude(ctx, v, verdict)
		}

		x.nudge(ctx, v, observation, time.Since(changedAt))
		if v.Turn == nil {
			verdict.Next = time.Now().Add(min(time.Until(verdict.Next), recheckInterval))
		}
		if err := x.pause(ctx, verdict.Next); err != nil {
			return orchestrator.Result{}, err
		}
	}
}

// recoverTurn gets our turn back on the page: by scrolling if the tab is still
// on its conversation, and otherwise from the conversation's address.
func (x *exchange) recoverTurn(ctx context.Context, v view, lookError error, recoveries *int) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if lookError == nil && (x.seat.url == "" || x.profile.reopenable(v.URL) == x.seat.url) {
		if _, lookError = x.seek(ctx, 0); lookError == nil {
			return nil
		}
	}
	*recoveries++
	if x.seat.url == "" || *recoveries > maxRecoveries {
		return cmp.Or(lookError, errors.New("its tab keeps leaving the conversation"))
	}
	x.log.Warn("tab-recovering")
	if lookError != nil {
		x.tab().Close()
	}
	err := x.findAgain(ctx)
	if codeOf(err) == orchestrator.SendUnconfirmed {
		return browser.ErrTabGone
	}
	return err
}

// lookAfresh is timeout compensation: it trusts nothing read so far.
func (x *exchange) lookAfresh(ctx context.Context) (view, error) {
	x.draft.blocks = nil
	if _, err := x.seek(ctx, 0); err != nil {
		return view{}, err
	}
	return x.look(ctx)
}

// nudge does what a person would for a reply that has gone quiet: scroll to
// where it should be, close a panel that blocks it, and point at it to bring out its toolbar.
func (x *exchange) nudge(ctx context.Context, v view, o completion.Observation, quiet time.Duration) {
	switch t := v.Turn; {
	case t == nil:
	case t.Blocked && !v.Stop && !t.Busy:
		_, _ = x.clickAt(ctx, "partPoint", "unblock") // The next look shows whether it worked.
	case quiet >= time.Second && !t.Finished && (t.Last || len(t.Blocks) == 0):
		_ = x.tab().Call(ctx, nil, "scrollTranscript", "down")
		var point *browser.Point
		atRest := o.SignKnown && !o.Stop && !o.Busy && !o.Thinking && !o.Delivering
		if atRest && x.tab().Call(ctx, &point, "restingPoint", x.anchor) == nil && point != nil {
			_ = x.tab().Hover(ctx, *point)
		}
	}
}

// conclude reads the reply and says why it is not complete, if it is not.
func (x *exchange) conclude(ctx context.Context, v view, verdict completion.Verdict) (orchestrator.Result, error) {
	x.final = x.draft.text
	result := orchestrator.Result{CompletedBy: string(verdict.By), Text: x.draft.text}
	if v.Turn != nil && verdict.State != completion.Failed {
		result.Text = x.read(ctx, verdict.State == completion.Complete)
	}
	result.Text = withoutTag(result.Text, x.anchor.Tag)
	title := x.profile.Title
	if verdict.State == completion.Complete {
		if v.Turn.Finished {
			x.signSeen.Store(true)
		}
		if result.Text == "" {
			return result, orchestrator.Problemf(orchestrator.Interrupted, "%s replied with nothing but Parley's own tag. Retry.", title)
		}
		result.Notice = x.learn(ctx)
		return result, nil
	}
	if t := v.Turn; t.blind() && x.trouble(v) == nil {
		x.memory.drop(learnable...)
		if result.Text == "" {
			return result, cmp.Or(x.unreadable(t), x.profile.changed("found no reply after the prompt, which was sent"))
		}
	} else if verdict.By == completion.ByTimeout {
		x.memory.drop("finished")
	}
	if verdict.By != completion.ByTimeout {
		x.seat.sign.brokeOff()
		problem := orchestrator.Problemf(orchestrator.Interrupted, "%s finished without an answer that Parley can read. Open its tab to see it, or retry.", title)
		if result.Text != "" {
			problem = orchestrator.Problemf(orchestrator.Interrupted, "%s has stopped writing, and has not marked its reply as finished. Open its tab to see it, or retry.", title)
		}
		return result, cmp.Or(x.trouble(v), x.hint(v), error(problem))
	}
	problem := orchestrator.Problemf(orchestrator.Timeout, "%s made no progress for %v and never marked its reply as finished. Open its tab, then read the page again or retry.", title, x.completion.Timeout)
	x.seat.sign.timedOut(x.signSeen.Swap(false))
	if hint := x.hint(v); codeOf(hint) != "" && codeOf(hint) != orchestrator.Interrupted {
		return result, hint
	} else if hint != nil {
		problem.Message += " " + hint.Error()
	}
	return result, problem
}
