package findings

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Severity is critical, high, medium or low, or empty if none was given.
type Severity string

// Severities are in order, the worst first.
var Severities = []Severity{"critical", "high", "medium", "low", ""}

var severityPatterns = []string{
	`critical|blocker|severe|fatal|P0|严重|致命|紧急`, `high|major|P1|高危|高`, `medium|moderate|med|P2|中等|中危|中`, `low|minor|nit|P3|低危|轻微|低`,
}

const (
	severityWords = `critical|blocker|severe|fatal|high|major|medium|moderate|med|low|minor|nit|P[0-3]|严重|致命|紧急|高危|中等|中危|低危|轻微|高|中|低`
	severityNames = `severity|priority|risk level|level|严重程度|严重性|严重级别|严重度|风险等级|等级|级别|优先级`
	titleNames    = `(?:the )?(?:problem|issue|risk|finding|concern)|问题描述|问题|风险点|风险`
	otherNames    = `why it matters|why this matters|why|what to do(?: about it)?|impact|fix|suggested fix|mitigation|recommendations?|suggestion|description|details?|explanation|` +
		`consequences?|scenario|example|root cause|cause|likelihood|remedy|remediation|solution|proposed (?:fix|solution)|how to fix(?: it)?|what (?:goes|could go) wrong|category|` +
		`后果|场景|解决方案|修复|` + titleNames + `|location|section|rationale|pros|cons|gains?|costs?|说明|影响|建议|修复建议|原因|描述|位置`
	// fieldEnd closes a field's name, however it was emphasised.
	fieldEnd      = `[*_]*\s*[:：][*_]*[ \t]*`
	maxTitleChars = 140
	// titleField is the field of a "Title:" line, in any language.
	titleField = "title"
)

var (
	fieldLine     = lazy(`(?i)^[*_]*(` + severityNames + `|` + quoteNames + `|` + otherNames + `)(?:` + fieldEnd + `|[*_]*$)`)
	titleFields   = lazy(`(?i)^(?:` + titleField + `|` + titleNames + `)$`)
	titlePrefix   = lazy(`(?i)^(\*\*)?(?:` + titleNames + `)(?:\*\*)?\s*[:：]`)
	abbreviation  = lazy(`(?i)(?:^|[^\pL])(?:e\.g|i\.e|vs|etc|cf|approx|incl|excl|esp|fig|sec|resp|viz|u\.s|a\.k\.a|w\.r\.t)$`)
	severityField = lazy(`(?i)(?:` + severityNames + `)` + fieldEnd + `[^\p{L}\n]{0,8}(` + severityWords + `)`)
	severityTag   = lazy(`(?i)[*_]*[\[(（【]\s*[*_]*(?:(?:` + severityNames + `)` + fieldEnd + `)?(` + severityWords + `)(?: ?(?:severity|risk|priority|风险))?[*_]*\s*[\])）】][*_]*` +
		`|^[*_]*(` + severityWords + `)[*_]*\s*(?:[:：|–—]|- )[*_]*|\s[-–—|]\s*[*_]*(?:(?:` + severityNames + `)` + fieldEnd + `)?(` + severityWords + `)[*_]*$`)
	labelSeverity = lazy(`(?i)(?:^|[^a-z])(` + severityWords + `)(?:[^a-z]|$)`)
	leadingBold   = lazy(`^\*\*(.+?)\*\*`)
	titleEnd      = lazy(`[.!?]\s|[。！？：；]|:\s|\s[–—-]\s|—`)
	escapedMark   = lazy(`\\([[:punct:]])`)
	emphasis      = strings.NewReplacer("**", "", "`", "")
	trafficLights = strings.NewReplacer("🔴", "[high]", "🟠", "[medium]", "🟡", "[medium]", "🟢", "[low]")
)

func severityNamed(word string) Severity {
	for i, pattern := range severityPatterns {
		if slices.ContainsFunc(strings.Split(pattern, "|"), func(known string) bool { return strings.EqualFold(known, word) }) {
			return Severities[i]
		}
	}
	return ""
}

// severityOfLabel reads a section's heading or a table's cell.
func severityOfLabel(label string) Severity {
	if utf8.RuneCountInString(label) > 40 {
		return ""
	}
	return cmp.Or(severityIn(labelSeverity, label), severityIn(labelSeverity, trafficLights.Replace(label)))
}

func severityIn(p pattern, text string) Severity {
	if m := p().FindStringSubmatch(text); m != nil {
		return severityNamed(strings.Join(m[1:], ""))
	}
	return ""
}

func itemFrom(heading, text string, sectionSeverity Severity) Item {
	tagged := strings.TrimLeftFunc(heading, isDecoration)
	title := titleOf(tagged)
	if title == "" {
		title = titleInBody(text)
	} else if isTopic(title) {
		title = strings.TrimSuffix(title+": "+titleInBody(text), ": ")
	}
	return Item{
		Title: cmp.Or(title, clip(strings.Join(strings.Fields(text), " "))), Text: text, Quotes: quotesIn(text),
		Severity: cmp.Or(severityIn(severityField, text), severityIn(severityTag, tagged), sectionSeverity, severityIn(severityTag, trafficLights.Replace(heading))),
	}
}

// titleInBody finds the title under a heading such as "Finding 1": in a field
// that names the problem, or else in the first words that are no rating or quote.
func titleInBody(text string) string {
	var first, field string
	for _, raw := range strings.Split(text, "\n")[1:] {
		l := classify(strings.TrimSpace(raw))
		// A field's value may be on the line after its name.
		field = cmp.Or(l.field, field)
		value := fieldLine().ReplaceAllString(l.content, "")
		if !hasWords(value) {
			continue
		}
		title := titleOf(value)
		if titleFields().MatchString(field) && title != "" && severityNamed(title) == "" {
			return title
		}
		if !opensBlocks(field) && !quoteColumn().MatchString(field) && !strings.HasPrefix(value, ">") {
			first = cmp.Or(first, title)
		}
		field = ""
	}
	return first
}

func isDecoration(r rune) bool {
	return unicode.IsSpace(r) || unicode.Is(unicode.So, r) || r == '\ufe0f' || r == '#'
}

func titleOf(heading string) string {
	title := strings.TrimSpace(heading)
	if m := titlePrefix().FindStringSubmatch(title); m != nil {
		title = reopenBold(m[1], title[len(m[0]):])
	}
	if bold := leadingBold().FindStringSubmatch(title); bold != nil && severityNamed(strings.Trim(bold[1], "[]():： ")) == "" && statesSomething(bold[1]) {
		title = bold[1]
	}
	title = strings.TrimLeft(severityTag().ReplaceAllString(title, " "), " :：–—-")
	if bold := leadingBold().FindStringSubmatch(title); bold != nil && statesSomething(bold[1]) {
		title = bold[1]
	}
	if field := severityField().FindStringIndex(title); field != nil {
		title = title[:field[0]]
	}
	title = emphasis.Replace(title)
	for _, end := range titleEnd().FindAllStringIndex(title, -1) {
		start := title[:end[0]]
		// What comes before a colon may be only a topic, as in "Auth: tokens never expire".
		if (title[end[0]] == '.' && abbreviation().MatchString(start[max(0, len(start)-8):])) || (len(start) < maxTitleChars && isTopic(start)) {
			continue
		}
		if len(strings.Fields(start)) > 2 || (hasHan(start) && utf8.RuneCountInString(start) > 5) {
			title = start
			break
		}
	}
	if numberOnly().MatchString(title) {
		return ""
	}
	return clip(strings.Trim(unescape(strings.Join(strings.Fields(title), " ")), " .。:：,，;|*(（–—-"))
}

func statesSomething(lead string) bool { return !isTopic(lead) && !fieldLine().MatchString(lead) }

func clip(title string) string {
	if runes := []rune(title); len(runes) > maxTitleChars {
		return string(runes[:maxTitleChars]) + "…"
	}
	return title
}

func unescape(text string) string { return escapedMark().ReplaceAllString(text, "$1") }

func hasHan(text string) bool { return strings.ContainsFunc(text, isIdeographic) }

func isIdeographic(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
}
