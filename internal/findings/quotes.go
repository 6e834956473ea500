package findings

import (
	"slices"
	"strings"
	"unicode/utf8"
)

const leastQuoteBytes = 15

var (
	blockQuote = lazy(`(?m)(?:^[ \t]*>.*\n?)+`)
	noQuote    = lazy(`(?i)^[^\pL\d]*(?:(?:n/a|na|none(?: found)?|无|なし|keine?s?)(?:\s*[(（–—,，;:.-].*)?|(?:no (?:direct |specific |relevant )?(?:quote|passage)|not (?:stated|mentioned|addressed|applicable|covered)|` +
		`(?:文档|原文|全文)?中?未(?:提及|提到|涉及|说明)|該当なし|記載なし).*)?[^\pL\d]*$|^(?:\([^()]*\)|（[^（）]*）)\.?$`)
	code    = lazy("(?s)```.*?```|`[^`\n]*`")
	closers = map[rune]string{'"': `"`, '“': "”", '„': `“”"`, '«': "»", '「': "」", '『': "』"}
)

// span is a passage in quotation marks. Its bounds include them.
type span struct {
	start, end int
	words      string
}

func spansIn(text string) []span {
	var spans []span
	for at := 0; ; {
		open := strings.IndexAny(text[at:], `"“„«「『`)
		if open < 0 {
			return spans
		}
		mark, size := utf8.DecodeRuneInString(text[at+open:])
		at += open + size
		if end := closeOf(mark, text[at:]); end > 0 {
			_, closer := utf8.DecodeRuneInString(text[at+end:])
			spans = append(spans, span{at - size, at + end + closer, strings.TrimSpace(text[at : at+end])})
			at += end + closer
		}
	}
}

// closeOf finds the mark that ends a quotation on its line, past any quotation inside it.
func closeOf(mark rune, text string) int {
	const longest, deepest = 4000, 3
	first, depth := -1, 0
	for at, r := range text[:min(len(text), longest)] {
		switch closes := strings.ContainsRune(closers[mark], r); {
		case r == '\n', depth > deepest:
			return first
		case r == mark && (!closes || (at > 0 && text[at-1] == ' ' && strings.IndexFunc(text[at+1:], isWordRune) == 0)):
			depth++
		case closes && depth == 0:
			return at
		case closes:
			if depth--; first < 0 {
				first = at
			}
		}
	}
	return first
}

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
	var cited, blocks, inline []string
	var rest strings.Builder
	from := 0
	for _, field := range labelled(text, quoteNames) {
		if field.name >= from {
			value, size := passageAt(text[field.value:])
			cited = append(cited, quotesOfField(value)...)
			rest.WriteString(text[from:field.name])
			from = field.value + size
		}
	}
	text = rest.String() + text[from:]
	if strings.Contains(text, ">") {
		for _, block := range blockQuote().FindAllString(text, -1) {
			blocks = append(blocks, quotesOfField(unquoteBlock(block))...)
		}
	}
	if strings.Contains(text, "`") {
		text = code().ReplaceAllString(text, "")
	}
	for _, s := range spansIn(text) {
		if len(s.words) >= leastQuoteBytes {
			inline = append(inline, unescape(s.words))
		}
	}
	return [3][]string{cited, blocks, inline}
}

// passageAt returns the value of a quote field: a block of code, a block quote, or the rest of the line.
func passageAt(text string) (passage string, size int) {
	first := firstLine(text)
	switch name, _ := fieldOf(strings.TrimLeft(first, "-*# ")); {
	case strings.HasPrefix(first, "```") && strings.Count(first, "```") == 1:
		body, _, _ := strings.Cut(text[len(first):], "```")
		return "“" + strings.Join(strings.Fields(body), " ") + "”", min(len(text), len(first)+len(body)+len("```"))
	case strings.HasPrefix(first, ">"):
		block := blockQuote().FindString(text)
		return unquoteBlock(block), len(block)
	case name != "" && strings.ContainsAny(first, ":："):
		return "", 0
	}
	return strings.TrimRight(first, "| "), len(first)
}

func unquoteBlock(block string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(block, ">", "")), " ")
}

// quotesOfField reads a value that is meant as a quote: its spans in quotation marks, or else all of it.
func quotesOfField(value string) []string {
	if value = strings.Trim(value, "*_[] \t"); value == "" {
		return nil
	}
	var quotes []string
	spans := spansIn(value)
	for _, s := range spans {
		if spans[0].start == 0 || s.end-s.start >= leastQuoteBytes {
			quotes = append(quotes, s.words)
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
