package findings

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Prose outside any item is an introduction if it is short, and a finding otherwise.
const (
	longProse   = 400
	weightyPart = 120
	topicProse  = 60
)

// splitter walks an outline, and puts each line in an item or leaves it unused.
type splitter struct {
	lines      []line
	size       int
	skipAsides bool

	reading
	praise []line
	// current holds the lines of the open item, and prose those outside any.
	current, prose []line
	// blockField is the field that each block begins with, while the open item is such a block.
	blockField string
	sections   []section
	// heading is a section's, until it is known whether it says more than where its items belong.
	heading []line
	// spacious says that some entry of the list has had a paragraph of its own.
	spacious bool
	// afterPraise says that a line such as "Problem: …" has followed one of praise, as an entry of its own.
	afterPraise bool
}

// section is a heading over several findings.
type section struct {
	line
	severity Severity
	// empty says that nothing has come under it yet, and level that its entries have its own rank.
	empty, level bool
}

func (s *splitter) run() {
	for i := 0; i < len(s.lines); {
		i = s.take(i)
	}
	s.closeList()
}

// take places the line at i, and any that go with it, and returns the next.
func (s *splitter) take(i int) int {
	l, open := s.lines[i], len(s.current) > 0
	if s.isFieldLikeEntry(i) {
		l.rank = bulletRank
	} else if s.turnsFromPraise(l) {
		l.rank, s.afterPraise = s.current[0].rank, true
	}
	opens := l.rank > 0 && (!open || l.rank >= s.current[0].rank)
	captions := l.caption && (!open || (s.current[0].rank < boldRank && (l.isLabel() || isTopic(l.content) || announcesMore(l.content))))
	switch {
	case l.closing:
		s.closeList()
		end := s.endOf(i, func(l line) bool { return l.rank >= headingRank })
		s.leave(joinLines(s.lines[i:end]))
		return end
	case (opens || captions) && s.skips(l.content) && (!l.leads() || !l.fielded) && !s.isTitle(i):
		return s.skipAside(i)
	case opens && l.inList() && s.nestedEnd(i) > i:
		return s.takeNested(i)
	case captions, opens && s.holdsItems(i):
		s.closeList()
		s.enter(l)
	case opens:
		s.close()
		s.leaveSections(l)
		s.current = []line{l}
	case (!open || s.blockField != "") && s.blockAt(i) != "":
		field := s.blockAt(i)
		s.close()
		l.rank = numberedRank
		s.current, s.blockField = []line{l}, field
	case l.tableRow && !open:
		s.close()
		end := s.endOf(i, func(l line) bool { return !l.tableRow })
		s.addTable(s.lines[i:end], s.section())
		return end
	case open:
		s.current = append(s.current, l)
	default:
		s.prose = append(s.prose, l)
	}
	return i + 1
}

// endOf returns the first line after i that ends something.
func (s *splitter) endOf(i int, ends func(line) bool) int {
	if n := slices.IndexFunc(s.lines[i+1:], ends); n >= 0 {
		return i + 1 + n
	}
	return len(s.lines)
}

func (s *splitter) skips(label string) bool {
	return isPraise(label) || (s.skipAsides && isSummary(label))
}

// isTitle reports a heading over the whole answer, such as "# Review summary".
func (s *splitter) isTitle(at int) bool {
	l := s.lines[at]
	return at == 0 && l.rank >= headingRank && !isPraise(l.content) && s.endOf(at, func(next line) bool { return next.rank >= l.rank }) == len(s.lines)
}

func (s *splitter) skipAside(i int) int {
	s.closeList()
	heading := s.lines[i]
	s.leaveSections(heading)
	praise, bulleted := isPraise(heading.content), false
	end := s.endOf(i, func(l line) bool {
		// Numbers or a table after bullets of praise begin the findings, even with no heading.
		if bulleted = bulleted || l.rank == bulletRank; praise && bulleted && ((l.number > 0 && l.rank > 0) || l.tableRow) {
			return true
		}
		if l.leads() && l.fielded {
			return true
		}
		// So does a paragraph such as "That said, two things need fixing", or a line such as "Concern: …".
		if praise && l.rank == 0 && ((l.content == l.raw && opensWithTurn(l.content)) || (isTitleField(l.field) && indentOf(l.raw) < 2)) {
			return true
		}
		if l.caption {
			return heading.caption || ((praise || heading.rank < headingRank) && turnsToFaults(l.content))
		}
		return l.rank >= cmp.Or(heading.rank, boldRank) || (l.rank >= boldRank && isGroup(l.content))
	})
	s.leaveAside(heading.content, s.lines[i:end])
	return end
}

func (s *splitter) leaveAside(label string, lines []line) {
	if s.leave(joinLines(lines)); isPraise(label) {
		s.praise = append(s.praise, lines...)
	} else {
		s.skipped = true
	}
}

// takeNested reads the list that is indented under an entry such as "- Security".
func (s *splitter) takeNested(i int) int {
	s.close()
	s.enter(s.lines[i])
	end := s.nestedEnd(i)
	inner := splitter{lines: outline(dedent(rawText(s.lines[i+1 : end]))), size: s.size, skipAsides: s.skipAsides}
	inner.sections = []section{{line: line{content: s.lines[i].content, rank: 100}, severity: s.section().severity}}
	inner.run()
	for _, e := range inner.items {
		s.add(e, e.under)
	}
	s.unused, s.skipped = append(s.unused, inner.unused...), s.skipped || inner.skipped
	s.sections, s.heading = s.sections[:len(s.sections)-1], nil
	return end
}

func (s *splitter) section() section {
	if len(s.sections) == 0 {
		return section{}
	}
	return s.sections[len(s.sections)-1]
}

func (s *splitter) enter(heading line) {
	if s.heading = []line{heading}; heading.caption {
		heading.rank = boldRank
	}
	s.sections = slices.DeleteFunc(s.sections, func(outer section) bool { return outer.rank <= heading.rank })
	s.sections = append(s.sections, section{line: heading, severity: cmp.Or(severityOfHeading(heading.content), s.section().severity), empty: true})
}

// leaveSections ends those that an item is not under, and their severity with them.
func (s *splitter) leaveSections(item line) {
	if last := len(s.sections) - 1; last >= 0 {
		// "**High**" may be followed by "**1. Title**", at its own rank.
		inner := &s.sections[last]
		if inner.empty && item.rank == inner.rank && (item.number > 0 || item.rank < headingRank) {
			inner.level = true
		}
		inner.empty = false
	}
	s.sections = slices.DeleteFunc(s.sections, func(outer section) bool {
		return item.rank > outer.rank || (item.rank == outer.rank && !outer.level)
	})
}

// closeList closes the last entry of a list. A paragraph after it is the
// answer's closing words, unless the other entries had such paragraphs too.
func (s *splitter) closeList() {
	var after []line
	if at := paragraphIn(s.current); at > 0 && s.current[0].inList() && !s.spacious && len(s.items) > 0 {
		s.current, after = s.current[:at], s.current[at:]
	}
	s.close()
	s.prose, s.spacious = after, false
	s.closeProse(section{})
}

// paragraphIn finds an entry's first unindented paragraph of plain prose.
func paragraphIn(entry []line) int {
	for i := 2; i < len(entry); i++ {
		l := entry[i]
		if entry[i-1].blank() && hasWords(l.raw) && l.rank == 0 && l.field == "" && indentOf(l.raw) == 0 && !strings.ContainsAny(l.raw[:1], ">`~") {
			if slices.ContainsFunc(entry[i:], func(later line) bool { return later.field != "" }) {
				return 0
			}
			return i
		}
	}
	return 0
}

func (s *splitter) close() {
	s.closeProse(s.section())
	if len(s.current) > 0 {
		s.spacious = s.spacious || paragraphIn(s.current) > 0
		if label := leadOf(s.current[0].content); s.current[0].number == 0 && s.skips(label) {
			s.leaveAside(label, s.current)
		} else {
			s.add(entryFrom(s.current[0], joinLines(s.current), s.section().severity), s.section().line)
		}
	}
	s.current, s.blockField = nil, ""
}

func (s *splitter) closeProse(under section) {
	prose := strings.TrimSpace(strings.TrimPrefix(joinLines(s.prose), "---\n"))
	size, before := utf8.RuneCountInString(prose), len(s.items)
	switch {
	case !hasWords(prose):
	case under.severity != "" && isGroup(under.content) && !noQuote().MatchString(prose), size >= topicProse && isTopic(under.content):
		s.add(entryFrom(line{content: firstLine(prose)}, prose, under.severity), under.line)
	case size >= longProse || (size >= weightyPart && size*5 > s.size*2):
		s.add(wholeItem(prose, under.severity), under.line)
	default:
		s.leave(joinLines(slices.Concat(s.heading, s.prose)))
		s.heading = nil
	}
	if len(s.heading) > 0 && !s.heading[0].isLabel() && !isTopic(s.heading[0].content) {
		s.leave(s.heading[0].raw)
	}
	if len(s.sections) > 0 && (len(s.items) > before || hasWords(prose)) {
		s.sections[len(s.sections)-1].empty = false
	}
	s.prose, s.heading = nil, nil
}
