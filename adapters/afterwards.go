package adapters

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/parley-chat/parley/orchestrator"
)

const (
	// addressPatience is how long a site may take to give a new conversation its real address.
	addressPatience = 30 * time.Second
	stopPatience    = 3 * time.Second
)

// watchAfterwards keeps the seat for a while, to catch a reply that the site
// changes and an address that it gives late. It reports false if it could not
// start; otherwise it gives the seat back itself.
func (x *exchange) watchAfterwards(complete bool) bool {
	if tab := x.tab(); tab == nil || !tab.Alive() {
		return false
	}
	addressKnown := x.tabs.awaitURL()
	started := x.tabs.background(func(ctx context.Context) {
		defer x.tabs.give(x.seat)
		defer addressKnown()
		for ended, hurried := time.Now(), false; ; {
			v, err := x.look(ctx)
			if err != nil {
				return
			}
			if complete && v.Turn != nil && x.draft.text != "" && (x.draft.text != x.final || x.trouble(v) != nil) {
				if complete = x.amend(ctx); ctx.Err() != nil {
					return
				}
				ended = time.Now()
			}
			limit := x.waits.Afterwatch
			addressDue := x.seat.url == "" && x.profile.givesAddresses()
			if !addressDue || !complete {
				addressKnown()
			}
			if addressDue {
				limit = max(limit, addressPatience)
			}
			if complete && v.Stop {
				limit = max(limit, x.completion.Timeout) // It was taken to have stuck, but more may yet come.
			}
			if hurried || time.Since(ended) >= limit {
				return
			}
			select {
			case <-x.seat.wanted:
				hurried = true
			case <-x.tab().Changed():
				_ = sleep(ctx, leastLookGap) // The next look reports a shutdown.
			case <-time.After(limit - time.Since(ended)):
			case <-x.tab().Gone():
				return
			case <-ctx.Done():
				return
			}
		}
	})
	if !started {
		addressKnown()
	}
	return started
}

// amend follows a reply that has changed since it ended, and reports whether it is still complete.
func (x *exchange) amend(ctx context.Context) bool {
	ended := x.final
	result, err := x.follow(ctx, false)
	if len(x.final) > len(ended) && strings.HasPrefix(x.final, ended) {
		x.memory.drop("finished") // It showed while the site was still writing.
	}
	problem, known := errors.AsType[*orchestrator.Problem](err)
	if result.Text != "" && (err == nil || known) {
		event := orchestrator.Event{Kind: orchestrator.EventAmended, Text: result.Text, Problem: problem}
		if err == nil {
			x.addExtras(ctx, &result)
			event.Text, event.Result = result.Text, &result
		}
		_ = x.emit(event) // Refused if the reply has been retried.
	}
	return err == nil
}

// stopWriting presses the site's stop button, or takes back text that was never sent.
func (x *exchange) stopWriting(ctx context.Context) {
	if tab := x.tab(); tab == nil || !tab.Alive() {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 2*stopPatience)
	defer cancel()
	if !x.sent {
		_ = x.tab().Call(ctx, nil, "clearComposer") // Best effort: the next send clears it too.
		return
	}
	x.seat.sign.brokeOff()
	pressed, pressedAt := false, time.Duration(0)
	_, err := x.await(ctx, stopPatience, func(v view, waited time.Duration) (done bool, err error) {
		switch {
		case v.Turn != nil && (!v.Turn.Last || ((v.Turn.Finished || v.Turn.Toolbar) && !v.Stop)):
			return true, nil
		case pressed && (!v.Stop || waited-pressedAt < stopPatience/3):
			return !v.Stop, nil
		default:
			pressedAt = waited
			pressed, err = x.clickAt(ctx, "partPoint", "stop")
		}
		return false, err
	})
	x.seat.stale = err != nil
}
