package adapters

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/parley-chat/parley/internal/browser"
	"github.com/parley-chat/parley/orchestrator"
)

const (
	// wallPatience lets a sign-in button that flashes by, or a check that passes
	// by itself, go away.
	wallPatience = 2 * time.Second
	// maxScrollSteps bounds the search for a turn in a long virtual list.
	maxScrollSteps = 200
	scrollSettle   = 120 * time.Millisecond
)

func (x *exchange) navigate(ctx context.Context, url string) error {
	x.seat.stale, x.draft.blocks = false, nil
	return x.tab().Navigate(ctx, url)
}

// open leaves the seat's tab on the right conversation, with a composer ready.
func (x *exchange) open(ctx context.Context, request orchestrator.Request) error {
	if !request.Continues {
		return x.openNewChat(ctx)
	}
	url := cmp.Or(request.Bookmark.URL, x.seat.url)
	x.anchor = anchor{Tag: request.Bookmark.Tag}
	blank, err := x.ensureTab(ctx, request.Bookmark.Tab)
	if err != nil {
		return err
	}
	x.seat.url, x.seat.used = url, true
	if !blank {
		v, err := x.look(ctx)
		if err != nil {
			return err
		}
		if url == "" && v.Turn != nil && v.Stop && x.profile.givesAddresses() {
			// A stuck stop button goes only with a reload, which takes an address.
			if v, err = x.await(ctx, addressPatience, func(v view, _ time.Duration) (bool, error) { return x.seat.url != "" || !v.Stop, nil }); err != nil && !errors.Is(err, errWaitOver) {
				return err
			}
		}
		url = cmp.Or(url, x.seat.url)
		switch {
		case url == "" && v.Turn != nil:
			// With no address to come back by, this page is all there is.
			return x.awaitComposer(ctx)
		case url != "" && x.profile.reopenable(v.URL) == url && !x.seat.stale && x.blocker(v) == nil:
			if !v.Stop && v.Composer != nil && v.Composer.Known {
				x.seat.generic = false
				return nil
			}
			if x.awaitIdle(ctx) == nil {
				return x.awaitComposer(ctx)
			}
		}
	}
	if url == "" {
		return orchestrator.ErrConversationLost
	}
	return x.reopen(ctx, url)
}

func (x *exchange) openNewChat(ctx context.Context) error {
	loaded := false
	if x.tab() == nil {
		if spare, stale := x.tabs.takeSpare(x.spareSeat()); spare != nil {
			x.seat.tab.Store(spare)
			v, err := x.look(ctx)
			loaded = !stale && err == nil && v.URL == x.profile.NewChat && v.Prompts == 0
		}
	}
	x.seat.url, x.seat.used = "", false
	if !loaded {
		if _, err := x.ensureTab(ctx, ""); err != nil {
			return err
		}
		if err := x.navigate(ctx, x.profile.NewChat); err != nil {
			return err
		}
	}
	if err := x.awaitComposer(ctx); err != nil {
		return err
	}
	if first := x.profile.SelectFirst; first.Selector != "" {
		if clicked, err := x.clickAt(ctx, "labelledPoint", first.Selector, first.Label); err != nil || !clicked {
			return err
		}
		return x.awaitComposer(ctx)
	}
	return nil
}

// reopen loads a conversation and makes sure that it still exists. A prompt
// that holds only what is new would make no sense in an empty one.
func (x *exchange) reopen(ctx context.Context, url string) error {
	if err := x.navigate(ctx, url); err != nil {
		return err
	}
	if err := x.awaitComposer(ctx); err != nil {
		return err
	}
	_, err := x.await(ctx, x.waits.Confirm, func(v view, _ time.Duration) (bool, error) {
		if x.profile.reopenable(v.URL) != url {
			return false, cmp.Or(x.profile.wall(v), orchestrator.ErrConversationLost)
		}
		return v.Prompts > 0 || v.Turn != nil, nil
	})
	if errors.Is(err, errWaitOver) {
		return orchestrator.ErrConversationLost
	}
	if err == nil {
		if err = x.awaitIdle(ctx); errors.Is(err, errWaitOver) {
			return orchestrator.Problemf(orchestrator.SiteBusy, "%s is still writing an earlier reply in this conversation. Stop it in its tab, then retry.", x.profile.Title)
		}
	}
	return err
}

// awaitIdle waits for the site to finish whatever it is writing. On some
// sites the send button would stop it instead.
func (x *exchange) awaitIdle(ctx context.Context) error {
	_, err := x.await(ctx, x.completion.Timeout, func(v view, _ time.Duration) (bool, error) {
		if t := v.Turn; v.Stop && t != nil && t.Last && (t.Finished || t.Toolbar) && !t.Busy {
			return false, errWaitOver
		}
		return !v.Stop || v.StopGuessed, nil
	})
	return err
}

// blocker returns what would make a send pointless, if anything.
func (x *exchange) blocker(v view) error {
	if err := x.profile.wall(v); err != nil {
		return err
	}
	for _, words := range v.Notices {
		switch means := x.profile.meaning(words); orchestrator.Code(means) {
		case orchestrator.UsageLimit, orchestrator.SignedOut, orchestrator.HumanCheck, meansFull:
			return x.profile.problem(means, words)
		default:
		}
	}
	return nil
}

// awaitComposer waits for the real composer. Sites show a decoy for the first
// seconds, so any other box is used only after that time has passed.
func (x *exchange) awaitComposer(ctx context.Context) error {
	blockedSince, decoyWait := time.Duration(-1), x.waits.Decoy
	if len(x.profile.parts["composer"]) == 0 {
		decoyWait = min(decoyWait, wallPatience) // There is no other box to wait for, only the page's own start.
	}
	v, err := x.await(ctx, x.waits.Composer, func(v view, waited time.Duration) (bool, error) {
		if err := x.blocker(v); err != nil {
			if blockedSince < 0 {
				blockedSince = waited
			}
			if waited-blockedSince >= wallPatience {
				return false, err
			}
			return false, nil
		}
		blockedSince = -1
		return v.Composer != nil && (v.Composer.Known || v.Composer.Learnt || x.seat.generic || waited >= decoyWait), nil
	})
	if errors.Is(err, errWaitOver) {
		return cmp.Or(x.blocker(v), x.profile.changed(fmt.Sprintf("found no message box there within %v, or several", x.waits.Composer)))
	}
	if err == nil {
		x.seat.generic = !v.Composer.Known
	}
	return err
}

// findAgain brings a prompt that was sent earlier back onto the page: in the
// tab that it was sent from if that survives, and otherwise at its address.
func (x *exchange) findAgain(ctx context.Context) error {
	blank, err := x.ensureTab(ctx, x.bookmark.Tab)
	if err != nil {
		return err
	}
	x.seat.url, x.seat.used = cmp.Or(x.bookmark.URL, x.seat.url), true
	if !blank {
		// The send may have been the last thing that a killed process did.
		if found, err := x.seek(ctx, x.waits.Confirm/5); found || (err != nil && !errors.Is(err, browser.ErrTabGone)) {
			return err
		}
	}
	if x.seat.url != "" {
		if err := x.navigate(ctx, x.seat.url); err != nil {
			return err
		}
		if found, err := x.seek(ctx, x.waits.Confirm); found || err != nil {
			return err
		}
	}
	x.sent, x.seat.used = false, x.seat.url != ""
	return x.unconfirmed()
}

func (x *exchange) unconfirmed() error {
	return orchestrator.Problemf(orchestrator.SendUnconfirmed,
		"Parley cannot find this prompt on %s, and cannot tell whether it arrived. Look on the site, then read the page again, retry or paste the answer.", x.profile.Title)
}

// seek waits for the transcript, and scrolls through it until our turn is mounted.
func (x *exchange) seek(ctx context.Context, patience time.Duration) (bool, error) {
	v, err := x.await(ctx, patience, func(v view, waited time.Duration) (bool, error) {
		if waited >= wallPatience {
			if wall := x.profile.wall(v); wall != nil && v.Turn == nil {
				return false, wall
			}
		}
		return v.Turn != nil || (v.Prompts > 0 && waited >= time.Second), nil
	})
	if err != nil && !errors.Is(err, errWaitOver) {
		return false, err
	}
	for direction, step, still := "end", 0, 0; v.Turn == nil && step < maxScrollSteps && still < 4; direction, step = "up", step+1 {
		var moved bool
		if err := x.tab().Call(ctx, &moved, "scrollTranscript", direction); err != nil {
			return false, err
		}
		// At the top, older turns may still be loading.
		if still++; moved {
			still = 0
		}
		if err := sleep(ctx, scrollSettle*time.Duration(1+still)); err != nil {
			return false, err
		}
		if v, err = x.look(ctx); err != nil {
			return false, err
		}
	}
	return v.Turn != nil, nil
}
