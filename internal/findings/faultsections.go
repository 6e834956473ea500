package findings

import "slices"

// promoteFaultSections makes a heading of a 问题 or "Problem" that is over the findings, and not
// a field of one. Left as a field, it would join them into one, or bury them in the 优点 before it.
func promoteFaultSections(lines []line) {
	count := countFields(lines)
	for i, l := range lines {
		if !isTitleField(l.field) || l.styled == bulletRank || indentOf(l.raw) > 1 {
			continue
		}
		if _, value := fieldOf(l.content); hasWords(value) {
			continue
		}
		// One in each finding is a field, but each part of a design may have its own praise and faults.
		switch peer, single := peerBefore(lines[:i], l.styled), count[l.field] == 1; {
		case peer >= 0 && isOtherSection(lines, peer) && (single || isPraise(lines[peer].content)):
			lines[i].field, lines[i].rank, lines[i].caption = "", lines[peer].rank, lines[peer].caption
		case single && opensTheOnlyList(lines, i):
			lines[i].field, lines[i].rank, lines[i].caption = "", l.styled, l.styled == 0
		default:
			continue
		}
		// What was taken for the field's steps is a list again.
		for at := i + 1; at < len(lines) && lines[at].number == at-i && indentOf(lines[at].raw) < 2; at++ {
			lines[at].rank = max(lines[at].rank, numberedRank)
		}
	}
}

// peerBefore returns the last line that heads a section at a rank or above, or -1. A caption is as good as a bold line.
func peerBefore(lines []line, styled rank) int {
	for i, l := range slices.Backward(lines) {
		if l.rank >= max(styled, boldRank) || (l.caption && styled < headingRank) {
			return i
		}
	}
	return -1
}

// isOtherSection reports a heading that is a part of the whole answer, and not of a numbered finding.
func isOtherSection(lines []line, at int) bool {
	heading := lines[at]
	name, _ := fieldOf(heading.content)
	return (isAside(heading.content) || namesPremises(heading) || isTitleField(name)) &&
		!slices.ContainsFunc(lines[:at], func(before line) bool { return before.number > 0 && before.rank > heading.rank })
}

// opensTheOnlyList reports a line with only a title and prose before it, and after it a numbered list with no field beside that.
func opensTheOnlyList(lines []line, at int) bool {
	opens := func(before line) bool {
		return before.field != "" || (before.rank > 0 && (before.number > 0 || !answerTitle().MatchString(before.content)))
	}
	return at+1 < len(lines) && lines[at+1].number == 1 && !slices.ContainsFunc(lines[:at], opens) &&
		!slices.ContainsFunc(lines[at+1:], func(later line) bool { return later.field != "" && indentOf(later.raw) < 2 && !isAside(later.field) })
}

// turnsFromPraise reports a line such as "Problem: …" that is no field of the open entry,
// because that is praise, or another such line.
func (s *splitter) turnsFromPraise(l line) bool {
	if len(s.current) == 0 || !s.current[0].inList() || !isTitleField(l.field) || indentOf(l.raw) > 1 {
		return false
	}
	return isPraise(leadOf(s.current[0].content)) || (s.afterPraise && isTitleField(s.current[0].field))
}
