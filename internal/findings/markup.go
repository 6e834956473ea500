package findings

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	boldLine     = lazy(`^(?:[\p{So}\x{fe0f}]+\s*)?\*\*([^*]+)\*\*\s*[:：]?\s*(?:[(（\[][^)）\]]{1,30}[)）\]])?$`)
	numberedLine = lazy(`^(\*\*)?(?:[(（\[#]?(\d{1,3})(?:\\?[.)]\s+|\\?\.\B|[、．）\]]\s*|[:：]\s+|\x{fe0f}?\x{20e3}\s*)|[①-⑳🔟]\s*|([(（]?[一二三四五六七八九十]{1,3})[、.）)]\s*)(.+)`)
	// outlineNumber could begin a sentence too, so it counts only in a heading.
	outlineNumber = lazy(`^(\*\*)?(?:\d{1,2}\.(\d{1,2})\.?|(?:[IVX]{1,4}|[A-H])\\?[.)]|#?(\d{1,2}) [–—-]|[A-Z]{1,4}-?(\d{1,3})(?:[.:]| [–—-]))\s+(.+)`)
	namedLine     = lazy(`(?i)^(\*\*)?【?(?:(?:finding|issue|risk|problem|concern|option|问题|风险|发现|方案|問題|指摘|リスク|befund|risiko|problème|problema|[FR])\s*#?-?(?:(\d{1,3})|[一二三四五六七八九十]{1,3}|[A-E]\b)|(title|标题))` +
		`\s*(?:\*\*)?\s*(?:[:：.、)】–—-]\s*(.*)|([(（\[【].*)|$)`)
)

func classify(raw string) line {
	text := strings.TrimSpace(raw)
	l := line{raw: raw, content: text, tableRow: strings.HasPrefix(text, "|"), rule: len(text) > 2 && strings.Trim(text, "-*_= ") == ""}
	if l.rule || l.tableRow {
		return l
	}
	l.readMarker()
	if !l.readNumber() {
		if name, _ := fieldOf(l.content); name != "" {
			l.field, l.styled, l.rank = name, l.rank, 0
		} else if l.rank == 0 && hasLead(text) {
			l.rank = bulletRank
		}
	}
	if indentOf(raw) > 1 {
		l.rank = 0
	}
	l.caption = l.rank == 0 && l.field == "" && text == raw && len(text) < 60 && endsInColon(text)
	return l
}

func (l *line) readMarker() {
	text := l.content
	marker, size := utf8.DecodeRuneInString(text)
	spaced := func(rest string) bool { return strings.IndexFunc(rest, unicode.IsSpace) == 0 }
	switch rest := strings.TrimLeft(text, "#"); {
	case marker == '#' && len(text)-len(rest) <= 6 && spaced(rest):
		l.content, l.rank = strings.TrimSpace(strings.TrimRight(rest, "#")), headingRank+3*rank(6-len(text)+len(rest))
	case strings.HasPrefix(strings.TrimLeftFunc(text, isDecoration), "**") && boldLine().MatchString(text):
		l.rank = boldRank
	case strings.ContainsRune("•·▪●・", marker), strings.ContainsRune("-*+", marker) && spaced(text[size:]):
		l.content, l.rank = strings.TrimSpace(text[size:]), bulletRank
	}
}

// readNumber reads "3." or "Finding 3:", or "Title:", which stands for a number.
func (l *line) readNumber() bool {
	// An emoji before the number is kept, since it may be the severity.
	text := strings.TrimLeftFunc(l.content, func(r rune) bool { return r != '#' && r != '🔟' && isDecoration(r) })
	emoji := l.content[:len(l.content)-len(text)]
	var digits string
	if m := mayMatch(namedLine, text, isNamed); m != nil {
		if text = reopenBold(m[1], m[4]+m[5]); m[3] != "" {
			l.content, l.field, l.styled, l.rank = text, titleField, l.rank, 0
			return true
		}
		digits, l.rank = m[2], max(l.rank, boldRank)
	} else if m := mayMatch(outlineNumber, text, func(string) bool { return l.rank >= boldRank && leadingSeverity(text) == "" }); m != nil {
		digits, text = m[2]+m[3]+m[4], reopenBold(m[1], m[5])
	} else if m := mayMatch(numberedLine, text, isNumbered); m != nil {
		digits, text = m[2], reopenBold(m[1], m[4])
		if l.rank = max(l.rank, numberedRank); m[1] != "" {
			l.rank = max(l.rank, boldRank)
		}
		if strings.ContainsAny(m[3], "(（") {
			l.hanLevel = 1
		} else if m[3] != "" {
			l.hanLevel = 2
		}
	} else {
		return false
	}
	number, _ := strconv.Atoi(digits)
	l.content, l.number = emoji+text, max(number, 1)
	return true
}

// mayMatch spares most lines the cost of a pattern.
func mayMatch(p pattern, text string, likely func(string) bool) []string {
	if !likely(text) {
		return nil
	}
	return p().FindStringSubmatch(text)
}

func isNamed(text string) bool {
	first, _ := nextWord(text)
	first = strings.TrimRight(first, "0123456789")
	return len(first) == 1 || hasHan(first) || isTitleField(first) || senses(first).has(fault) || first == "befund"
}

func isNumbered(text string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(text, "*(（[#"))
	return unicode.IsNumber(first) || strings.ContainsRune("一二三四五六七八九十🔟", first)
}

// hasLead reports a paragraph that begins in bold, or with a severity or a warning sign.
func hasLead(text string) bool {
	plain := strings.TrimLeftFunc(text, isDecoration)
	if bold := leadingBold(plain); utf8.RuneCountInString(bold) >= 4 || isPraise(bold) {
		return true
	}
	first, _ := utf8.DecodeRuneInString(text)
	end := strings.IndexAny(plain, "]】:：–—")
	return hasWords(plain) && strings.ContainsRune("🔴🟠🟡🟢⚠❌❗", first) ||
		(end > 0 && sensesIfOnly(plain[:end], rating) != 0 && hasWords(plain[end:]) && !strings.HasPrefix(plain, ">"))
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

func leadingBold(text string) string {
	if rest, opens := strings.CutPrefix(text, "**"); opens {
		if bold, _, closes := strings.Cut(rest, "**"); closes {
			return bold
		}
	}
	return ""
}

// leadOf returns the words that a line sets off at its start, in bold or before a colon.
func leadOf(content string) string {
	content = strings.TrimLeftFunc(content, isDecoration)
	if colon := strings.IndexAny(content, ":："); colon >= 0 && leadingBold(content) == "" {
		return content[:colon]
	}
	return leadingBold(content)
}
