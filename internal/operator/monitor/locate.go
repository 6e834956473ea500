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
	notWords = regexp.MustCompile(`(?m)~~.*?~~|!\[[^\]]*\]\([^)]*\)|\]\([^)]*\)|^\s*\d+\. |[*_\\\[#` + "`]")
	hasPrice = regexp.MustCompile(`(?:` + currencies + `) ?\d|\d ?(?:` + currencies + `)`)
	hasDigit = regexp.MustCompile(`\p{Nd}`)
)

// Locate returns the text that holds the value in a page's markdown: what follows the
// label on its line, or the nearest below. With no label it starts at the top.
func Locate(markdown, label string) (string, error) {
	var lines []string
	for line := range strings.Lines(notWords.ReplaceAllString(markdown, "")) {
		if line = strings.Join(strings.Fields(line), " "); line != "" {
			lines = append(lines, line)
		}
	}
	words := strings.Join(strings.Fields(notWords.ReplaceAllString(label, "")), " ")
	pattern := regexp.MustCompile(`(?i)` + regexp.QuoteMeta(strings.TrimRight(strings.ToValidUTF8(words, ""), ":： ")))
	// A label's own line is the best evidence, wherever else its words occur.
	for _, reach := range []int{0, nearLines} {
		for i, line := range lines {
			if at := pattern.FindStringIndex(line); at != nil {
				near := append([]string{line[at[1]:]}, lines[i+1:min(i+1+reach, len(lines))]...)
				if value := pick(near); value != "" {
					return value, nil
				}
			}
		}
	}
	if label == "" {
		return "", errors.New("it shows no number")
	}
	return "", fmt.Errorf("no number follows %.80q on the page", label)
}

// pick takes a line that is little more than a number, or else a price, or else any number.
func pick(near []string) string {
	first := slices.IndexFunc(near, hasDigit.MatchString)
	if first < 0 {
		return ""
	}
	if price := slices.IndexFunc(near, hasPrice.MatchString); price >= 0 && (first > 1 || len(strings.Fields(near[first])) > 2) {
		return near[price]
	}
	return near[first]
}
