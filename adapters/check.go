package adapters

import (
	"context"
	"time"

	"github.com/parley-chat/parley/internal/browser"
)

// spareLifetime is how long a checked tab is fresh enough to send from.
const spareLifetime = 5 * time.Minute

func (s *site) spareSeat() string { return "checked " + s.profile.Name }

// Check opens a new chat and sends nothing. The tab is kept for the next new
// conversation, so that checking costs no extra page load.
func (s *site) Check(ctx context.Context) error {
	seat, err := s.tabs.take(ctx, s.spareSeat())
	if err != nil {
		return err
	}
	defer s.tabs.give(seat)
	err = s.exchangeIn(seat).openNewChat(ctx)
	seat.stale = err != nil
	return s.explain(ctx, err)
}

// takeSpare hands over an idle seat's tab, and says whether it must be loaded again.
func (p *tabPool) takeSpare(name string) (tab *browser.Tab, stale bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.seats[name]
	if s == nil || s.users > 0 {
		return nil, false
	}
	delete(p.seats, name)
	return s.tab.Load(), s.stale || time.Since(s.idleSince) > spareLifetime
}
