package findings

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// rank is how strongly a line opens something. What ranks lower belongs to it.
type rank int

const (
	bulletRank rank = 1 + iota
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
	// field is a line such as "Severity: high", and caption one such as "Minor points:".
	field, caption, tableRow bool
}

var (
	headingLine  = regexp.MustCompile(`^(#{1,6})\s+(.*?)[\s#]*$`)
	boldLine     = regexp.MustCompile(`^(?:[\p{So}\x{fe0f}]+\s*)?\*\*([^*]+)\*\*\s*[:：]?\s*(?:[(（\[][^)）\]]{1,30}[)）\]])?$`)
	bulletLine   = regexp.MustCompile(`^(?:[-*+]\s+|[•·▪●]\s*)(.*)`)
	numberedLine = regexp.MustCompile(`^(\*\*)?(?:[(（\[#]?(\d{1,3})(?:\\?[.)]\s+|\\?\.\B|[、．）\]]\s*|[:：]\s+)|([①-⑳])\s*|[(（]?[一二三四五六七八九十]{1,3}[、.）)]\s*)(.+)`)
	namedLine    = regexp.MustCompile(`(?i)^(\*\*)?(?:(?:finding|issue|risk|problem|concern|option|问题|风险|发现|方案|[FR])\s*#?-?([\d一二三四五六七八九十]{1,3}|[A-E]\b)|title|标题)\s*(?:\*\*)?\s*(?:[:：.、)–—-]|$)\s*(.*)`)
	leadLine     = regexp.MustCompile(`(?i)^(?:\*\*[^*]{4,}\*\*|[\[【](?:` + severityWords + `)[\]】]|(?:` + severityWords + `)\s*[:：–—]|[🔴🟠🟡🟢])\s*\S`)
	fence        = regexp.MustCompile("^\\s*(```|~~~)")

	groupLabel = regexp.MustCompile(`(?i)^[\W\d]*(?:(?:my|the|key|main|top|other|additional|detailed|smaller|design|document|review|risk|severity|priority|and|of|by|nice to have|` + severityWords +
		`|findings?|issues?|risks?|problems?|concerns?|gaps?|points?|options?|observations?|nits|主要|其他|次要|的|级|优先级|风险|问题|发现|列表|评审|意见|结果|方案)[\s\p{P}\p{S}\d]*)+$`)
	asideLabel = regexp.MustCompile(`(?i)^[^\p{L}]*(?:(?:executive |in |overall )?summary|overview|overall(?: assessment)?|conclusions?|verdict|bottom line|tl;?dr|strengths|what works(?: well)?|next steps|总结|总体评价|结论|概述|优点)[^\p{L}]*$`)
)

// isLabel reports a line that names a group, such as "High priority" or "Summary".
func (l line) isLabel() bool {
	return groupLabel.MatchString(l.content) || asideLabel.MatchString(l.content)
}

func outline(answer string) []line {
	var lines []line
	inCode, stepsUpTo := false, 0
	for raw := range strings.SplitSeq(answer, "\n") {
		l := line{raw: raw}
		if fence.MatchString(raw) {
			inCode = !inCode
		} else if !inCode {
			l = classify(raw)
		}
		// A list of steps under "Fix:" is part of its finding, even if it is not indented.
		underField := len(lines) > 0 && lines[len(lines)-1].field && strings.HasSuffix(strings.TrimRight(lines[len(lines)-1].raw, "* "), ":")
		if l.rank == numberedRank && ((l.number == 1 && underField) || (stepsUpTo > 0 && l.number == stepsUpTo+1)) {
			l.rank, stepsUpTo = 0, l.number
		} else {
			stepsUpTo = 0
		}
		lines = append(lines, l)
	}
	return lines
}

func classify(raw string) line {
	text := strings.TrimSpace(raw)
	l := line{raw: raw, content: text, tableRow: strings.HasPrefix(text, "|")}
	if m := headingLine.FindStringSubmatch(text); m != nil {
		l.content, l.rank = m[2], headingRank+rank(6-len(m[1]))
	} else if m := boldLine.FindStringSubmatch(text); m != nil {
		l.rank = boldRank
	} else if m := bulletLine.FindStringSubmatch(text); m != nil && strings.Trim(text, "-*_ ") != "" {
		l.content, l.rank = m[1], bulletRank
	}

	if m := namedLine.FindStringSubmatch(l.content); m != nil {
		l.content, l.rank, l.number = reopenBold(m[1], m[3]), max(l.rank, boldRank), 1
	} else if m := numberedLine.FindStringSubmatch(l.content); m != nil {
		l.number, _ = strconv.Atoi(m[2])
		l.content, l.number = reopenBold(m[1], m[4]), max(l.number, 1)
		if l.rank = max(l.rank, numberedRank); m[1] != "" {
			l.rank = max(l.rank, boldRank)
		}
	} else if l.field = fieldLine.MatchString(l.content); l.field {
		l.rank = 0
	} else if l.rank == 0 && leadLine.MatchString(text) {
		l.rank = bulletRank
	}

	if indent := len(raw) - len(strings.TrimLeft(raw, " \t")); indent > 1 || strings.HasPrefix(raw, "\t") {
		l.rank = 0
	}
	ending, _ := utf8.DecodeLastRuneInString(text)
	l.caption = l.rank == 0 && !l.field && text == raw && len(text) < 60 && (ending == ':' || ending == '：')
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
