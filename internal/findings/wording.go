package findings

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

var (
	contractions = lazy(`\b[a-z]+n['’]t\b`)
	fillers      = strings.Fields("a an the is are be do does can could may might will has have there and or it its s 的 了 是 存 在 会 可 能 有 少 乏")
	prepositions = strings.Fields("of in on at for to with via through")
	negations    = strings.Fields("no not non none nothing neither nor missing lack lacks lacking without never cannot unable absent absence 无 没 不 未 缺 非")
	// spellings evens out what is written in two ways, and keeps what would be lost as punctuation.
	spellings = strings.NewReplacer("isation", "ization", "ised", "ized", "缺失", "缺", "<", " below ", ">", " above ", "c++", "cpp", "c#", "csharp")
	// kinds name a kind of fault and not where it is, so two members may mean different things.
	kinds = sync.OnceValue(func() (all [][]string) {
		for kind := range strings.SplitSeq("race condition,single point of failure,data loss,data loss risk,risk of data loss,memory leak,error handling,performance bottleneck,"+
			"scalability bottleneck,security vulnerability,edge cases,missing validation,单点故障,单点故障风险,竞态条件,性能瓶颈,数据丢失,数据丢失风险", ",") {
			all = append(all, wordsOf(kind))
		}
		return all
	})
)

const (
	negation = "¬"
	// leastShared is how many words two titles must share before one may have another.
	leastShared = 4
)

// Wording is the words of a title that carry its meaning, in order.
type Wording struct {
	words []string
	// joints are the words that came after a preposition.
	joints []int
}

// WordingOf prepares a title for comparing. A mere topic, label or kind of fault has no wording.
func WordingOf(title string) Wording {
	w := parseWording(title)
	if isTopic(title) || isGroup(title) || slices.ContainsFunc(kinds(), func(kind []string) bool { return slices.Equal(kind, w.words) }) {
		return Wording{}
	}
	return w
}

func wordsOf(text string) []string { return parseWording(text).words }

func parseWording(text string) Wording {
	text = spellings.Replace(strings.ToLower(norm.NFKC.String(text)))
	if strings.Contains(text, "n't") || strings.Contains(text, "n’t") {
		text = contractions().ReplaceAllString(text, "not")
	}
	var w Wording
	for word, rest := cutWord(text, isWordRune); word != ""; word, rest = cutWord(rest, isWordRune) {
		switch {
		case slices.Contains(negations, word):
			w.words = append(w.words, negation)
		case slices.Contains(prepositions, word):
			w.joints = append(w.joints, len(w.words))
		case !slices.Contains(fillers, word):
			w.words = append(w.words, stem(word))
		}
	}
	return w
}

// Similar reports whether two titles are near-identical: the same words in the
// same order, or rotated, or with one more at either end. It prefers to say no,
// because joining two by mistake would hide the one that only one member saw.
func (w Wording) Similar(other Wording) bool {
	short, long := w.words, other.words
	if len(short) > len(long) {
		short, long = long, short
	}
	switch n := len(short); {
	case n == len(long):
		for turn := range n {
			// "Retry on timeout" is not "Timeout on retry".
			swapped := turn > 0 && slices.Contains(w.joints, turn) && slices.Contains(other.joints, n-turn)
			if !swapped && slices.Equal(short[turn:], long[:n-turn]) && slices.Equal(short[:turn], long[n-turn:]) {
				return true
			}
		}
	case n+1 == len(long) && compounds(short, long):
		return true
	case n+1 == len(long) && n >= leastShared:
		return (slices.Equal(short, long[1:]) && !decisive(long[0])) || (slices.Equal(short, long[:n]) && !decisive(long[n]))
	}
	return false
}

// compounds reports whether the only difference is two words written as one, as in "hard-coded".
func compounds(short, long []string) bool {
	for i, word := range short {
		if word != long[i] {
			return word == long[i]+long[i+1] && !decisive(word) && slices.Equal(short[i+1:], long[i+2:])
		}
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
