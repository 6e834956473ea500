package findings

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

const (
	idRange = `F-?\d+(?:\s*(?:[–~-]|through|to|至|到)\s*F\d+)?`
	idList  = idRange + `(?:[*\s]*(?:,|，|、|/|&|and|和)[*\s]*(?:and\s+)?` + idRange + `)*`
)

var (
	findingID = lazy(`(?i)\bF-?(\d+)\b`)
	idsInRow  = lazy(`(?i)\b` + idList + `\b`)
	rangeOfID = lazy(`(?i)F-?(\d+)\s*(?:[–~-]|through|to|至|到)\s*F(\d+)`)
	// idLead is all that may come before the id that opens a line.
	idLead     = lazy(`(?i)^\PL*(?:(?:findings?|option|on|for|as for|regarding|re|id|关于|对于)\PL*)?$`)
	correction = lazy(`(?i)^\PL*(?:correction|corrected|update|revised|edit|actually|on reflection|更正|修正|訂正)\PL*(?:(?:on|to|for)\PL*)?$`)
	// stanceLead is a stance and what joins it to the ids after it, as in "I agree with".
	stanceLead = lazy(`(?i)^\PL*(?:(?:findings|those|ones|points|where) (?:that )?)?(.*?)(?:\s+(?:with|on|about|by))?(?:\s+findings?)?\PL*$`)
	setOff     = lazy(`^[\s*_"\]` + "`" + `]*(?:[:：|(（\[.–—→=-]|\n|$)`)
	beforeID   = lazy(`(?:[.;。；"”」){]|["}],)[ \t]*[*_"]*$`)
	afterID    = lazy(`^[*_"]*\s*[:：]`)
	summing    = lazy(`(?i)^\PL*(?:overall|in summary|summary|in short|总结|总体\p{Han}{0,2}|综上)\PL*`)
	// ofSeveral opens a paragraph with a stance on the findings at large.
	ofSeveral = lazy(`(?i)^\PL*(?:otherwise,? )?I (?:\w+ |\w+n[’']t )*(?:dis)?agree (?:\w+ly )?(?:overall|in general|(?:with|on) (?:most|many|everything|(?:the )?(?:rest|remaining)|(?:all (?:of )?)?(?:these|them|the above)|(?:\w+ ){0,3}findings))\b|^\PL*(?:其余|我不?同意(?:其余|大部分|大多数|以上|上述所有))`)
)

// weight says which of two statements on a finding counts.
type weight int

const (
	// implied is a judgement such as "Valid concern", with no word for a stance.
	implied weight = iota
	// passing is a sentence that happens to begin with an id.
	passing
	formal
	correcting
)

// statement is a part of an answer, and the findings that it is about, if any.
type statement struct {
	ids []string
	// body is the text after the ids, and heading a stance that was given before them.
	text, body, heading string
	weight              weight
}

// mayHoldID spares most lines the cost of a pattern.
func mayHoldID(text string) bool {
	for at, r := range text {
		if (r == 'F' || r == 'f') && strings.IndexFunc(strings.TrimPrefix(ahead(text, at+1), "-"), unicode.IsDigit) == 0 {
			return true
		}
	}
	return false
}

func idsIn(text string) []string {
	var ids []string
	for _, m := range findingID().FindAllStringSubmatch(text, -1) {
		ids = append(ids, "F"+m[1])
	}
	return ids
}

// idsListed also gives those inside a range such as "F1–F3".
func idsListed(list string) []string {
	ids := idsIn(list)
	for _, m := range rangeOfID().FindAllStringSubmatch(list, -1) {
		from, _ := strconv.Atoi(m[1])
		to, _ := strconv.Atoi(m[2])
		for n := 1; n < min(to-from, maxItems); n++ {
			ids = append(ids, fmt.Sprint("F", from+n))
		}
	}
	return ids
}

// statementsIn divides all of an answer.
func statementsIn(answer string) []statement {
	if !mayHoldID(answer) {
		return []statement{{text: answer}}
	}
	statements := []statement{{}}
	// from and bodyFrom are where the open statement and its body begin.
	from, bodyFrom, at := 0, 0, 0
	open := func(s statement, start, body int) {
		last := &statements[len(statements)-1]
		last.text, last.body = answer[from:start], answer[min(bodyFrom, start):start]
		statements, from, bodyFrom = append(statements, s), start, body
	}
	// heading is set only in an answer that is arranged by stance, since in any other such a line is a verdict.
	heading, begun, afterBlank := "", false, false
	for text := range strings.Lines(answer) {
		var rows [][]int
		if mayHoldID(text) {
			rows = idsInRow().FindAllStringIndex(text, maxItems)
		}
		switch {
		case rows == nil && (!begun || heading != "") && stanceBefore(text) != "":
			heading = stanceBefore(text)
			open(statement{}, at, at)
		case rows == nil && heading != "" && strings.HasPrefix(text, "#"), begun && afterBlank && sumsUp(text):
			heading = ""
			open(statement{}, at, at)
		}
		for i, row := range rows {
			before, after := text[:row[0]], ahead(text, row[1])
			if i > 0 {
				before = text[rows[i-1][1]:row[0]]
			}
			s, start := statement{ids: idsListed(text[row[0]:row[1]]), weight: formal}, at+row[0]
			switch {
			case i == 0 && idLead().MatchString(before):
				// The marks before the id belong to no statement.
				open(statement{}, at, at)
				from = start
				if s.heading = heading; !setOff().MatchString(after) {
					s.weight = passing
				}
			case i == 0 && correction().MatchString(before):
				s.weight, start = correcting, at
			case i == 0 && stanceBefore(before) != "":
				s.heading, s.weight, start = stanceBefore(before), passing, at
			case beginsWithStance(after) && strings.HasPrefix(after, " ") && strings.TrimRight(before, ",;: ") != strings.TrimRight(before, " "):
				s.weight = passing
			case !afterID().MatchString(after) || !beforeID().MatchString(before[max(0, len(before)-lookLimit):]):
				continue
			}
			open(s, start, at+row[1])
			begun = true
		}
		at, afterBlank = at+len(text), !hasWords(text)
	}
	open(statement{}, len(answer), len(answer))
	return statements[:len(statements)-1]
}

// sumsUp reports a paragraph on all the findings, unless it is only the last one's verdict.
func sumsUp(text string) bool {
	lead := summing().FindString(ahead(text, 0))
	return (lead != "" && !beginsWithStance(text[len(lead):])) || (!mayHoldID(text) && ofSeveral().MatchString(ahead(text, 0)))
}

// stanceBefore returns the stance that is all of a heading, or all that comes before some ids.
func stanceBefore(text string) string {
	if len(text) > lookLimit || !hasWords(text) {
		return ""
	}
	if m := stanceLead().FindStringSubmatch(text); m != nil && m[1] != "" && !openingWord().MatchString(m[1]) && isOnlyStance(m[1]) {
		return m[1]
	}
	return ""
}
