// Package findings reads what models really write when they are asked for a
// list of findings, for positions on them, or for groups of them.
package findings

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Item is one finding in one answer.
type Item struct {
	Title    string
	Severity Severity
	// Quote is the passage that the finding says it rests on.
	Quote string
	// Text is the finding in its author's own words.
	Text string
	// Whole marks prose that could not be split, and may hold several findings.
	Whole bool
}

// Prose outside any item is an introduction if it is short, and a finding otherwise.
const (
	longProse   = 400
	weightyPart = 120
)

// Split returns an answer's findings. An answer that cannot be split is one.
func Split(answer string) []Item {
	answer = strings.TrimSpace(strings.ReplaceAll(answer, "\r\n", "\n"))
	if answer == "" {
		return nil
	}
	if items := itemsInJSON(answer); len(items) > 0 {
		return items
	}
	lines := outline(unwrap(answer))
	for _, skipAsides := range []bool{true, false} {
		s := splitter{lines: lines, size: utf8.RuneCountInString(answer), skipAsides: skipAsides}
		if s.run(); slices.ContainsFunc(s.items, func(item Item) bool { return !item.Whole }) {
			return s.items
		}
	}
	return []Item{wholeItem(answer, "")}
}

var wrapped = regexp.MustCompile("(?s)^`{3,}(?:markdown|md|text)?\n(.*)\n`{3,}$")

// unwrap takes off a fence that is around the whole answer.
func unwrap(answer string) string {
	if inner := wrapped.FindStringSubmatch(answer); inner != nil {
		return inner[1]
	}
	return answer
}

type splitter struct {
	lines      []line
	size       int
	skipAsides bool

	items []Item
	// current holds the lines of the open item, and prose those outside any.
	current, prose []line
	// severity is that of the section, and aside the rank of an open summary.
	severity Severity
	aside    rank
	inGroup  bool
}

func (s *splitter) run() {
	for i := 0; i < len(s.lines); i++ {
		l := s.lines[i]
		if s.aside > 0 && l.rank < s.aside {
			continue
		}
		s.aside = 0
		switch open := len(s.current) > 0; {
		case l.caption && (!open || s.current[0].rank <= numberedRank) && (l.isLabel() || !open),
			l.rank >= boldRank && (!open || l.rank >= s.current[0].rank) && s.holdsItems(i):
			s.close()
			s.severity, s.inGroup = severityOfLabel(l.content), l.isLabel()
			if s.skipAsides && asideLabel.MatchString(l.content) {
				s.aside = max(l.rank, boldRank)
			}
		case l.rank > 0 && (!open || l.rank >= s.current[0].rank):
			s.close()
			s.current = []line{l}
		case l.tableRow && !open:
			s.close()
			end := i
			for end < len(s.lines) && s.lines[end].tableRow {
				end++
			}
			s.addRows(s.lines[i:end])
			i = end - 1
		case open:
			s.current = append(s.current, l)
		default:
			s.prose = append(s.prose, l)
		}
	}
	s.close()
}

// holdsItems tells a heading over several findings from the heading of one.
func (s *splitter) holdsItems(at int) bool {
	heading := s.lines[at]
	if heading.isLabel() {
		return true
	}
	subheadings, entries, proseFirst := 0, 0, false
	for _, l := range s.lines[at+1:] {
		if l.rank >= heading.rank {
			break
		}
		switch {
		case l.field && subheadings+entries == 0:
			return false
		case l.rank >= boldRank:
			subheadings++
		case l.rank > 0, l.tableRow:
			entries++
		case entries == 0 && strings.TrimSpace(l.raw) != "":
			proseFirst = true
		}
	}
	if heading.number > 0 {
		return subheadings > 1 && !proseFirst
	}
	// A heading of a word or two is a topic, such as "Security"; so is an answer's own title.
	topic := len(strings.Fields(heading.content)) <= 2 && utf8.RuneCountInString(heading.content) <= 24 && !hasHan(heading.content) ||
		utf8.RuneCountInString(heading.content) <= 5
	only := !slices.ContainsFunc(slices.Concat(s.lines[:at], s.lines[at+1:]), func(l line) bool { return l.rank >= heading.rank })
	return subheadings > 0 || (entries > 0 && (only || (topic && !proseFirst)))
}

func (s *splitter) close() {
	if len(s.current) > 0 {
		s.items = append(s.items, itemFrom(s.current[0].content, joinLines(s.current), s.severity))
	}
	prose := strings.Trim(joinLines(s.prose), "-*_ \n")
	switch size := utf8.RuneCountInString(prose); {
	case size > 0 && s.inGroup && s.severity != "":
		s.items = append(s.items, itemFrom(firstLine(prose), prose, s.severity))
	case size >= longProse || (size >= weightyPart && size*5 > s.size*2):
		s.items = append(s.items, wholeItem(prose, s.severity))
	}
	s.current, s.prose = nil, nil
}

func (s *splitter) addRows(rows []line) {
	for _, item := range itemsInTable(rows, s.severity) {
		// A closing table often only lists what came before.
		if !slices.ContainsFunc(s.items, func(earlier Item) bool {
			return earlier.Title == item.Title && !strings.Contains(earlier.Text, rowSeparator)
		}) {
			s.items = append(s.items, item)
		}
	}
}

func wholeItem(text string, severity Severity) Item {
	item := itemFrom(firstLine(text), text, severity)
	item.Whole = true
	return item
}

func joinLines(lines []line) string {
	var text strings.Builder
	for _, l := range lines {
		text.WriteString(l.raw + "\n")
	}
	return strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(text.String()), "\n---"))
}

func firstLine(text string) string {
	first, _, _ := strings.Cut(text, "\n")
	return first
}
