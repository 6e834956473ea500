package orchestrator_test

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"

	"go.uber.org/goleak"

	o "github.com/parley-chat/parley/orchestrator"
)

func TestMain(m *testing.M) {
	// A fixed seed keeps CI repeatable; -rapid.seed chooses another.
	if err := flag.Set("rapid.seed", "20261225"); err != nil {
		panic(err)
	}
	goleak.VerifyTestMain(m)
}

// memoryStore is a Store that can be made to fail.
type memoryStore struct {
	mu       sync.Mutex
	full     bool
	rooms    map[string]o.Room
	messages map[string]o.Message
	attempts map[string]o.Attempt
	notes    []o.Note
	consents map[string]bool
}

func (s *memoryStore) setFull(full bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.full = full
}

func (s *memoryStore) Save(_ context.Context, batch o.Batch) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.full {
		return errors.New("disk full")
	}
	for _, room := range batch.Rooms {
		s.rooms[room.ID] = room
	}
	for _, m := range batch.Messages {
		s.messages[m.ID] = m
	}
	for _, a := range batch.Attempts {
		s.attempts[fmt.Sprint(a.MessageID, a.Number)] = a
	}
	s.notes = append(s.notes, batch.Notes...)
	maps.Copy(s.consents, batch.Consents)
	return nil
}

func (s *memoryStore) Rooms(context.Context) ([]o.Room, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.rooms)), nil
}

func (s *memoryStore) Messages(_ context.Context, q o.Query) (found []o.Message, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, m := range s.messages {
		if cmp.Or(q.ID, m.ID) == m.ID && cmp.Or(q.RoomID, m.RoomID) == m.RoomID && (!q.Running || m.Status.Running()) &&
			(q.ChangedAfter == 0 || m.Clock() > q.ChangedAfter) {
			found = append(found, m)
		}
	}
	slices.SortFunc(found, func(a, b o.Message) int { return cmp.Compare(a.Seq, b.Seq) })
	return found, nil
}

func (s *memoryStore) Notes(context.Context, string) ([]o.Note, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.notes), nil
}

func (s *memoryStore) Attempts(_ context.Context, id string) (found []o.Attempt, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, key := range slices.Sorted(maps.Keys(s.attempts)) {
		if s.attempts[key].MessageID == id {
			found = append(found, s.attempts[key])
		}
	}
	return found, nil
}

func (*memoryStore) Flow(context.Context, string) ([]byte, error) { return nil, errors.ErrUnsupported }

func (s *memoryStore) Consents(context.Context) (map[string]bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.consents), nil
}

// heard is one prompt that a fake site received, and what it answered.
type heard struct {
	o.Request
	site, answer string
	emit         o.Emit
}

// fakeSite answers with words that no other reply has, unless the fixture says otherwise.
type fakeSite struct {
	name string
	f    *fixture
}

func (s fakeSite) Speak(ctx context.Context, request o.Request, emit o.Emit) (o.Result, error) {
	if err := emit(o.Event{Kind: o.EventSending, Text: "Typed.", Bookmark: o.Bookmark{Tag: "tag"}}); err != nil {
		return o.Result{}, err
	}
	s.f.mu.Lock()
	h := &heard{Request: request, site: s.name, emit: emit, answer: fmt.Sprintf("<%s says %d>", s.name, len(s.f.heard))}
	s.f.heard = append(s.f.heard, h)
	behave := s.f.behave[s.name]
	s.f.mu.Unlock()
	if behave != nil {
		return behave(ctx, h)
	}
	return o.Result{Text: h.answer, CompletedBy: "page"}, nil
}

func (s fakeSite) Reread(context.Context, o.Request, o.Emit) (o.Result, error) {
	return o.Result{Text: "<read again>", CompletedBy: "page"}, nil
}

type behaviour func(context.Context, *heard) (o.Result, error)

type fatal interface {
	Helper()
	Fatalf(string, ...any)
}

// fixture is a hub with one room, whose members a, b and c each have a site of the same name.
type fixture struct {
	t     fatal
	store *memoryStore
	hub   *o.Hub
	room  string

	mu       sync.Mutex
	heard    []*heard
	behave   map[string]behaviour
	released []string
}

var (
	ctx     = context.Background()
	members = []string{"a", "b", "c"}
)

func newFixture(t interface {
	fatal
	Cleanup(func())
}) *fixture {
	f := &fixture{t: t, behave: map[string]behaviour{}, store: &memoryStore{
		rooms: map[string]o.Room{}, messages: map[string]o.Message{}, attempts: map[string]o.Attempt{},
		consents: map[string]bool{"a": true, "b": true, "c": true},
	}}
	f.open()
	t.Cleanup(func() { f.hub.Close() })
	f.room = must(f.hub.CreateRoom(ctx, o.RoomSpec{Members: []o.MemberSpec{{Site: "a"}, {Site: "b"}, {Site: "c"}}})).ID
	return f
}

func (f *fixture) open() {
	var sites []o.Site
	for _, name := range []string{"a", "b", "c", "undecided"} {
		sites = append(sites, o.Site{Name: name, Title: name, Speaker: fakeSite{name, f}})
	}
	f.hub = must(o.Open(ctx, o.Options{Store: f.store, Sites: sites}))
	must(0, f.hub.Resume(ctx))
}

func (f *fixture) restart() {
	f.hub.Close()
	f.open()
}

// makeA changes how the member a answers.
func (f *fixture) makeA(b behaviour) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.behave["a"] = b
}

func (f *fixture) setMode(mode o.Mode) { must(f.hub.EditRoom(ctx, f.room, o.RoomEdit{Mode: &mode})) }

func (f *fixture) edit(name string, edit o.MemberEdit) {
	must(f.hub.EditMember(ctx, f.room, name, edit))
}

func (f *fixture) post(text string, to ...string) o.Round {
	return must(f.hub.Post(ctx, f.room, o.Post{Text: text, To: to}))
}

func (f *fixture) wait(replies ...o.Message) []o.Message { return must(f.hub.Wait(ctx, replies)) }

func (f *fixture) ask(text string, to ...string) []o.Message {
	return f.wait(f.post(text, to...).Replies...)
}

func (f *fixture) heardBy(site string) []*heard {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(f.heard), func(h *heard) bool { return h.site != site })
}

func (f *fixture) last(site string) *heard {
	all := f.heardBy(site)
	return all[len(all)-1]
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func codeOf(err error) o.Code {
	if problem, ok := errors.AsType[*o.Problem](err); ok {
		return problem.Code
	}
	return ""
}

func breakOff(_ context.Context, h *heard) (o.Result, error) {
	return o.Result{Text: h.answer}, o.Problemf(o.Interrupted, "broke off")
}

func refuse(context.Context, *heard) (o.Result, error) {
	return o.Result{}, o.Problemf(o.UsageLimit, "limit")
}

// hang writes a draft, and answers only when it is too late.
func hang(ctx context.Context, h *heard) (o.Result, error) {
	_ = h.emit(o.Event{Kind: o.EventDraft, Text: "<draft>"})
	<-ctx.Done()
	_ = h.emit(o.Event{Kind: o.EventDraft, Text: "<late draft>"})
	return o.Result{Text: "<late>", CompletedBy: "page"}, nil
}
