package findings

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

var ellipsis = lazy(`\.{3,}|…+`)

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
