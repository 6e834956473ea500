// Package findings reads what models really write when they are asked for a
// list of findings, for positions on them, or for groups of them.
package findings

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Item is one finding in one answer.
type Item struct {
	Title    string
	Severity Severity
	// Quotes are all the passages that it quotes, the one that it rests on first.
	Quotes []string
	// Text is the finding in its author's own words.
	Text string
	// Whole marks prose that could not be split, and may hold several findings.
	Whole bool
}

// maxItems keeps a runaway answer from swamping the debate.
const maxItems = 200

// Split returns an answer's findings, and all of its text that is in none of
// them. An answer that cannot be split is one finding.
func Split(answer string) (items []Item, unused string) {
	answer = dedent(strings.ReplaceAll(answer, "\r\n", "\n"))
	if strings.TrimSpace(answer) == "" {
		return nil, ""
	}
	r := read(answer)
	if len(r.items) > maxItems {
		for _, item := range r.items[maxItems:] {
			r.leave(item.Text)
		}
		r.items = r.items[:maxItems]
	}
	return r.items, strings.Join(r.unused, "\n\n")
}

// reading is one way to divide an answer.
type reading struct {
	items  []Item
	unused []string
}

func (r *reading) leave(text string) {
	if hasWords(text) {
		r.unused = append(r.unused, strings.TrimSpace(text))
	}
}

// listed counts the items that their author set apart.
func (r *reading) listed() int {
	return len(slices.DeleteFunc(slices.Clone(r.items), func(item Item) bool { return item.Whole }))
}

func read(answer string) reading {
	data := scanJSON(answer)
	fromJSON := fuller(data.read)
	if data.dominant && len(fromJSON.items) > 0 {
		return fromJSON
	}
	lines, size := outline(unwrap(answer)), utf8.RuneCountInString(answer)
	var praised []line
	fromText := fuller(func(skipAsides bool) reading {
		s := splitter{lines: lines, size: size, skipAsides: skipAsides}
		s.run()
		praised = s.praise
		return s.reading
	})
	switch {
	case fromText.listed() > 0:
		return fromText
	case data.listsFindings() && len(fromJSON.items) > 0:
		return fromJSON
	case len(praised) == 0:
		return reading{items: []Item{wholeItem(strings.TrimSpace(answer), "")}}
	}
	return wholeWithout(lines, praised)
}

// fuller skips summaries and the like, unless most of the findings are in them.
func fuller(read func(skipAsides bool) reading) reading {
	skipping, all := read(true), read(false)
	if all.listed() > 2*skipping.listed() {
		return all
	}
	return skipping
}

// wholeWithout makes one finding of everything but the praise.
func wholeWithout(lines, praise []line) reading {
	var r reading
	r.leave(joinLines(praise))
	var rest []line
	for _, l := range lines {
		switch {
		case len(praise) > 0 && l == praise[0]:
			praise = praise[1:]
		case len(rest) == 0 && (l.isLabel() || l.blank()):
			r.leave(l.raw)
		default:
			rest = append(rest, l)
		}
	}
	if text := joinLines(rest); hasWords(text) {
		r.items = []Item{wholeItem(text, "")}
	}
	return r
}

var wrapped = lazy("(?s)^\\s*`{3,}(?:markdown|md|text)?\n(.*)\n`{3,}\\s*$")

// unwrap takes off a fence that is around the whole answer.
func unwrap(answer string) string {
	if inner := wrapped().FindStringSubmatch(answer); inner != nil {
		return inner[1]
	}
	return answer
}

func wholeItem(text string, severity Severity) Item {
	item := itemFrom(firstLine(text), text, severity)
	item.Whole = true
	return item
}

func joinLines(lines []line) string {
	return strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(rawText(lines)), "\n---"))
}

func rawText(lines []line) string {
	var text strings.Builder
	for _, l := range lines {
		text.WriteString(l.raw + "\n")
	}
	return text.String()
}

func firstLine(text string) string {
	first, _, _ := strings.Cut(text, "\n")
	return first
}

func hasWords(text string) bool { return strings.ContainsFunc(text, isWordRune) }
