package findings

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Document is the text under review, prepared for checking quotes.
type Document struct{ essence string }

// NewDocument prepares a document.
func NewDocument(text string) *Document { return &Document{essence: essence(text)} }

var ellipsis = regexp.MustCompile(`\.{3,}|…+`)

// Contains reports whether a quote's words are in the document, in order. It
// forgives case, spacing, punctuation and markup, and an ellipsis for what is left out.
func (d *Document) Contains(quote string) bool {
	rest, found := d.essence, false
	for _, part := range ellipsis.Split(quote, -1) {
		if words := essence(part); words != "" {
			if _, rest, found = strings.Cut(rest, words); !found {
				return false
			}
		}
	}
	return found
}

func essence(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(text))
}

var (
	titleWord = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}]|[\p{Latin}\p{Cyrillic}\p{Greek}\p{Hangul}\p{Arabic}\p{Hebrew}\p{Thai}\p{Devanagari}\d]+`)
	fillers   = strings.Fields("a an the is are be can could may might has have there of in on for to with and or it its s 的 了 是 存 在 会 可 能 有 少 乏")
	negations = strings.Fields("no not missing lack lacks lacking without never cannot absent 无 没 不 未 缺")
)

const negation = "¬"

// Similar reports whether two titles are near-identical. One may add a word to
// the other, but not change one: "on login" and "on signup" are two findings.
// Joining two by mistake would hide the one that only one member saw.
func Similar(a, b string) bool {
	short, long := wordsOf(a), wordsOf(b)
	if len(short) > len(long) {
		short, long = long, short
	}
	for word := range long {
		if !short[word] && (word == negation || strings.ContainsFunc(word, unicode.IsDigit)) {
			return false
		}
	}
	contained := !slices.ContainsFunc(slices.Collect(maps.Keys(short)), func(word string) bool { return !long[word] })
	return len(short) > 0 && contained && len(short)*5 >= len(long)*4
}

func wordsOf(title string) map[string]bool {
	words := map[string]bool{}
	for _, word := range titleWord.FindAllString(strings.ToLower(norm.NFKC.String(title)), -1) {
		switch {
		case slices.Contains(negations, word):
			words[negation] = true
		case !slices.Contains(fillers, word):
			words[stem(word)] = true
		}
	}
	return words
}

func stem(word string) string {
	for _, suffix := range []string{"ies", "ied", "ing", "ed", "es", "s", "e", "y"} {
		if root, ok := strings.CutSuffix(word, suffix); ok && len(root) >= 3 {
			return root
		}
	}
	return word
}
