package monitor

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// nearLines is how far below its label a value may be.
const nearLines = 6

var (
	// An old price is struck out, and addresses and list numbers are not the page's words.
	notWords = regexp.MustCompile(`(?m)~~.*?~~|!\[[^\]]*\]\([^)]*\)|\]\([^)]*\)|^\s*(?:\d+\.|-) |[*_\\\[#` + "`]")
	hasPrice = regexp.MustCompile(`(?:` + currencies + `) ?\d|\d ?(?:` + currencies + `)`)
	hasDigit = regexp.MustCompile(`\p{Nd}`)
	// colon ends a label, perhaps after a remark such as "(2 items)".
	colon = regexp.MustCompile(`^ ?(?:[(（][^)）]*[)）] ?)?[:：] ?`)
	// A number that more words than these come before belongs to some other statement.
	soonAfter = regexp.MustCompile(`^[^\pL\p{Nd}]*(?:\pL+[^\pL\p{Nd}]*){0,2}\p{Nd}`)
	soonBelow = regexp.MustCompile(`^[^\pL\p{Nd}]*(?:\pL+[^\pL\p{Nd}]*)?\p{Nd}`)
)

// mention is one place where a page has the label.
type mention struct {
	// value is what the label introduces: the rest of its line, or a table's cell.
	value string
	// labelled says that a colon or a table sets the value off, and alone that no other words come before the label.
	labelled, alone bool
	below           []string
}

// Locate returns the text that holds the value in a page's markdown: what follows the label
// on its line, the cell under it, or the nearest number below. With no label it starts at the top.
func Locate(markdown, label string) (string, error) {
	var lines []string
	for line := range strings.Lines(notWords.ReplaceAllString(markdown, "")) {
		if line = strings.Join(strings.Fields(line), " "); line != "" {
			lines = append(lines, line)
		}
	}
	if label == "" {
		if first := slices.IndexFunc(lines, hasDigit.MatchString); first >= 0 {
			return lines[first], nil
		}
		return "", errors.New("it shows no number")
	}
	mentions := mentionsOf(label, lines)
	// The plainest evidence comes first, wherever else the label's words occur.
	for _, counts := range []func(mention) bool{
		func(m mention) bool { return m.labelled && m.alone && m.value != "" },
		func(m mention) bool { return m.labelled && hasDigit.MatchString(m.value) },
		func(m mention) bool { return hasPrice.MatchString(m.value) || soonAfter.MatchString(m.value) },
	} {
		if i := slices.IndexFunc(mentions, counts); i >= 0 {
			if value := mentions[i].value; !hasDigit.MatchString(value) {
				return "", fmt.Errorf("the page gives %.80q as %.80q, which is no number", label, value)
			}
			return mentions[i].value, nil
		}
	}
	for _, m := range mentions {
		if value := pick(m.below); value != "" {
			return value, nil
		}
	}
	return "", fmt.Errorf("no number follows %.80q on the page", label)
}

func mentionsOf(label string, lines []string) (mentions []mention) {
	words := strings.Join(strings.Fields(notWords.ReplaceAllString(label, "")), " ")
	pattern := regexp.MustCompile(`(?i)` + regexp.QuoteMeta(strings.TrimRight(strings.ToValidUTF8(words, ""), ":： ")))
	for i, line := range lines {
		at := pattern.FindStringIndex(line)
		if at == nil {
			continue
		}
		before, after := line[:at[0]], line[at[1]:]
		m := mention{value: colon.ReplaceAllString(after, ""), labelled: colon.MatchString(after), alone: before == "", below: lines[i+1 : min(i+1+nearLines, len(lines))]}
		if cell := cellUnder(m.below, strings.Count(before, "|")); cell != "" && !soonBelow.MatchString(after) {
			m.value, m.labelled = cell, true
		}
		mentions = append(mentions, m)
	}
	return mentions
}

// cellUnder returns a column's first value, given the lines under a table's header.
func cellUnder(below []string, column int) string {
	if len(below) < 2 || !strings.HasPrefix(below[0], "| ---") {
		return ""
	}
	if cells := strings.Split(below[1], "|"); column < len(cells) {
		return strings.TrimSpace(cells[column])
	}
	return ""
}

// pick takes a line just below that is little more than a number, or else a price, or else a line that begins with a number.
func pick(below []string) string {
	first, price := slices.IndexFunc(below, soonBelow.MatchString), slices.IndexFunc(below, hasPrice.MatchString)
	switch {
	case price >= 0 && (first != 0 || len(strings.Fields(below[0])) > 2):
		return below[price]
	case first >= 0:
		return below[first]
	}
	return ""
}
