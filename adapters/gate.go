package adapters

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/parley-chat/parley/orchestrator"
)

// gate lets one generation at a time through to a site, with a gap between sends.
type gate struct {
	slot chan struct{}
	gap  time.Duration

	mu        sync.Mutex
	lastSend  time.Time
	blocker   error
	blockedAt time.Time
}

func newGate(gap time.Duration) *gate { return &gate{slot: make(chan struct{}, 1), gap: gap} }

// enter waits for the site. What was already queued when the site turned out to
// be blocked fails the same way, unsent; anything later looks for itself.
func (g *gate) enter(ctx context.Context, queuedAt time.Time) error {
	select {
	case g.slot <- struct{}{}:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if !queuedAt.IsZero() && queuedAt.Before(g.blockedAt) {
		<-g.slot
		return g.blocker
	}
	return nil
}

func (g *gate) leave(outcome error) {
	blocking := []orchestrator.Code{orchestrator.SignedOut, orchestrator.HumanCheck, orchestrator.UsageLimit}
	if slices.Contains(blocking, codeOf(outcome)) {
		g.mu.Lock()
		g.blocker, g.blockedAt = outcome, time.Now()
		g.mu.Unlock()
	}
	<-g.slot
}

// pace waits out the gap since the last send.
func (g *gate) pace(ctx context.Context) error {
	g.mu.Lock()
	next := g.lastSend.Add(g.gap)
	g.mu.Unlock()
	return sleep(ctx, time.Until(next))
}

func (g *gate) sent() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.lastSend = time.Now()
}

func codeOf(err error) orchestrator.Code {
	if problem, ok := errors.AsType[*orchestrator.Problem](err); ok {
		return problem.Code
	}
	return ""
}

func sleep(ctx context.Context, d time.Duration) error {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}
