package adapters

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/parley-chat/parley/internal/browser"
)

// seat is one conversation's place in the browser.
type seat struct {
	conversation string
	// turn is held by whoever is using the seat, and guards the plain fields.
	turn chan struct{}
	// wanted asks the holder to finish, if it is only watching.
	wanted chan struct{}
	tab    atomic.Pointer[browser.Tab]

	// url reopens the conversation. A tab that holds one without it stays open.
	url  string
	used bool
	// stale asks for a reload before the next send, because a failure can leave
	// an old notice or a dead send button behind.
	stale bool
	sign  signExcuse
	// generic says that the profile's composer has already been waited for in vain.
	generic bool
	// copyFailed says that the Copy button gave nothing, so is not worth waiting for.
	copyFailed bool
	// holdsFiles says that the page was given files that have not been sent.
	holdsFiles bool
	// model is what the last prompt was sent to.
	model string
	// inFlight says that a shutdown left a reply under way in the tab.
	inFlight bool

	// Guarded by the pool's mutex.
	idleSince time.Time
	users     int
	released  bool
}

// tabPool keeps the number of open tabs down.
type tabPool struct {
	limit int
	idle  time.Duration
	// ctx ends the watching of finished replies.
	ctx    context.Context
	cancel context.CancelFunc
	work   sync.WaitGroup

	mu    sync.Mutex
	seats map[string]*seat
	timer *time.Timer
	// awaitingURL holds a channel for each finished reply whose address is
	// still awaited, closed when the wait ends.
	awaitingURL map[chan struct{}]bool
}

func newTabPool(limit int, idle time.Duration) *tabPool {
	p := &tabPool{limit: limit, idle: idle, seats: map[string]*seat{}, awaitingURL: map[chan struct{}]bool{}}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	return p
}

func (p *tabPool) take(ctx context.Context, conversation string) (*seat, error) {
	p.mu.Lock()
	s := p.seats[conversation]
	if s == nil {
		s = &seat{conversation: conversation, turn: make(chan struct{}, 1), wanted: make(chan struct{}, 1)}
		p.seats[conversation] = s
	}
	s.users++
	p.mu.Unlock()

	select {
	case s.wanted <- struct{}{}:
	default:
	}
	select {
	case s.turn <- struct{}{}:
		select {
		case <-s.wanted:
		default:
		}
		return s, nil
	case <-ctx.Done():
		p.done(s)
		return nil, context.Cause(ctx)
	}
}

func (p *tabPool) give(s *seat) {
	<-s.turn
	p.done(s)
}

func (p *tabPool) done(s *seat) {
	p.mu.Lock()
	s.users, s.idleSince = s.users-1, time.Now()
	p.mu.Unlock()
	p.sweep()
}

// liveTab returns a conversation's tab without waiting for its turn.
func (p *tabPool) liveTab(conversation string) *browser.Tab {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s := p.seats[conversation]; s != nil {
		if tab := s.tab.Load(); tab != nil && tab.Alive() {
			s.idleSince = time.Now()
			return tab
		}
	}
	return nil
}

func (p *tabPool) release(conversation string) {
	p.mu.Lock()
	if s := p.seats[conversation]; s != nil {
		s.released = true
	}
	p.mu.Unlock()
	p.sweep()
}

// sweep closes the tabs that are released, idle too long or over the limit,
// the longest unused first.
func (p *tabPool) sweep() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ctx.Err() != nil {
		return
	}
	if p.timer != nil {
		p.timer.Stop()
	}
	seats := slices.SortedFunc(maps.Values(p.seats), func(a, b *seat) int { return a.idleSince.Compare(b.idleSince) })
	armed := false
	for _, s := range seats {
		if s.users > 0 {
			continue
		}
		tab, left := s.tab.Load(), p.idle-time.Since(s.idleSince)
		gone := tab == nil || !tab.Alive()
		switch {
		case gone || s.released || (s.closable() && (left <= 0 || len(p.seats) > p.limit)):
			delete(p.seats, s.conversation)
			if tab != nil {
				p.work.Go(tab.Close)
			}
		case s.closable() && !armed:
			p.timer, armed = time.AfterFunc(left, p.sweep), true
		}
	}
}

func (s *seat) closable() bool { return !s.inFlight && (s.url != "" || !s.used) }

// awaitURL registers a wait for drain, and returns the function that ends it.
func (p *tabPool) awaitURL() (done func()) {
	ended := make(chan struct{})
	p.mu.Lock()
	defer p.mu.Unlock()
	p.awaitingURL[ended] = true
	return sync.OnceFunc(func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.awaitingURL, ended)
		close(ended)
	})
}

func (p *tabPool) drain(ctx context.Context) {
	p.mu.Lock()
	waits := slices.Collect(maps.Keys(p.awaitingURL))
	p.mu.Unlock()
	for _, ended := range waits {
		select {
		case <-ended:
		case <-ctx.Done():
		}
	}
}

// background runs work unless the pool is closed, and reports whether it will.
func (p *tabPool) background(work func(context.Context)) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ctx.Err() != nil {
		return false
	}
	p.work.Go(func() { work(p.ctx) })
	return true
}

func (p *tabPool) close() {
	p.mu.Lock()
	p.cancel()
	if p.timer != nil {
		p.timer.Stop()
	}
	p.mu.Unlock()
	p.work.Wait()

	p.mu.Lock()
	defer p.mu.Unlock()
	var closing sync.WaitGroup
	for _, s := range p.seats {
		switch tab := s.tab.Load(); {
		case tab == nil:
		case s.users == 0 && (s.closable() || s.released):
			closing.Go(tab.Close)
		default:
			closing.Go(tab.Detach)
		}
	}
	closing.Wait()
}
