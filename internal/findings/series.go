package findings

import (
	"slices"
	"strings"
)

var offer = lazy(`(?i)^\PL*(?:(?:would|do) you (?:like|want) me|want me to|shall I|let me know|happy to|I can also|if (?:you|it|that|useful|helpful)\b[^.]{0,40}\bI(?: can| could|[’']ll)|如需|如果你?您?需要|需要我|必要であれば)`)

// markRated finds the lines that a severity or a quote shows to be findings.
func markRated(lines []line) {
	for i, l := range lines {
		if l.rank > 0 {
			next := lineAfter(lines, i)
			lines[i].fielded = isSeverityField(next.field) || isQuoteField(next.field)
			lines[i].rated = lines[i].fielded || (taggedSeverity(l.content) != "" && !l.isLabel())
		}
	}
}

func lineAfter(lines []line, at int) line {
	const furthest = 8
	for _, l := range lines[at+1 : min(len(lines), at+furthest)] {
		if hasWords(l.raw) {
			return l
		}
	}
	return line{}
}

// leads reports the head of a numbered finding.
func (l line) leads() bool { return l.number > 0 && (l.fielded || l.rank >= boldRank) }

// followSeries lets the numbers of the findings overrule their markup, which models do not keep to.
func followSeries(lines []line) {
	seen, last := map[string]int{}, 0
	for i, l := range lines {
		if seen[l.name()]++; l.leads() {
			last = i
		}
	}
	var head line
	heads, steps := 0, 0
	for i := range lines {
		l := &lines[i]
		switch ended := i > last && heads > 1; {
		case l.blank():
		case l.leads() && (l.fielded || l.rank >= head.rank || (head.fielded && l.number == head.number+1 && steps != head.number)):
			if head.fielded && l.number == head.number+1 {
				l.rank = max(l.rank, head.rank)
			}
			head, heads, steps = *l, heads+1, 0
		case head.rank == 0 || l.field != "":
		case ended && seen[l.name()] == 1 && l.beginsSection():
			l.rank, l.caption, head = max(l.rank, head.rank), false, line{}
		case ended && l.rank == 0 && followsRule(lines, i) && !slices.ContainsFunc(lines[i:], line.addsFindings):
			l.closing, head = true, line{}
		case l.rank > head.rank || l.rated || ((l.rank == head.rank || l.caption) && (l.isLabel() || isTopic(l.content)) && seen[l.name()] == 1):
			head = line{}
		case l.number > 0:
			if l.number == steps+1 {
				if steps++; head.fielded && l.rank == head.rank {
					l.rank = 0
				}
			}
		case l.rank == head.rank && lineAfter(lines, i).rank < l.rank && !l.isLabel() && (seen[l.name()] > 1 || resumes(lines[i:], head)):
			l.rank = 0
		}
	}
}

// name is the same for a label however it is written.
func (l line) name() string { return strings.ToLower(strings.Trim(l.content, "*_:： ")) }

func (l line) beginsSection() bool {
	standsOut := l.rank >= boldRank || (l.rank == 0 && indentOf(l.raw) == 0 && endsInColon(l.raw))
	return standsOut && (isAside(l.content) || announcesMore(l.content))
}

func (l line) addsFindings() bool {
	return l.field != "" || l.rated || announcesMore(l.content)
}

// resumes reports whether the next finding has the next number.
func resumes(lines []line, head line) bool {
	next := slices.IndexFunc(lines, func(l line) bool { return l.rank > head.rank || (l.rank == head.rank && l.number > 0) })
	return next >= 0 && lines[next].rank == head.rank && lines[next].number == head.number+1
}

func followsRule(lines []line, at int) bool {
	for _, l := range slices.Backward(lines[:at]) {
		if !l.blank() {
			return l.rule
		}
	}
	return false
}

// markOffer finds the offer of more help that ends an answer.
func markOffer(lines []line) {
	for i := len(lines) - 1; i > 1 && !lines[i].rated && lines[i].field == ""; i-- {
		l := lines[i]
		if l.rank >= headingRank {
			return
		}
		if lines[i-1].blank() && l.number == 0 && l.content == strings.TrimRight(l.raw, " ") && senses(l.content).has(personal) && offer().MatchString(l.content) {
			lines[i].closing = true
		}
	}
}
