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
	r.takeAfterthoughts()
	for _, e := range r.items {
		items = append(items, r.partsOf(e)...)
	}
	kept := min(len(items), maxItems)
	for _, item := range items[kept:] {
		r.leave(item.Text)
	}
	return items[:kept], strings.Join(r.unused, "\n\n")
}

// reading is one way to divide an answer.
type reading struct {
	items  []entry
	unused []string
	// skipped says that a summary or the like was passed over.
	skipped bool
}

func (r *reading) add(e entry, under line) {
	e.under, e.after = under, len(r.unused)
	r.items = append(r.items, e)
}

func (r *reading) leave(text string) {
	if hasWords(text) {
		r.unused = append(r.unused, strings.TrimSpace(text))
	}
}

// partsOf returns an entry, or the findings that its prose sets apart with no markup.
func (r *reading) partsOf(e entry) []Item {
	if e.Whole {
		severity := severityOfHeading(e.under.content)
		for _, divide := range []func(string, Severity) (string, []Item){countedOff, quotedOff, titledOff} {
			if intro, parts := divide(e.Text, severity); parts != nil {
				r.leave(intro)
				return parts
			}
		}
	}
	return []Item{e.Item}
}

// listed counts the items that their author set apart.
func (r *reading) listed() int {
	return len(slices.DeleteFunc(slices.Clone(r.items), func(e entry) bool { return e.Whole }))
}

// onlyRemarksOn reports lists that are beside some JSON or YAML, and have neither it nor a finding's form.
func (r *reading) onlyRemarksOn(data entry) bool {
	return !slices.ContainsFunc(r.items, func(e entry) bool { return !e.Whole && (e.formed || strings.Contains(e.Text, data.Title)) })
}

func read(answer string) reading {
	if findsNothing(answer) {
		return reading{unused: []string{strings.TrimSpace(answer)}}
	}
	data := scanData(answer)
	fromData := fuller(data.read)
	if data.dominant && len(fromData.items) > 0 {
		return fromData
	}
	lines, size := outline(unwrap(answer)), utf8.RuneCountInString(answer)
	var praised []line
	fromText := fuller(func(skipAsides bool) reading {
		s := splitter{lines: lines, size: size, skipAsides: skipAsides}
		s.run()
		s.dropRepeats()
		s.dropPremises()
		s.dropApprovals()
		s.dropFraming()
		praised = s.praise
		return s.reading
	})
	switch {
	case data.listsFindings() && len(fromData.items) > 0 && (fromText.listed() == 0 || (len(fromData.items) > 1 && fromText.onlyRemarksOn(fromData.items[0]))):
		return fromData
	case fromText.listed() > 0 && !fromText.onlyIllustrates(answer):
		return fromText
	case len(praised) == 0:
		return reading{items: []entry{wholeItem(strings.TrimSpace(answer), "")}}
	}
	return wholeWithout(lines, praised)
}

// fuller skips summaries and the like, unless most of the findings are in them, or all but the lesser ones.
func fuller(read func(skipAsides bool) reading) reading {
	skipping := read(true)
	if !skipping.skipped {
		return skipping
	}
	all := read(false)
	onlyLesser := !slices.ContainsFunc(skipping.items, func(e entry) bool { return !senses(e.under.content).has(further) })
	// Questions outnumber the findings without being the findings.
	stated := reading{items: slices.DeleteFunc(slices.Clone(all.items), func(e entry) bool { return questionsHeading().MatchString(e.under.content) })}
	if stated.listed() > 2*skipping.listed() || (onlyLesser && all.listed() > skipping.listed() && isSummary(all.items[0].under.content)) {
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
		r.items = []entry{wholeItem(text, "")}
	}
	return r
}

func wholeItem(text string, severity Severity) entry {
	e := entryFrom(line{content: firstLine(text)}, text, severity)
	e.Whole = true
	return e
}
