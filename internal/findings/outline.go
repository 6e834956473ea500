package findings

import (
	"slices"
	"strings"
)

// rank is how strongly a line opens something. What ranks lower belongs to it.
type rank int

// The gaps leave room for 一、 and （一） above 1. in each style.
const (
	bulletRank rank = 3 * (1 + iota)
	numberedRank
	boldRank
	// headingRank is that of the deepest heading.
	headingRank
)

type line struct {
	raw string
	// content is the line without its marker.
	content string
	rank    rank
	number  int
	// hanLevel is 2 for a line numbered 一、 and 1 for （一）.
	hanLevel rank
	// field is the name in a line such as "Severity: high", and styled the rank that its markup has.
	field  string
	styled rank
	// caption is a line such as "Minor points:".
	caption, tableRow, rule bool
	// fielded says that a severity or a quote comes next, and rated that too or a severity tag.
	fielded, rated bool
	// closing begins the words after the last finding.
	closing bool
}

func (l line) blank() bool { return strings.TrimSpace(l.raw) == "" }

func (l line) inList() bool { return l.rank > 0 && l.rank < boldRank }

func outline(answer string) []line {
	var lines []line
	var list margin
	// untitled says that the last thing opened was only "Finding 1".
	untitled, stepsUpTo := false, 0
	raws := strings.Split(answer, "\n")
	inCode := codeIn(raws)
	for i, raw := range raws {
		l := line{raw: raw}
		if !inCode[i] {
			l = list.classify(raw)
		}
		// A list of steps under "Fix:" is part of its finding, even if it is not indented.
		underField := len(lines) > 0 && lines[len(lines)-1].opensField()
		if l.rank == numberedRank && l.hanLevel == 0 && ((l.number == 1 && underField) || (stepsUpTo > 0 && l.number == stepsUpTo+1)) {
			l.rank, stepsUpTo = 0, l.number
		} else {
			stepsUpTo = 0
		}
		if l.field == titleField && !untitled && indentOf(l.raw) < 2 {
			l.field, l.rank, l.number = "", max(l.styled, boldRank), 1
		}
		if l.rank > 0 || l.field == titleField {
			untitled = l.field == "" && l.number > 0 && titleOf(l.content) == ""
		}
		lines = append(lines, l)
	}
	promotePlainHeadings(lines)
	promoteClosingSections(lines)
	promoteFaultSections(lines)
	rankHanNumbering(lines)
	markRated(lines)
	followSeries(lines)
	markOffer(lines)
	return lines
}

func (l line) opensField() bool { return l.field != "" && endsInColon(l.raw) }

// promotePlainHeadings finds those with no marker: a title that is underlined, or a label over a list.
func promotePlainHeadings(lines []line) {
	var previous line
	for i, l := range lines[:len(lines)-1] {
		if !hasWords(l.raw) {
			continue
		}
		if l.rank == 0 && l.field == "" && !l.tableRow && indentOf(l.raw) == 0 && (i == 0 || lines[i-1].blank()) {
			switch next := lineAfter(lines, i); {
			case lines[i+1].rule && next.field != "":
				lines[i].rank, lines[i+1].rule = headingRank, false
			case next.inList() && l.isLabel() && !previous.opensField():
				lines[i].caption = true
			}
		}
		previous = l
	}
}

func countFields(lines []line) map[string]int {
	count := map[string]int{}
	for _, l := range lines {
		count[l.field]++
	}
	return count
}

// promoteClosingSections makes a heading of a single "Recommendations". One in each finding is a field.
func promoteClosingSections(lines []line) {
	count := countFields(lines)
	for i, l := range lines {
		if l.field != "" && count[l.field] == 1 && l.styled >= boldRank && indentOf(l.raw) < 2 && isAside(l.content) &&
			!slices.ContainsFunc(lines[i+1:], func(later line) bool { return later.number > 1 && later.rank == l.styled }) {
			lines[i].field, lines[i].rank = "", l.styled
		}
	}
}

// rankHanNumbering puts 一、 above （一） above 1., and level with headings that have no number.
func rankHanNumbering(lines []line) {
	if !slices.ContainsFunc(lines, func(l line) bool { return l.hanLevel > 0 }) {
		return
	}
	for i, l := range lines {
		if l.rank >= boldRank && l.number == 0 {
			lines[i].rank += 2
		} else if l.rank > 0 {
			lines[i].rank += l.hanLevel
		}
	}
}

func joinLines(lines []line) string {
	return strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(rawText(lines)), "\n---"))
}

func rawText(lines []line) string {
	var text strings.Builder
	for _, l := range lines {
		text.WriteString(l.raw + "\n")
	}
	return text.String()
}
