package findings

import (
	"slices"
	"strings"
	"unicode/utf8"
)

var hanTopicEnding = lazy(`(?:问题|风险|方面|相关|类)\PL*$`)

// contents is what lies under a heading.
type contents struct {
	// parts are the subheadings that are only a bold word or two, such as "**Blast radius**".
	subheadings, parts, entries, numbered int
	// rated counts the entries and subheadings that have a severity or a quote of their own.
	rated int
	// titled counts the entries that begin in bold.
	titled     int
	proseFirst bool
	// firstField is a field that comes before any entry, and blocks how often it comes.
	firstField string
	blocks     int
}

func contentsOf(lines []line) contents {
	var c contents
	for _, l := range lines {
		if l.rated {
			c.rated++
		}
		switch {
		case l.field != "" && c.firstField == "" && c.subheadings+c.entries == 0:
			c.firstField, c.blocks = l.field, 1
		case l.field != "":
			if l.field == c.firstField {
				c.blocks++
			}
		case l.rank >= boldRank:
			if c.subheadings++; l.rank < headingRank && l.number == 0 && isBrief(l.content, 4) && !isGroup(l.content) && !isTopic(l.content) {
				c.parts++
			}
		case l.rank > 0, l.tableRow:
			if c.entries++; l.number > 0 {
				c.numbered++
			}
			if leadingBold(l.content) != "" {
				c.titled++
			}
		case c.entries == 0 && !l.blank():
			c.proseFirst = true
		}
	}
	return c
}

// holdsItems tells a heading over several findings from the heading of one.
func (s *splitter) holdsItems(at int) bool {
	heading := s.lines[at]
	outranks := func(l line) bool { return l.rank >= heading.rank }
	end := s.endOf(at, outranks)
	c := contentsOf(s.lines[at+1 : end])
	// A gloss in brackets may follow, as in "P0 (blocks the launch)".
	glossed := withoutRemark(undecorated(heading.content))
	named := heading.isLabel() || isTopic(heading.content) || isGroup(glossed) || isTopic(glossed)
	switch {
	case heading.rank >= boldRank && heading.isLabel() && (heading.number == 0 || c.blocks != 1):
		return true
	case c.firstField != "":
		return c.blocks > 1 && opensBlocks(c.firstField) && (named || heading.number == 0)
	case heading.rank >= boldRank && !heading.rated && (c.rated > 1 || (c.rated == 1 && !c.proseFirst && c.subheadings+c.entries == 1)):
		return true
	case heading.rank >= numberedRank && announcesMore(heading.content) && c.subheadings+c.entries > 0 && (!c.proseFirst || senses(heading.content).has(faults)):
		return true
	case named:
		// With nothing under it, it is over the lines of its own rank that follow.
		return c.subheadings+c.entries > 0 || (!c.proseFirst && heading.rank >= boldRank && end < len(s.lines))
	case heading.hanLevel > 0 && c.numbered+c.subheadings > 1 && !c.proseFirst && (isBrief(heading.content, 2) || hanTopicEnding().MatchString(heading.content)):
		return true
	case heading.rank < boldRank:
		return false
	case heading.number > 0 && senses(heading.content).has(faults) && !isSentence(heading.content) && lineAfter(s.lines, at).leads():
		return c.subheadings > 1
	case heading.number > 0:
		return c.subheadings > max(1, c.parts) && !c.proseFirst
	}
	// After a numbered, rated finding, titled entries under a mere name are further findings.
	if len(s.current) > 0 && s.current[0].leads() && s.current[0].fielded && c.titled > 1 && !c.proseFirst && len(strings.Fields(heading.content)) <= 3 && !senses(heading.content).has(finite) {
		return true
	}
	// A heading of a word or two is a topic too; so is an answer's own title.
	only := end == len(s.lines) && !slices.ContainsFunc(s.lines[:at], outranks)
	if only && c.parts > 0 && c.parts == c.subheadings {
		only = answerTitle().MatchString(heading.content)
	}
	if isBrief(heading.content, 2) || only {
		return c.subheadings > 0 || (c.entries > 0 && (only || !c.proseFirst))
	}
	return c.subheadings > c.parts
}

// nestedEnd returns the end of the list that is indented under a topic, or at if there is none.
func (s *splitter) nestedEnd(at int) int {
	entry := s.lines[at]
	if !entry.isLabel() && !isTopic(entry.content) {
		return at
	}
	end := s.endOf(at, func(l line) bool { return !l.blank() && indentOf(l.raw) < 2 })
	for _, l := range s.lines[at+1 : end] {
		if inner := classify(strings.TrimSpace(l.raw)); inner.field != "" {
			return at
		} else if inner.rank > 0 {
			return end
		}
	}
	return at
}

func opensBlocks(field string) bool {
	return isTitleField(field) || isSeverityField(field)
}

// blockAt returns the leading field of a block of fields that begins at a line,
// in a run of them with no headings. A plain title may come before that field.
func (s *splitter) blockAt(at int) string {
	l := s.lines[at]
	titled := l.field == "" && hasWords(l.content) && (at == 0 || s.lines[at-1].blank()) && utf8.RuneCountInString(l.content) <= maxTitleChars
	if titled && at+1 < len(s.lines) && !isTitleField(s.lines[at+1].field) {
		at++
	}
	field := s.lines[at].field
	switch {
	case !opensBlocks(field):
		return ""
	case s.blockField != "":
		if field != s.blockField || !slices.ContainsFunc(s.current, func(l line) bool { return l.field == field }) {
			return ""
		}
		return field
	}
	if next := s.endOf(at, func(l line) bool { return l.field == field || l.rank >= numberedRank }); next < len(s.lines) && s.lines[next].field == field {
		return field
	}
	return ""
}

// isFieldLikeEntry reports a bullet that is a finding though it starts like a
// field: "- Cost: …" beside "- Security: …", or "- Risk: …" beside "- Issue: …".
func (s *splitter) isFieldLikeEntry(at int) bool {
	l, open := s.lines[at], len(s.current) > 0
	if l.styled != bulletRank || indentOf(l.raw) > 1 || (open && s.current[0].rank != bulletRank) {
		return false
	}
	return isTopic(l.field) || (isTitleField(l.field) && (!open || s.current[0].field != "") && s.blockAt(at) == "")
}
