package findings

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

func firstLine(text string) string {
	first, _, _ := strings.Cut(text, "\n")
	return first
}

// lookLimit is how many bytes around a word are read, so that a runaway line costs no more than its length.
const lookLimit = 80

func ahead(text string, at int) string { return text[at:min(len(text), at+lookLimit)] }

func hasWords(text string) bool { return strings.ContainsFunc(text, isWordRune) }

// nextWord is cutWord in lower case, passing over numbers.
func nextWord(text string) (word, rest string) {
	word, rest = cutWord(text, unicode.IsLetter)
	return strings.ToLower(word), rest
}

// cutWord returns the next run of letters and digits, or one ideograph.
func cutWord(text string, begins func(rune) bool) (word, rest string) {
	start := strings.IndexFunc(text, begins)
	if start < 0 {
		return "", ""
	}
	text = text[start:]
	end := strings.IndexFunc(text, func(r rune) bool { return !isWordRune(r) || isIdeographic(r) })
	if end == 0 {
		_, end = utf8.DecodeRuneInString(text)
	} else if end < 0 {
		end = len(text)
	}
	return text[:end], text[end:]
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func hasHan(text string) bool { return strings.ContainsFunc(text, isIdeographic) }

func isIdeographic(r rune) bool {
	return r >= '⺀' && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
}

func isDecoration(r rune) bool {
	return unicode.IsSpace(r) || unicode.Is(unicode.So, r) || r == '\ufe0f' || r == '#'
}

func endsInColon(text string) bool {
	text = strings.TrimRight(text, "* ")
	return strings.HasSuffix(text, ":") || strings.HasSuffix(text, "：")
}
