package pilot

import (
	"fmt"
	"strings"

	"github.com/parley-chat/parley/internal/brief"
)

const (
	maxChangeLines = 12
	changeLength   = 200
)

// compare says what differs between two looks. An element that was only redrawn is no change.
func compare(before, after *sight) (c Change) {
	if before == nil || before.sheet != after.sheet || before.document != after.document {
		return Change{Address: after.url}
	}
	if before.url != after.url {
		c.Address = after.url
	}
	cut, origin := squeeze{text: changeLength, options: 8}, after.origin()
	only := func(here, there *sight, yield func(it, former *item)) {
		counts := map[string]int{}
		for it := range there.root.inside {
			counts[it.content()]++
		}
		// Those that are still the same element are matched first, so that the right one of two namesakes is left.
		var unmatched []*item
		for it := range here.root.inside {
			if same := there.byRef[it.Ref]; same != nil && same.content() == it.content() {
				counts[it.content()]--
			} else if it.Role != "" {
				unmatched = append(unmatched, it)
			}
		}
		for _, it := range unmatched {
			former := there.byRef[it.Ref]
			if former == nil && counts[it.content()] > 0 {
				counts[it.content()]--
			} else {
				yield(it, former)
			}
		}
	}
	only(after, before, func(it, former *item) {
		if former != nil {
			c.Values = append(c.Values, it.line(origin, cut))
		} else {
			c.Appeared = append(c.Appeared, it.line(origin, cut))
		}
	})
	only(before, after, func(it, still *item) {
		if still == nil {
			c.Vanished = append(c.Vanished, it.Role+" "+quote(brief.Clip(it.Name, changeLength)))
		}
	})
	if c.None() && order(before) != order(after) {
		c.Values = []string{"the same things in another order"}
	}
	c.Appeared, c.Vanished, c.Values = few(c.Appeared), few(c.Vanished), few(c.Values)
	return c
}

func (it *item) content() string {
	return it.Role + "\x00" + it.Name + "\x00" + it.Value + "\x00" + it.Text + "\x00" + it.Href + strings.Join(it.States, " ") + strings.Join(it.Options, "|")
}

func order(v *sight) string {
	var all strings.Builder
	for it := range v.root.inside {
		all.WriteString(it.Name)
	}
	return all.String()
}

func few(lines []string) []string {
	if len(lines) <= maxChangeLines {
		return lines
	}
	return append(lines[:maxChangeLines:maxChangeLines], fmt.Sprintf("… and %d more", len(lines)-maxChangeLines))
}
