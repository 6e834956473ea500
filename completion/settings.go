package completion

import (
	"cmp"
	"time"
)

// Settings are the detector's waits. A zero field takes its default.
type Settings struct {
	// Settle is the stillness required after the turn's finished sign.
	Settle time.Duration
	// Debounce and FinalSettle together are the stillness required where no
	// finished sign is known. The page is read again between the two.
	Debounce    time.Duration
	FinalSettle time.Duration
	// ShortStillness replaces them for a reply of ShortLength characters or fewer.
	ShortStillness time.Duration
	ShortLength    int
	// Poll is the longest gap between two observations.
	Poll time.Duration
	// StuckStop is how long a stop button can hold back a finished turn.
	StuckStop time.Duration
	// Stall is how long an idle, unfinished turn may show unexplained words,
	// or a finished turn nothing at all, before it counts as broken off.
	Stall time.Duration
	// Timeout is the longest time without progress.
	Timeout time.Duration
	// Thinking replaces Timeout while the page says that it is thinking or
	// searching. The default is five times Timeout.
	Thinking time.Duration
	// Ceiling is the longest a reply may take, progress or not.
	Ceiling time.Duration
	// IgnoreFinishedSign leaves every reply to the timers, for a site whose sign
	// has come to show too early.
	IgnoreFinishedSign bool
}

// WithDefaults returns s with every zero field set to its default.
func (s Settings) WithDefaults() Settings {
	s.Settle = cmp.Or(s.Settle, 150*time.Millisecond)
	s.Debounce = cmp.Or(s.Debounce, 2500*time.Millisecond)
	s.FinalSettle = cmp.Or(s.FinalSettle, 1500*time.Millisecond)
	s.ShortStillness = cmp.Or(s.ShortStillness, 5*time.Second)
	s.ShortLength = cmp.Or(s.ShortLength, 50)
	s.Poll = cmp.Or(s.Poll, 2*time.Second)
	s.StuckStop = cmp.Or(s.StuckStop, 3*time.Second)
	s.Stall = cmp.Or(s.Stall, 6*time.Second)
	s.Timeout = cmp.Or(s.Timeout, 120*time.Second)
	s.Thinking = cmp.Or(s.Thinking, 5*s.Timeout)
	s.Ceiling = cmp.Or(s.Ceiling, 60*time.Minute)
	return s
}
