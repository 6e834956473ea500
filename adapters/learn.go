package adapters

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/parley-chat/parley/orchestrator"
)

// How a part was found.
const (
	byProfile  = "profile"
	byOverride = "override"
	byGeneric  = "generic"
	notFound   = "none"
	unchecked  = "unchecked"
)

// learnable are the parts that generic reading can stand in for.
var learnable = []string{"composer", "send", "stop", "prompt", "answer", "finished"}

var partTitles = map[string]string{
	"composer": "message box", "send": "send button", "stop": "stop button", "prompt": "prompt", "answer": "reply", "finished": "finished sign",
}

// lessons is what page/learn.js reports of an exchange.
type lessons struct {
	Parts map[string]struct {
		Source    string
		Selectors []string
	}
	Proved bool
}

// sources says how each part was found. A hint that is not yet confirmed is no override.
func (found lessons) sources(l learned) map[string]string {
	sources := map[string]string{}
	for part, sighting := range found.Parts {
		if sources[part] = sighting.Source; sighting.Source == byOverride && l.Parts[part] == "" {
			sources[part] = byGeneric
		}
	}
	return sources
}

// absorb takes in a whole reply. A selector is kept once it has fitted two in a row.
func (l *learned) absorb(found lessons) (confirmed, dropped []string) {
	sources := found.sources(*l)
	for _, part := range learnable {
		source, selectors := sources[part], found.Parts[part].Selectors
		// A quick reply may show no stop button, and Enter needs no send button.
		if source == byOverride || (source == "" && (part == "stop" || part == "send")) {
			continue
		}
		if l.Parts[part] != "" {
			dropped = append(dropped, part)
		}
		common := slices.IndexFunc(selectors, func(selector string) bool { return slices.Contains(l.Candidates[part], selector) })
		proved := l.SignProved
		switch l.remove(part); {
		case common >= 0:
			l.Parts[part], l.SignProved, confirmed = selectors[common], proved, append(confirmed, part)
		case len(selectors) > 0:
			l.Candidates[part] = selectors
		}
	}
	if l.Parts["finished"] != "" || len(l.Candidates["finished"]) > 0 {
		l.SignProved = l.SignProved || found.Proved
	}
	return confirmed, dropped
}

// learn draws the lessons of a whole reply, and returns what the user should be told.
func (x *exchange) learn(ctx context.Context) (notice string) {
	var found lessons
	if x.learntFrom == x.anchor.Tag || x.tab().Call(ctx, &found, "lessons", x.anchor) != nil {
		return ""
	}
	x.learntFrom = x.anchor.Tag
	var confirmed, dropped []string
	var news bool
	_ = x.memory.change(func(l *learned) { // A failure is logged, and costs only the lesson.
		news = len(l.Parts)+len(l.Candidates) == 0
		if x.profile.Learn == nil || *x.profile.Learn {
			confirmed, dropped = l.absorb(found)
		}
		x.memory.sources = found.sources(*l)
		for _, part := range confirmed {
			x.memory.sources[part] = byOverride
		}
		news = news && len(l.Candidates) > 0
	})
	x.hints = x.memory.hints()

	switch p := x.profile; {
	case len(confirmed) > 0:
		x.log.Info("override-learnt")
		return fmt.Sprintf("Parley has learnt how to find %s's %s. To undo that, use Forget under Sites and accounts, or `parley site forget %s`.", p.Title, listParts(confirmed), p.Name)
	case len(dropped) > 0:
		x.log.Info("override-dropped")
		return fmt.Sprintf("What Parley had learnt of %s's %s no longer fits, and has been dropped.", p.Title, listParts(dropped))
	case news && p.builtIn:
		return fmt.Sprintf("%s's page has changed. Parley read this reply by the page's structure, and is learning the new layout.", p.Title)
	}
	return ""
}

func listParts(parts []string) string {
	var titles []string
	for _, part := range parts {
		titles = append(titles, partTitles[part])
	}
	if last := len(titles) - 1; last > 0 {
		return strings.Join(titles[:last], ", ") + " and " + titles[last]
	}
	return titles[0]
}

// Learnt returns the selectors that Parley has learnt for a site, or was shown, by part.
func (d *Driver) Learnt(site string) map[string]string {
	s, err := d.site(site)
	if err != nil {
		return nil
	}
	l, _ := s.memory.current()
	return l.Parts
}

// Forget undoes all that Parley has learnt of a site's page. Its profile stays.
func (d *Driver) Forget(site string) error {
	s, err := d.site(site)
	if err != nil {
		return err
	}
	err = s.memory.change(func(l *learned) {
		*l, s.memory.sources = learned{}.clone(), nil
	})
	if err != nil {
		return orchestrator.Problemf(orchestrator.StoreFailed, "What was learnt of %s could not be deleted: %v.", s.profile.Title, err)
	}
	return nil
}
