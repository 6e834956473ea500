package adapters

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/parley-chat/parley/completion"
	"github.com/parley-chat/parley/internal/browser"
	"github.com/parley-chat/parley/orchestrator"
)

// site is the driver, applied to one profile.
type site struct {
	profile    *profile
	browser    *browser.Browser
	tabs       *tabPool
	gate       *gate
	completion completion.Settings
	waits      Waits
	log        *zap.Logger
	memory     *memory
	// signSeen says that a reply has shown the finished sign since the last timeout.
	signSeen atomic.Bool
}

// exchange is one prompt and its reply, in one seat.
type exchange struct {
	*site
	seat *seat
	emit orchestrator.Emit

	// uploads have yet to be sent, and model is what the page showed at the last send.
	uploads []orchestrator.Upload
	choice  choice
	model   string

	hints    hints
	anchor   anchor
	bookmark orchestrator.Bookmark
	// sent says that the prompt under the current anchor may have reached the site.
	sent bool
	// abandoned says that the reply had ended before this exchange, which only reads it.
	abandoned bool
	// sawWriting says that the page has looked busy since then, so would again during a pause.
	sawWriting bool
	// oneLine says that the composer last seen holds no line ends.
	oneLine bool
	// learntFrom is the tag of the last reply that was learnt from.
	learntFrom string
	// staleNotices were on the page before the send, so are not about it.
	staleNotices []string
	// overhead counts what delivery has added to the conversation.
	overhead int
	draft    draft
	// final is the draft as it stood when the reply was judged to have ended.
	final string
	// lookCost is how long the last look took, which paces the next.
	lookCost time.Duration
	lookedAt time.Time
}

func (s *site) exchangeIn(seat *seat) *exchange {
	return &exchange{site: s, seat: seat, hints: s.memory.hints()}
}

// Speak delivers a prompt and returns its reply.
func (s *site) Speak(ctx context.Context, request orchestrator.Request, emit orchestrator.Emit) (orchestrator.Result, error) {
	return s.run(ctx, request, emit, func(x *exchange) (orchestrator.Result, error) {
		if err := emit(orchestrator.Event{Kind: orchestrator.EventStarted}); err != nil {
			return orchestrator.Result{}, err
		}
		x.uploads, x.choice = request.Uploads, choice{model: strings.TrimSpace(request.Model), thinking: request.Thinking}
		if err := s.takesAll(x.uploads); err != nil {
			return orchestrator.Result{}, err
		}
		if err := x.open(ctx, request); err != nil {
			return orchestrator.Result{}, err
		}
		if err := x.choose(ctx); err != nil {
			return orchestrator.Result{}, err
		}
		return x.deliver(ctx, request.Prompt)
	})
}

// Reread finds an earlier prompt, in its surviving tab or at its address, and
// returns the reply once it has ended.
func (s *site) Reread(ctx context.Context, request orchestrator.Request, emit orchestrator.Emit) (orchestrator.Result, error) {
	return s.run(ctx, request, emit, func(x *exchange) (orchestrator.Result, error) {
		x.anchor, x.bookmark, x.sent = anchor{Tag: request.Bookmark.Tag}, request.Bookmark, true
		x.abandoned = request.Ended
		x.learntFrom = x.anchor.Tag // Reading a reply again is no second opinion on it.
		if request.Bookmark.Unfinished {
			return orchestrator.Result{}, orchestrator.Problemf(orchestrator.Interrupted,
				"Only the first parts of this long message reached %s. Retry to send it again.", s.profile.Title)
		}
		if err := x.findAgain(ctx); err != nil {
			return orchestrator.Result{}, err
		}
		return x.follow(ctx, true)
	})
}

func (s *site) run(ctx context.Context, request orchestrator.Request, emit orchestrator.Emit, work func(*exchange) (orchestrator.Result, error)) (result orchestrator.Result, err error) {
	if err := s.gate.enter(ctx, request.QueuedAt); err != nil {
		return result, err
	}
	defer func() { s.gate.leave(err) }()
	seat, err := s.tabs.take(ctx, request.Conversation)
	if err != nil {
		return result, err
	}
	x := s.exchangeIn(seat)
	x.emit = emit
	result, err = work(x)
	result.Overhead = x.overhead
	if !x.sent {
		x.withdrawFiles(ctx)
	} else if result.Text != "" && ctx.Err() == nil {
		x.addExtras(ctx, &result)
	}

	stopped := errors.Is(err, orchestrator.ErrStopped) || errors.Is(context.Cause(ctx), orchestrator.ErrStopped)
	seat.inFlight = x.sent && ctx.Err() != nil && !stopped
	seat.stale = err != nil && !stopped
	if stopped {
		x.stopWriting(context.WithoutCancel(ctx))
	}
	if !x.sent || seat.inFlight || !x.watchAfterwards(err == nil) {
		s.tabs.give(seat)
	}
	return result, s.explain(ctx, err)
}

// Show brings a conversation's tab to the front, opening it again if need be.
func (s *site) Show(ctx context.Context, request orchestrator.Request) error {
	if tab := s.tabs.liveTab(request.Conversation); tab != nil && tab.Front(ctx) == nil {
		return nil
	}
	seat, err := s.tabs.take(ctx, request.Conversation)
	if err != nil {
		return err
	}
	defer s.tabs.give(seat)
	x := s.exchangeIn(seat)
	blank, err := x.ensureTab(ctx, request.Bookmark.Tab)
	if err == nil && blank {
		if seat.url = request.Bookmark.URL; seat.url != "" {
			err = x.navigate(ctx, seat.url)
		} else {
			err = x.navigate(ctx, s.profile.NewChat)
		}
	}
	if err == nil {
		err = x.tab().Front(ctx)
	}
	return s.explain(ctx, err)
}

// Release closes a conversation's tab once it is idle.
func (s *site) Release(conversation string) { s.tabs.release(conversation) }
