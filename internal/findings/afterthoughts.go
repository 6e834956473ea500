package findings

import (
	"slices"
	"strings"
)

const (
	// newSubject brings in something else, where furthermore may only go on with the same thing.
	newSubject = `(?:(?:and|oh|just),? )?(?:one (?:more|last|final|other|further) (?:thing|point|issue|risk|concern|problem|gap|worry)|a (?:final|last|further|separate) (?:issue|risk|concern|problem|gap|worry))(?: that| is(?: that)?)?` +
		`|(?:separately|unrelated(?:ly| to (?:these|the above))?)[*_]*[,:]|on a (?:separate|different) note|by the way|p\.? ?s\b\.?|I (?:almost|nearly) (?:missed|forgot)(?: this| one| that| to mention(?: that)?)*` +
		`|I also noticed?(?: that)?|(?:最后)?再?补充一点|还有一[点个](?:问题|风险)?|最后一[点个](?:问题|风险)?|顺便(?:一提|说一下)`
	furthermore = `(?:also|additionally|in addition|finally|lastly|besides|furthermore)[*_]*,|另外|此外|最后`
	seeing      = `I (?:noticed?|should (?:mention|flag|note)|would (?:flag|note))(?: that)? `
)

var (
	// afterthought's groups are the two kinds of opening.
	afterthought = lazy(`(?im)(?:^|[.!?] +|[。！？])[*_]*(?:(` + newSubject + `)|(` + furthermore + `))[*_]*(?:[,:，：—– -][*_]*)+(?:` + seeing + `)?`)
	aboutReview  = lazy(`(?i)\b(?:these|the above|(?:this|my) (?:review|assessment)|I (?:(?:did|have|could|can) ?(?:not|n[’']t) (?:been able to )?(?:review|check|verif|read|assess|cover|look|test)|assum|hope|like))` +
		`|^(?:consider|please|do not|don[’']t|thank|good luck)|以上|上述|本次评审|^(?:建议|请|祝)`)
)

// takeAfterthoughts makes findings of faults that come up in an answer's closing words, with no finding's form.
func (r *reading) takeAfterthoughts() {
	if r.listed() == 0 {
		return
	}
	last := &r.items[len(r.items)-1]
	closing := slices.Clone(r.unused[last.after:])
	r.unused = r.unused[:last.after]
	if tail := last.cutAfterthought(); tail != "" {
		closing = slices.Insert(closing, 0, tail)
	}
	for _, text := range closing {
		if isPraise(classify(firstLine(text)).content) || strings.Contains(text, "```") {
			r.leave(text)
			continue
		}
		var passed []string
		for paragraph := range strings.SplitSeq(text, "\n\n") {
			at, said, _ := afterthoughtIn(paragraph)
			if said == "" {
				passed = append(passed, paragraph)
				continue
			}
			r.leave(strings.Join(append(passed, paragraph[:at]), "\n\n"))
			r.add(entryFrom(line{content: capitalised(firstLine(said))}, strings.TrimSpace(paragraph[at:]), ""), line{})
			passed = nil
		}
		r.leave(strings.Join(passed, "\n\n"))
	}
}

// cutAfterthought removes the paragraphs at the end of a finding that have turned to something else.
func (e *entry) cutAfterthought() (tail string) {
	if e.head.rank == 0 || e.Whole || strings.Contains(e.Text, "```") {
		return ""
	}
	paragraphs := strings.Split(e.Text, "\n\n")
	for i := 1; i < len(paragraphs); i++ {
		at, said, turns := afterthoughtIn(paragraphs[i])
		if said == "" || at > 0 || (!turns && hasWords(paragraphs[i-1])) {
			continue
		}
		if tail = strings.Join(paragraphs[i:], "\n\n"); slices.ContainsFunc(outline(tail)[1:], func(l line) bool { return l.field != "" }) {
			return ""
		}
		e.Text = strings.TrimSpace(strings.TrimSuffix(strings.Join(paragraphs[:i], "\n\n"), "\n---"))
		e.Quotes = quotesIn(e.Text)
		return tail
	}
	return ""
}

// afterthoughtIn returns where one begins in a paragraph of prose, what it says after its opening, and whether that changes the subject.
func afterthoughtIn(paragraph string) (at int, said string, turns bool) {
	const fewestBytes = 24
	if first := classify(firstLine(paragraph)); (first.inList() && !strings.HasPrefix(paragraph, "**")) || first.tableRow || indentOf(paragraph) > 0 || strings.HasPrefix(paragraph, ">") {
		return 0, "", false
	}
	m := afterthought().FindStringSubmatchIndex(paragraph)
	if m == nil {
		return 0, "", false
	}
	said, turns = strings.TrimSpace(paragraph[m[1]:]), m[2] >= 0
	opening := firstLine(said)
	if len(said) < fewestBytes || aboutReview().MatchString(opening) || offer().MatchString(opening) || asksOrCommands(opening) {
		return 0, "", false
	}
	if !statesFault(said) && (!turns || approves().MatchString(said)) {
		return 0, "", false
	}
	return len(strings.TrimRight(paragraph[:max(m[2], m[4])], "*_")), said, turns
}
