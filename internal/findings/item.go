package findings

import (
	"cmp"
	"regexp"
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
	quoteNames    = `quote|quoted passage|passage|excerpt|evidence|citation|原文引用|原文|引用|依据|证据`
	otherNames    = `why it matters|why this matters|why|what to do(?: about it)?|impact|fix|suggested fix|mitigation|recommendations?|suggestion|description|details?|explanation|` +
		`problem|issue|risk|location|section|rationale|pros|cons|gains?|costs?|说明|影响|建议|修复建议|原因|描述|位置`
	// fieldEnd closes a field's name, however it was emphasised.
	fieldEnd        = `[*_]*\s*[:：][*_]*[ \t]*`
	maxTitleChars   = 140
	leastQuoteBytes = 15
)

var (
	fieldLine     = regexp.MustCompile(`(?i)^[*_]*(?:` + severityNames + `|` + quoteNames + `|` + otherNames + `)(?:` + fieldEnd + `|[*_]*$)`)
	severityField = regexp.MustCompile(`(?i)(?:` + severityNames + `)` + fieldEnd + `[^\p{L}\n]{0,8}(` + severityWords + `)`)
	severityTag   = regexp.MustCompile(`(?i)[*_]*[\[(（【]\s*[*_]*(?:(?:` + severityNames + `)` + fieldEnd + `)?(` + severityWords + `)(?: ?(?:severity|risk|priority|风险))?[*_]*\s*[\])）】][*_]*` +
		`|^[*_]*(` + severityWords + `)[*_]*\s*(?:[:：|–—]|- )[*_]*|\s[-–—|]\s*[*_]*(?:(?:` + severityNames + `)` + fieldEnd + `)?(` + severityWords + `)[*_]*$`)
	labelSeverity = regexp.MustCompile(`(?i)(?:^|[^a-z])(` + severityWords + `)(?:[^a-z]|$)`)
	quoteField    = regexp.MustCompile(`(?i)(?:^|[^a-z])(?:` + quoteNames + `)` + fieldEnd + `\s*(?:>\s*)?(.+)`)
	blockQuote    = regexp.MustCompile(`(?m)(?:^[ \t]*>.*\n?)+`)
	quoted        = regexp.MustCompile(`"([^"\n]+)"|“([^”\n]+)”|「([^」\n]+)」`)
	noQuote       = regexp.MustCompile(`(?i)^[^\pL\d]*(n/?a|none|no quote|not (stated|mentioned|addressed).*|无)?[^\pL\d]*$`)
	leadingBold   = regexp.MustCompile(`^\*\*(.+?)\*\*`)
	titleEnd      = regexp.MustCompile(`[.!?]\s|[。！？：；]|:\s|\s[–—-]\s|—`)
	escapedMark   = regexp.MustCompile("\\\\([[:punct:]])")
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

func severityIn(pattern *regexp.Regexp, text string) Severity {
	if m := pattern.FindStringSubmatch(text); m != nil {
		return severityNamed(strings.Join(m[1:], ""))
	}
	return ""
}

func itemFrom(heading, text string, sectionSeverity Severity) Item {
	tagged := strings.TrimLeftFunc(heading, isDecoration)
	title := titleOf(tagged)
	for _, later := range strings.Split(text, "\n")[1:] {
		// A heading that is only "Finding 1" leaves the title to the next line.
		if title == "" {
			title = titleOf(fieldLine.ReplaceAllString(classify(later).content, ""))
		}
	}
	return Item{
		Title: cmp.Or(title, clip(strings.Join(strings.Fields(text), " "))), Text: text, Quote: quoteIn(text),
		Severity: cmp.Or(severityIn(severityField, text), severityIn(severityTag, tagged), sectionSeverity, severityIn(severityTag, trafficLights.Replace(heading))),
	}
}

func isDecoration(r rune) bool {
	return unicode.IsSpace(r) || unicode.Is(unicode.So, r) || r == '\ufe0f' || r == '#'
}

func titleOf(heading string) string {
	title := strings.TrimSpace(heading)
	if bold := leadingBold.FindStringSubmatch(title); bold != nil && severityNamed(strings.Trim(bold[1], "[]():： ")) == "" {
		title = bold[1]
	}
	title = strings.TrimLeft(severityTag.ReplaceAllString(title, " "), " :：–—-")
	if bold := leadingBold.FindStringSubmatch(title); bold != nil {
		title = bold[1]
	}
	if field := severityField.FindStringIndex(title); field != nil {
		title = title[:field[0]]
	}
	title = emphasis.Replace(title)
	for _, end := range titleEnd.FindAllStringIndex(title, -1) {
		// What comes before a colon may be only a topic, as in "Auth: tokens never expire".
		if start := title[:end[0]]; len(strings.Fields(start)) > 2 || (hasHan(start) && utf8.RuneCountInString(start) > 5) {
			title = start
			break
		}
	}
	return clip(strings.Trim(unescape(strings.Join(strings.Fields(title), " ")), " .。:：,，;|*(（–—-"))
}

func clip(title string) string {
	if runes := []rune(title); len(runes) > maxTitleChars {
		return string(runes[:maxTitleChars]) + "…"
	}
	return title
}

func unescape(text string) string { return escapedMark.ReplaceAllString(text, "$1") }

// quoteIn prefers a labelled quote to a block quote, and that to words in quotation marks.
func quoteIn(text string) string {
	if field := quoteField.FindStringSubmatch(text); field != nil {
		return bareQuote(field[1])
	}
	if block := blockQuote.FindString(text); block != "" {
		return bareQuote(strings.Join(strings.Fields(strings.ReplaceAll("\n"+strings.TrimSpace(block), ">", "")), " "))
	}
	for _, m := range quoted.FindAllStringSubmatch(text, -1) {
		if words := m[1] + m[2] + m[3]; len(words) >= leastQuoteBytes {
			return unescape(words)
		}
	}
	return ""
}

func bareQuote(value string) string {
	value = strings.Trim(value, "*_ \t")
	if m := quoted.FindStringSubmatch(value); m != nil && (strings.HasPrefix(value, m[0]) || len(m[0]) >= leastQuoteBytes) {
		value = m[1] + m[2] + m[3]
	} else if noQuote.MatchString(value) {
		return ""
	}
	return unescape(strings.Trim(value, "\"“”'`*_ "))
}

func hasHan(text string) bool { return strings.ContainsFunc(text, isIdeographic) }

func isIdeographic(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
}
