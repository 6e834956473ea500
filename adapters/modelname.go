package adapters

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

var (
	// modelWord keeps a version whole, so that 5 is not 5.1, and 4o is not o4.
	modelWord   = regexp.MustCompile(`\b[a-z]\d+(?:[._-]\d+)*|\d+(?:[._-]\d+)*(?:[a-z]\b)?|\pL+`)
	versionDots = strings.NewReplacer("-", ".", "_", ".")
	// spokenModel finds the name in a label such as "Open mode picker, currently Flash".
	spokenModel = regexp.MustCompile(`(?i)(?:[:：]|\bcurrently\b|\bcurrent model is\b)\s*(\S.*)$`)
	// smallerKinds make another model of a name, so are never taken as understood.
	smallerKinds = []string{"mini", "lite", "nano"}
	fillerWords  = []string{"model", "models", "mode", "select", "choose", "模型", "选择"}
)

// modelLabel is what a picker says of its model, to the eye and to a screen reader.
type modelLabel struct{ Shown, Spoken string }

// modelIn returns the model's name in a label, or "" if it has none.
func (p *profile) modelIn(label modelLabel) string {
	name := label.Shown
	if named := spokenModel.FindStringSubmatch(name); named != nil {
		name = named[1]
	}
	if named := spokenModel.FindStringSubmatch(label.Spoken); len(p.nameWords(name)) == 0 && named != nil {
		name = named[1]
	}
	if len(p.nameWords(name)) == 0 {
		return ""
	}
	runes := []rune(strings.TrimRight(name, " ▾▼⌄˅"))
	return string(runes[:min(len(runes), activityChars)])
}

// nameWords reduces a name to the sorted words that tell it from the site's other models.
func (p *profile) nameWords(name string) []string {
	for canonical, others := range p.ModelAliases {
		if slices.ContainsFunc(others, func(other string) bool { return strings.EqualFold(other, strings.TrimSpace(name)) }) {
			name = canonical
		}
	}
	var words []string
	for _, word := range modelWord.FindAllString(strings.ToLower(norm.NFKC.String(name)), -1) {
		isWord := func(other string) bool { return strings.EqualFold(other, word) }
		if !isWord(p.Name) && !slices.ContainsFunc(p.Aliases, isWord) && !slices.Contains(fillerWords, word) {
			words = append(words, versionDots.Replace(word))
		}
	}
	slices.Sort(words)
	return words
}

// fit is how well a name answers to the one that was asked for.
type fit int

const (
	noFit fit = iota
	// partFit has every word that was asked for, and others.
	partFit
	// familyFit adds only a version.
	familyFit
	exactFit
)

func (p *profile) fitOf(wanted, name string) fit {
	asked, rest := p.nameWords(wanted), p.nameWords(name)
	for _, word := range asked {
		i := slices.Index(rest, word)
		if i < 0 {
			return noFit
		}
		rest = slices.Delete(rest, i, i+1)
	}
	switch {
	case strings.EqualFold(strings.TrimSpace(wanted), name) || (len(asked) > 0 && len(rest) == 0):
		return exactFit
	case len(asked) == 0 || slices.ContainsFunc(rest, func(word string) bool { return slices.Contains(smallerKinds, word) }):
		return noFit
	case !slices.ContainsFunc(rest, func(word string) bool { return !unicode.IsDigit(rune(word[0])) }):
		return familyFit
	}
	return partFit
}

// bestFits returns the entries that fit a name best. More than one means that it is ambiguous.
func (p *profile) bestFits(wanted string, entries []entry) (best []entry, how fit) {
	for _, e := range entries {
		switch f := p.fitOf(wanted, e.Name); {
		case f > how:
			best, how = []entry{e}, f
		case f == how && f != noFit:
			best = append(best, e)
		}
	}
	return best, how
}

// labelled returns the name of the one entry that a picker's label stands for, or "".
// A label may add to the name, as "Sonnet 4.6 Adaptive" does, or shorten it.
func (p *profile) labelled(label string, entries []entry) string {
	if best, how := p.bestFits(label, entries); len(best) == 1 && how >= familyFit {
		return best[0].Name
	}
	name, most := "", 0
	for _, e := range entries {
		if words := len(p.nameWords(e.Name)); p.fitOf(e.Name, label) != noFit && words >= most {
			if name = e.Name; words == most {
				name = ""
			}
			most = words
		}
	}
	return name
}
