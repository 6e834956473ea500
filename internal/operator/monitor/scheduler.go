package monitor

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/parley-chat/parley/internal/textfile"
	"github.com/parley-chat/parley/orchestrator"
)

const (
	maxMonitors  = 100
	checkTimeout = 90 * time.Second
	// longestSleep bounds how late a check is after the machine has slept, which timers do not count.
	longestSleep = time.Minute
)

// Options give a Scheduler its file, its browser and its rooms.
type Options struct {
	File string
	Read func(context.Context, Spec) (Reading, error)
	Post func(ctx context.Context, roomID, text string) error
}

// Scheduler keeps the monitors, and checks them one at a time.
type Scheduler struct {
	options Options
	wake    chan struct{}
	// checking keeps two checks from both reporting one change.
	checking sync.Mutex

	mu       sync.Mutex
	monitors []Monitor
	// damage keeps a file that could not be read from being overwritten.
	damage error
}

// Open loads the stored monitors. It checks none until Run.
func Open(options Options) *Scheduler {
	s := &Scheduler{options: options, wake: make(chan struct{}, 1)}
	text, err := textfile.Load(options.File)
	if err == nil {
		err = json.Unmarshal([]byte(text), &s.monitors)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.monitors, s.damage = nil, orchestrator.Problemf(orchestrator.StoreFailed, "%s cannot be read: %v. Mend or remove it, and restart Parley.", options.File, err)
	}
	return s
}

// List returns a room's monitors or, with no room, all of them.
func (s *Scheduler) List(roomID string) ([]Monitor, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(append([]Monitor{}, s.monitors...), func(m Monitor) bool { return roomID != "" && m.RoomID != roomID }), s.damage
}

// Add stores a monitor whose Spec is Checked. Its first check is due at once.
func (s *Scheduler) Add(roomID string, spec Spec) (Monitor, error) {
	added := Monitor{ID: "w_" + strings.ToLower(rand.Text()[:16]), RoomID: roomID, Spec: spec}
	return added, s.change(func(all []Monitor) ([]Monitor, error) {
		if len(all) >= maxMonitors {
			return nil, orchestrator.Problemf(orchestrator.Conflict, "There can be at most %d monitors. Remove one first.", maxMonitors)
		}
		return append(all, added), nil
	})
}

// Remove deletes the monitor with an ID, or all those of the room with that ID.
func (s *Scheduler) Remove(id string) error {
	return s.change(func(all []Monitor) ([]Monitor, error) {
		left := slices.DeleteFunc(all, func(m Monitor) bool { return m.ID == id || m.RoomID == id })
		if len(left) == len(all) {
			return nil, notFound(id)
		}
		return left, nil
	})
}

func notFound(id string) error {
	return orchestrator.Problemf(orchestrator.NotFound, "There is no monitor with the id %.40q.", id)
}

func (s *Scheduler) change(edit func([]Monitor) ([]Monitor, error)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.damage != nil {
		return s.damage
	}
	next, err := edit(slices.Clone(s.monitors))
	if err != nil {
		return err
	}
	encoded, err := json.MarshalIndent(next, "", "  ")
	if err == nil {
		err = textfile.Replace(s.options.File, encoded)
	}
	if err != nil {
		return orchestrator.Problemf(orchestrator.StoreFailed, "The monitors cannot be saved: %v.", err)
	}
	s.monitors = next
	select {
	case s.wake <- struct{}{}:
	default:
	}
	return nil
}

// Run checks each monitor when it is due, until ctx ends. Checks missed while Parley was not running become one.
func (s *Scheduler) Run(ctx context.Context) {
	for ctx.Err() == nil {
		sleep := longestSleep
		if all, _ := s.List(""); len(all) > 0 {
			next := slices.MinFunc(all, func(a, b Monitor) int { return a.due().Compare(b.due()) })
			if wait := time.Until(next.due()); wait > 0 {
				sleep = min(sleep, wait)
			} else if _, err := s.Check(ctx, next.ID); err == nil {
				continue
			}
		}
		select {
		case <-ctx.Done():
		case <-s.wake:
		case <-time.After(sleep):
		}
	}
}

// Check reads a monitor's page now, and posts what there is to say.
func (s *Scheduler) Check(ctx context.Context, id string) (Monitor, error) {
	s.checking.Lock()
	defer s.checking.Unlock()
	m, err := s.find(id)
	if err != nil {
		return m, err
	}
	limited, cancel := context.WithTimeoutCause(ctx, checkTimeout, fmt.Errorf("the page took more than %v", checkTimeout))
	defer cancel()
	reading, failure := s.options.Read(limited, m.Spec)
	if _, err := s.find(id); err != nil || ctx.Err() != nil {
		return m, errors.Join(err, ctx.Err())
	}
	m, alert := m.after(time.Now().UTC().Truncate(time.Millisecond), reading, failure)
	// Posting comes first: after a crash between the two, twice is better than never.
	if alert != "" {
		if err := s.options.Post(ctx, m.RoomID, alert); err != nil {
			return m, err
		}
	}
	return m, s.change(func(all []Monitor) ([]Monitor, error) {
		if i := slices.IndexFunc(all, func(other Monitor) bool { return other.ID == id }); i >= 0 {
			all[i] = m
		}
		return all, nil
	})
}

func (s *Scheduler) find(id string) (Monitor, error) {
	all, _ := s.List("")
	if i := slices.IndexFunc(all, func(m Monitor) bool { return m.ID == id }); i >= 0 {
		return all[i], nil
	}
	return Monitor{}, notFound(id)
}
