package i18n

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"
)

const (
	// A longer text is left in English, and a search that takes more steps settles for what it has.
	maxMessageBytes = 8 << 10
	maxSteps        = 20_000
	// vagueLetters is about one word.
	vagueLetters = 8
)

// Message translates what the server has already worded, and perhaps stored,
// in English. It finds the formats in zh/server that the text was made from.
// An argument stays as it is unless the translation takes it with %v, so names
// and a site's own words are untouched. So is whatever fits no format.
func (l Language) Message(text string) string {
	if l != Chinese || len(text) > maxMessageBytes {
		return text
	}
	return (&search{known: map[string]reading{}}).read(text).text
}

// pattern is a format and its translation.
type pattern struct {
	english, chinese []piece
	// nested holds the arguments that are messages themselves.
	nested map[int]bool
	// letters counts those of the format's own words.
	letters int
	// vague marks a format such as "%s and %s", which anyone could have written.
	// It fits only if every message in it does.
	vague bool
}

var patterns = sync.OnceValue(func() (all []pattern) {
	formats := merged(serverFolder)
	for _, english := range slices.Sorted(maps.Keys(formats)) {
		p := pattern{english: split(english), chinese: split(formats[english]), nested: map[int]bool{}}
		if isSuffix(english) {
			before := []piece{{verb: 'v', argument: -1}}
			p.english, p.chinese = slices.Concat(before, p.english), slices.Concat(before, p.chinese)
		}
		for _, part := range p.chinese {
			p.nested[part.argument] = p.nested[part.argument] || part.verb == 'v'
		}
		for _, part := range p.english {
			p.letters += countLetters(part.text)
		}
		p.vague = p.letters == 0 || (p.letters <= vagueLetters && !strings.Contains(english, "%d"))
		if len(p.english) > 1 {
			all = append(all, p)
		}
	}
	// The likeliest come first, in case the steps run out.
	slices.SortStableFunc(all, func(a, b pattern) int { return b.letters - a.letters })
	return all
})

// isSuffix recognises a format that is added to the end of another message.
func isSuffix(format string) bool { return strings.IndexAny(format, " ,;") == 0 }

func countLetters(text string) (count int) {
	for _, r := range text {
		if unicode.IsLetter(r) {
			count++
		}
	}
	return count
}

// reading is one way to translate a text. The best accounts for the most letters of the English.
type reading struct {
	text    string
	letters int
}

func (r *reading) consider(text string, letters int) {
	if letters > r.letters {
		*r = reading{text, letters}
	}
}

type search struct {
	known map[string]reading
	steps int
}

func (s *search) read(text string) reading {
	if translation, ok := chinese()[text]; ok {
		return reading{translation, countLetters(text)}
	}
	if best, ok := s.known[text]; ok {
		return best
	}
	best := reading{text: text}
	s.known[text] = best
	if s.steps++; s.steps > maxSteps {
		return best
	}
	for _, end := range sentenceEnds(text) {
		first, rest := s.read(text[:end]), s.read(text[end+1:])
		gap := " "
		if strings.HasSuffix(first.text, "。") {
			gap = ""
		}
		best.consider(first.text+gap+rest.text, first.letters+rest.letters)
	}
	for _, p := range patterns() {
		if p.mayFit(text) {
			s.match(p.english, text, map[int]string{}, func(args map[int]string) { best.consider(s.fill(p, args)) })
		}
	}
	// A Go error is shown as a sentence.
	if clause, ok := strings.CutSuffix(text, "."); ok && clause != "" && best.letters == 0 {
		first, size := utf8.DecodeRuneInString(clause)
		for _, r := range []reading{s.read(clause), s.read(string(unicode.ToLower(first)) + clause[size:])} {
			best.consider(r.text+"。", r.letters)
		}
	}
	s.known[text] = best
	return best
}

func (p pattern) mayFit(text string) bool {
	return strings.HasPrefix(text, p.english[0].text) && strings.HasSuffix(text, p.english[len(p.english)-1].text) &&
		!slices.ContainsFunc(p.english, func(part piece) bool { return !strings.Contains(text, part.text) })
}

// match calls found with each set of arguments that makes the pieces into the text.
func (s *search) match(pieces []piece, text string, args map[int]string, found func(map[int]string)) {
	if len(pieces) == 0 {
		if text == "" {
			found(args)
		}
		return
	}
	part, later := pieces[0], pieces[1:]
	if part.verb == 0 {
		if rest, ok := strings.CutPrefix(text, part.text); ok {
			s.match(later, rest, args, found)
		}
		return
	}
	for end := 0; end <= len(text) && s.steps <= maxSteps; end++ {
		if (len(later) == 0 && end < len(text)) || (len(later) > 0 && !strings.HasPrefix(text[end:], later[0].text)) {
			continue
		}
		if s.steps++; couldPrint(part.verb, text[:end]) {
			args[part.argument] = text[:end]
			s.match(later, text[end:], args, found)
		}
	}
}

func couldPrint(verb byte, text string) bool {
	switch verb {
	case 'd', 'f', 'g':
		return text != "" && strings.Trim(text, "-+.e0123456789") == ""
	case 'q':
		_, err := strconv.Unquote(text)
		return err == nil
	}
	return true
}

func (s *search) fill(p pattern, args map[int]string) (text string, letters int) {
	letters = p.letters
	for _, part := range p.chinese {
		switch arg := args[part.argument]; {
		case part.verb == 0:
			text += part.text
		case part.verb == 'q' && couldPrint('q', arg):
			text += "“" + arg[1:len(arg)-1] + "”"
		case p.nested[part.argument]:
			inner := s.read(arg)
			if spelt, ok := spellDuration(arg); ok {
				inner.text = spelt
			} else if inner.letters == 0 && p.vague {
				return "", 0
			}
			text, letters = text+inner.text, letters+inner.letters
		default:
			text += arg
		}
	}
	return text, letters
}

func spellDuration(text string) (spelt string, ok bool) {
	d, err := time.ParseDuration(text)
	switch {
	case err != nil || d <= 0:
		return "", false
	case d%time.Minute == 0:
		return fmt.Sprintf("%d 分钟", d/time.Minute), true
	}
	return fmt.Sprintf("%g 秒", d.Seconds()), true
}

// sentenceEnds finds the spaces between sentences. Those in quotes or brackets are someone else's.
func sentenceEnds(text string) (ends []int) {
	depth := 0
	for i, r := range text {
		switch {
		case r == '“' || r == '(':
			depth++
		case r == '”' || r == ')':
			depth = max(0, depth-1)
		case r == ' ' && depth == 0 && strings.HasSuffix(text[:i], "."):
			ends = append(ends, i)
		}
	}
	return ends
}
