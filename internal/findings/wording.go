package findings

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

var (
	titleWord    = lazy(`[\p{Han}\p{Hiragana}\p{Katakana}]|[\p{Latin}\p{Cyrillic}\p{Greek}\p{Hangul}\p{Arabic}\p{Hebrew}\p{Thai}\p{Devanagari}\d]+`)
	contractions = lazy(`\b[a-z]+n['’]t\b`)
	fillers      = strings.Fields("a an the is are be do does can could may might has have there of in on for to with and or it its s 的 了 是 存 在 会 可 能 有 少 乏")
	negations    = strings.Fields("no not non none nothing neither nor missing lack lacks lacking without never cannot unable absent 无 没 不 未 缺 非")
)

const (
	negation = "¬"
	// leastShared is how many words two titles must share before one may have another.
	leastShared = 4
)

// Wording is the words of a title that carry its meaning, in order.
type Wording []string

// WordingOf prepares a title for comparing. A mere topic or label has no wording.
func WordingOf(title string) Wording {
	if isTopic(title) || groupLabel().MatchString(title) {
		return nil
	}
	var words Wording
	for _, word := range titleWord().FindAllString(contractions().ReplaceAllString(strings.ToLower(norm.NFKC.String(title)), "not"), -1) {
		switch {
		case slices.Contains(negations, word):
			words = append(words, negation)
		case !slices.Contains(fillers, word):
			words = append(words, stem(word))
		}
	}
	return words
}

// Similar reports whether two titles are near-identical: the same words in the
// same order, or rotated, or with one more at either end. It prefers to say no,
// because joining two by mistake would hide the one that only one member saw.
func (w Wording) Similar(other Wording) bool {
	short, long := w, other
	if len(short) > len(long) {
		short, long = long, short
	}
	switch n := len(short); {
	case n == len(long):
		for turn := range n {
			if slices.Equal(short[turn:], long[:n-turn]) && slices.Equal(short[:turn], long[n-turn:]) {
				return true
			}
		}
	case n+1 == len(long) && n >= leastShared:
		return (slices.Equal(short, long[1:]) && !decisive(long[0])) || (slices.Equal(short, long[:n]) && !decisive(long[n]))
	}
	return false
}

func decisive(word string) bool {
	return word == negation || strings.ContainsFunc(word, unicode.IsDigit)
}

func stem(word string) string {
	for _, suffix := range []string{"ies", "ied", "ing", "ed", "es", "s", "e", "y"} {
		if root, ok := strings.CutSuffix(word, suffix); ok && len(root) >= 3 {
			return root
		}
	}
	return word
}
