package findings

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/parley-chat/parley/internal/brief"
)

const maxTitleChars = 140

var (
	abbreviation = lazy(`(?i)(?:^|[^\pL])(?:e\.g|i\.e|vs|etc|cf|approx|incl|excl|esp|fig|sec|resp|viz|u\.s|a\.k\.a|w\.r\.t|z\. ?b|bzw)$`)
	titleEnd     = lazy(`[.!?]\s|[。！？：；]|:\s|\s[–—-]\s|—`)
	onlyCounts   = lazy(`(?i)^(?:one|a|another) (?:(?:small|smaller|minor|last|final|more|other) )*(?:point|thing|note|issue|nit)$`)
	escapedMark  = lazy(`\\([[:punct:]])`)
	emphasis     = strings.NewReplacer("**", "", "`", "")
)

func entryFrom(head line, text string, sectionSeverity Severity) entry {
	tagged := strings.TrimLeftFunc(head.content, isDecoration)
	title := titleOf(tagged)
	switch {
	case title == "", onlyCounts().MatchString(title):
		title = cmp.Or(titleInBody(text), title)
	case isTopic(title), namesOnlyAPart(head, title, text):
		title = strings.TrimSuffix(title+": "+titleInBody(text), ": ")
	}
	if title == "" {
		title = brief.Line(text, maxTitleChars)
	}
	own := cmp.Or(statedSeverity(text), taggedSeverity(tagged))
	e := entry{head: head, formed: own != "" || head.fielded || head.leads()}
	e.Item = Item{Title: title, Text: text, Quotes: quotesIn(text), Severity: cmp.Or(own, sectionSeverity)}
	if e.Severity == "" {
		e.Severity = cmp.Or(taggedSeverity(trafficLights.Replace(head.content)), severityInProse(text))
	}
	return e
}

// namesOnlyAPart reports a heading such as "Rollout" over a line that has a title of its own.
func namesOnlyAPart(head line, title, text string) bool {
	oneWord := isBrief(title, 1) || (hasHan(title) && isBrief(title, 2))
	if head.rank < headingRank || !oneWord {
		return false
	}
	return slices.ContainsFunc(strings.Split(text, "\n")[1:], func(raw string) bool {
		l := classify(raw)
		return isTitleField(l.field) || (l.rank == bulletRank && l.content != l.raw && statesSomething(leadingBold(l.content)))
	})
}

// titleInBody finds the title under a heading such as "Finding 1": in a field
// that names the problem, or else in the first words that are no rating or quote.
func titleInBody(text string) string {
	var first, field string
	for _, raw := range strings.Split(text, "\n")[1:] {
		l := classify(strings.TrimSpace(raw))
		// A field's value may be on the line after its name.
		field = cmp.Or(l.field, field)
		_, value := fieldOf(l.content)
		if !hasWords(value) || (l.field == "" && isGroup(value)) {
			continue
		}
		title := titleOf(value)
		if isTitleField(field) && title != "" && severityNamed(title) == "" {
			return title
		}
		if !opensBlocks(field) && !isQuoteField(field) && !strings.HasPrefix(value, ">") {
			first = cmp.Or(first, title)
		}
		field = ""
	}
	return first
}

func titleOf(heading string) string {
	title := strings.TrimSpace(heading)
	if name, value := fieldOf(title); isTitleField(name) && value != "" {
		title = reopenBold("**", value)
	}
	if bold := leadingBold(title); statesSomething(bold) && severityNamed(bold) == "" {
		title = bold
	}
	title, _ = untag(title)
	title = strings.TrimLeftFunc(strings.TrimLeft(title, " :：–—-"), isDecoration)
	if bold := leadingBold(title); statesSomething(bold) {
		title = bold
	}
	for _, field := range labelled(title, severityNames) {
		if leadingSeverity(ahead(title, field.value)) != "" {
			title = title[:field.name]
			break
		}
	}
	title = emphasis.Replace(title)
	for _, end := range titleEnd().FindAllStringIndex(title, -1) {
		start := title[:end[0]]
		// What comes before a colon may be only a topic, as in "Auth: tokens never expire".
		if (title[end[0]] == '.' && abbreviation().MatchString(start[max(0, len(start)-8):])) || (len(start) < maxTitleChars && (isTopic(start) || onlyAnnounces(start))) {
			continue
		}
		if words := len(strings.Fields(start)); words > 2 || (words == 2 && title[end[0]] == '.' && statesFault(start)) || (hasHan(start) && utf8.RuneCountInString(start) > 5) {
			title = start
			break
		}
	}
	if isNumber(title) {
		return ""
	}
	title = strings.TrimRightFunc(unescape(strings.Join(strings.Fields(title), " ")), func(r rune) bool { return r != '#' && isDecoration(r) })
	return brief.Clip(strings.Trim(title, " .。:：,，;|*(（–—-"), maxTitleChars)
}

func statesSomething(lead string) bool {
	name, _ := fieldOf(lead)
	return lead != "" && name == "" && !isTopic(lead)
}

// isNumber reports text such as "3." or "R-2", with no word in it.
func isNumber(text string) bool {
	text = strings.TrimFunc(text, func(r rune) bool { return !isWordRune(r) })
	if text != "" && text[0] >= 'A' && text[0] <= 'Z' {
		text = text[1:]
	}
	return strings.Trim(strings.TrimPrefix(text, "-"), "0123456789") == ""
}

func unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	return escapedMark().ReplaceAllString(text, "$1")
}
