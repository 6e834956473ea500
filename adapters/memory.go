package adapters

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	"go.uber.org/zap"

	"github.com/parley-chat/parley/internal/textfile"
)

const learnedHeader = "# What Parley has learnt of this site's page. `parley site forget %s` undoes it.\n"

// learned is one site's local override, as it is stored.
type learned struct {
	Format int `toml:"format"`
	// SignProved says that a half-written reply has been seen without the finished sign.
	SignProved bool     `toml:"sign_proved"`
	Pointed    []string `toml:"pointed,omitempty"`
	// Parts are in use. Candidates fitted one exchange, and wait for the next to confirm them.
	Parts      map[string]string   `toml:"parts,omitempty"`
	Candidates map[string][]string `toml:"candidates,omitempty"`
}

// hints is what one exchange is told of the override.
type hints struct {
	Parts   map[string]string `json:"parts"`
	Pointed []string          `json:"pointed"`

	expectsSign, signProved bool
}

// memory keeps a site's override.
type memory struct {
	// path is empty if nothing is stored.
	path, site string
	log        *zap.Logger

	mu      sync.Mutex
	learned learned
	// sources says how the last whole reply's parts were found.
	sources map[string]string
}

func newMemory(dir, site string, log *zap.Logger) *memory {
	m := &memory{site: site, log: log}
	if dir != "" {
		m.path = filepath.Join(dir, "learned", site+".toml")
	}
	return m
}

func (m *memory) load() error {
	if _, err := os.Stat(m.path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	source, err := textfile.Load(m.path)
	if err != nil {
		return err
	}
	var stored learned
	if err := decodeStrictly(source, &stored); err != nil {
		return fmt.Errorf("%s, %w", m.path, err)
	}
	m.learned = stored
	return nil
}

func (l learned) clone() learned {
	clone := learned{Format: profileFormat, SignProved: l.SignProved, Pointed: slices.Clone(l.Pointed), Parts: map[string]string{}, Candidates: map[string][]string{}}
	maps.Copy(clone.Parts, l.Parts)
	maps.Copy(clone.Candidates, l.Candidates)
	return clone
}

func (l *learned) remove(part string) {
	delete(l.Parts, part)
	delete(l.Candidates, part)
	l.Pointed = slices.DeleteFunc(l.Pointed, func(pointed string) bool { return pointed == part })
	l.SignProved = l.SignProved && part != "finished"
}

func (m *memory) current() (learned, map[string]string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.learned.clone(), maps.Clone(m.sources)
}

func (m *memory) hints() hints {
	l, _ := m.current()
	// An unconfirmed answer only tells a reply from a label, so it is safe to use at once.
	if l.Parts["answer"] == "" && len(l.Candidates["answer"]) > 0 {
		l.Parts["answer"] = strings.Join(l.Candidates["answer"], ", ")
	}
	// An unconfirmed sign ends no reply, but the page can show that it is none.
	if sign := cmp.Or(l.Parts["finished"], strings.Join(l.Candidates["finished"], ", ")); sign != "" {
		l.Parts["expected_sign"] = sign
	}
	return hints{
		Parts: l.Parts, Pointed: append([]string{}, l.Pointed...),
		expectsSign: l.Parts["expected_sign"] != "", signProved: l.SignProved,
	}
}

// change edits the override and stores it. It stays in use even if it cannot be stored.
func (m *memory) change(edit func(*learned)) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	before, after := m.learned.clone(), m.learned.clone()
	if edit(&after); reflect.DeepEqual(before, after) {
		return nil
	}
	m.learned = after
	err := m.store()
	if err != nil {
		m.log.Warn("override-not-stored", zap.Error(err))
	}
	return err
}

func (m *memory) store() error {
	switch {
	case m.path == "":
		return nil
	case len(m.learned.Parts)+len(m.learned.Candidates) == 0:
		return os.RemoveAll(m.path)
	}
	encoded, err := toml.Marshal(m.learned)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(m.path), 0o700)
	}
	if err != nil {
		return err
	}
	return textfile.Replace(m.path, append(fmt.Appendf(nil, learnedHeader, m.site), encoded...))
}

// drop forgets parts that have led nowhere, unless the user pointed at them.
func (m *memory) drop(parts ...string) {
	_ = m.change(func(l *learned) { // A failure is logged, and costs only the lesson.
		for _, part := range parts {
			if !slices.Contains(l.Pointed, part) {
				l.remove(part)
			}
		}
	})
}
