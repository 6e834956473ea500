package findings

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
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
	caption, tableRow bool
}

var (
	headingLine  = lazy(`^(#{1,6})\s+(.*?)[\s#]*$`)
	boldLine     = lazy(`^(?:[\p{So}\x{fe0f}]+\s*)?\*\*([^*]+)\*\*\s*[:：]?\s*(?:[(（\[][^)）\]]{1,30}[)）\]])?$`)
	bulletLine   = lazy(`^(?:[-*+]\s+|[•·▪●]\s*)(.*)`)
	numberedLine = lazy(`^(\*\*)?(?:[(（\[#]?(\d{1,3})(?:\\?[.)]\s+|\\?\.\B|[、．）\]]\s*|[:：]\s+)|[①-⑳]\s*|([(（]?[一二三四五六七八九十]{1,3})[、.）)]\s*)(.+)`)
	namedLine    = lazy(`(?i)^(\*\*)?(?:(?:finding|issue|risk|problem|concern|option|问题|风险|发现|方案|[FR])\s*#?-?(?:[\d一二三四五六七八九十]{1,3}|[A-E]\b)|(title|标题))` +
		`\s*(?:\*\*)?\s*(?:[:：.、)–—-]\s*(.*)|([(（\[【].*)|$)`)
	leadLine = lazy(`(?i)^(?:\*\*[^*]{4,}\*\*|[\[【](?:` + severityWords + `)[\]】]|(?:` + severityWords + `)\s*[:：–—]|[🔴🟠🟡🟢])\s*\S`)
	fence    = lazy("^\\s*(```|~~~)")
)

func (l line) blank() bool { return strings.TrimSpace(l.raw) == "" }

func (l line) inList() bool { return l.rank > 0 && l.rank < boldRank }

func outline(answer string) []line {
	var lines []line
	var list margin
	// untitled says that the last thing opened was only "Finding 1".
	inCode, untitled, stepsUpTo := false, false, 0
	for raw := range strings.SplitSeq(answer, "\n") {
		l := line{raw: raw}
		if fence().MatchString(raw) {
			inCode = !inCode
		} else if !inCode {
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
	promoteClosingSections(lines)
	rankHanNumbering(lines)
	return lines
}

func (l line) opensField() bool {
	ending := strings.TrimRight(l.raw, "* ")
	return l.field != "" && (strings.HasSuffix(ending, ":") || strings.HasSuffix(ending, "："))
}

// promoteClosingSections makes a heading of a single "Recommendations". One in each finding is a field.
func promoteClosingSections(lines []line) {
	count := map[string]int{}
	for _, l := range lines {
		count[l.field]++
	}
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

func classify(raw string) line {
	text := strings.TrimSpace(raw)
	l := line{raw: raw, content: text, tableRow: strings.HasPrefix(text, "|")}
	if m := headingLine().FindStringSubmatch(text); m != nil {
		l.content, l.rank = m[2], headingRank+3*rank(6-len(m[1]))
	} else if m := boldLine().FindStringSubmatch(text); m != nil {
		l.rank = boldRank
	} else if m := bulletLine().FindStringSubmatch(text); m != nil && strings.Trim(text, "-*_ ") != "" {
		l.content, l.rank = m[1], bulletRank
	}

	if m := namedLine().FindStringSubmatch(l.content); m != nil {
		if l.content = reopenBold(m[1], m[3]+m[4]); m[2] != "" {
			l.field, l.styled, l.rank = titleField, l.rank, 0
		} else {
			l.rank, l.number = max(l.rank, boldRank), 1
		}
	} else if m := numberedLine().FindStringSubmatch(l.content); m != nil {
		l.number, _ = strconv.Atoi(m[2])
		l.content, l.number = reopenBold(m[1], m[4]), max(l.number, 1)
		if l.rank = max(l.rank, numberedRank); m[1] != "" {
			l.rank = max(l.rank, boldRank)
		}
		if strings.ContainsAny(m[3], "(（") {
			l.hanLevel = 1
		} else if m[3] != "" {
			l.hanLevel = 2
		}
	} else if m := fieldLine().FindStringSubmatch(l.content); m != nil {
		l.field, l.styled, l.rank = strings.ToLower(m[1]), l.rank, 0
	} else if l.rank == 0 && leadLine().MatchString(text) {
		l.rank = bulletRank
	}

	if indentOf(raw) > 1 {
		l.rank = 0
	}
	ending, _ := utf8.DecodeLastRuneInString(text)
	l.caption = l.rank == 0 && l.field == "" && text == raw && len(text) < 60 && (ending == ':' || ending == '：')
	return l
}

// reopenBold keeps "**1. Title** more" as "**Title** more".
func reopenBold(opening, rest string) string {
	rest = strings.TrimSpace(rest)
	if strings.HasPrefix(rest, "** ") || rest == "**" {
		return strings.TrimSpace(rest[2:])
	}
	if strings.Count(rest, "**")%2 == 1 {
		return opening + rest
	}
	return rest
}
