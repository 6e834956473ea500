package findings

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const (
	quoteNames      = `quotes?|quoted passage|passage|excerpt|evidence|citation|原文引用|原文|引用|依据|证据`
	leastQuoteBytes = 15
)

var (
	quoteField = lazy(`(?i)(?:^|[^a-z])(?:` + quoteNames + `)` + fieldEnd + `\s*(?:>\s*)?(.+)`)
	blockQuote = lazy(`(?m)(?:^[ \t]*>.*\n?)+`)
	quoted     = lazy(`"([^"\n]+)"|“([^”\n]+)”|「([^」\n]+)」`)
	noQuote    = lazy(`(?i)^[^\pL\d]*(n/?a|none(?: found)?|no quote|not (stated|mentioned|addressed).*|无)?[^\pL\d]*$`)
	code       = lazy("(?s)```.*?```|`[^`\n]*`")
	ellipsis   = lazy(`\.{3,}|…+`)
)

// quotesIn returns labelled quotes, then block quotes, then words in quotation marks.
func quotesIn(text string) []string {
	var quotes []string
	for _, kind := range quotesByKind(text) {
		for _, quote := range kind {
			if len(quotes) < maxItems && !slices.ContainsFunc(quotes, func(earlier string) bool { return strings.Contains(earlier, quote) }) {
				quotes = append(quotes, quote)
			}
		}
	}
	return quotes
}

// evidenceIn returns only the most deliberate kind of quote, since an argument also quotes its opponent.
func evidenceIn(text string) []string {
	for _, kind := range quotesByKind(text) {
		if len(kind) > 0 {
			return kind
		}
	}
	return nil
}

func quotesByKind(text string) [3][]string {
	var labelled, blocks, inline []string
	for _, field := range quoteField().FindAllStringSubmatch(text, -1) {
		labelled = append(labelled, quotesOfField(field[1])...)
	}
	text = quoteField().ReplaceAllString(text, "")
	for _, block := range blockQuote().FindAllString(text, -1) {
		blocks = append(blocks, quotesOfField(strings.Join(strings.Fields(strings.ReplaceAll(block, ">", "")), " "))...)
	}
	for _, m := range quoted().FindAllStringSubmatch(code().ReplaceAllString(text, ""), -1) {
		if words := m[1] + m[2] + m[3]; len(words) >= leastQuoteBytes {
			inline = append(inline, unescape(words))
		}
	}
	return [3][]string{labelled, blocks, inline}
}

// quotesOfField reads a value that is meant as a quote: its spans in quotation marks, or else all of it.
func quotesOfField(value string) []string {
	value = strings.Trim(value, "*_[] \t")
	var quotes []string
	spans := quoted().FindAllStringSubmatch(value, -1)
	for _, m := range spans {
		if strings.HasPrefix(value, spans[0][0]) || len(m[0]) >= leastQuoteBytes {
			quotes = append(quotes, m[1]+m[2]+m[3])
		}
	}
	if len(quotes) == 0 {
		quotes = []string{value}
	}
	for i, quote := range quotes {
		quotes[i] = unescape(strings.Trim(quote, "\"“”'`*_ "))
	}
	return slices.DeleteFunc(quotes, noQuote().MatchString)
}

// Document is the text under review, prepared for checking quotes.
type Document struct {
	essence string
	// Partial says that some of it is in files that Parley does not read, so a quote that is not found may still be there.
	Partial bool
}

// NewDocument prepares a document.
func NewDocument(text string) *Document { return &Document{essence: essence(text)} }

// Absent returns the quotes that are not in the document.
func (d *Document) Absent(quotes []string) []string {
	return slices.DeleteFunc(slices.Clone(quotes), d.contains)
}

// contains reports whether a quote's words are in the document, in order. It
// forgives case, spacing, punctuation and markup, and an ellipsis for what is left out.
func (d *Document) contains(quote string) bool {
	rest, found := d.essence, false
	for _, part := range ellipsis().Split(quote, -1) {
		if words := essence(part); words != "" {
			if _, rest, found = strings.Cut(rest, words); !found {
				return false
			}
		}
	}
	return found
}

func essence(text string) string {
	return strings.Map(func(r rune) rune {
		if isWordRune(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(lineNumber().ReplaceAllString(text, "")))
}

// lineNumber is how bundled code is numbered. A quote of it has no numbers, or other ones.
var lineNumber = lazy(`(?m)^ *\d+\| `)

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
