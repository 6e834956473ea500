package findings

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// quotedOff divides prose that quotes the document and comments, several times over.
func quotedOff(text string, section Severity) (intro string, items []Item) {
	paragraphs := strings.Split(text, "\n\n")
	isQuote := func(at int) bool { return strings.HasPrefix(paragraphs[at], ">") }
	var starts, comments []int
	for i := range paragraphs {
		switch {
		case isQuote(i) && (i == 0 || !isQuote(i-1)):
			starts = append(starts, i)
		case !isQuote(i) && i > 0 && isQuote(i-1):
			comments = append(comments, i)
		}
	}
	if len(starts) < 2 || len(comments) < len(starts) || strings.Contains(text, "```") {
		return "", nil
	}
	// After a fault, the quotes are its evidence.
	if intro = strings.Join(paragraphs[:starts[0]], "\n\n"); statesFault(intro) || len(intro) > longProse {
		return "", nil
	}
	return intro, itemsAt(paragraphs, starts, comments, section)
}

// titledOff divides prose whose paragraphs each open with a short line that has no markup and no full stop.
func titledOff(text string, section Severity) (intro string, items []Item) {
	const longestTitle = 80
	paragraphs := strings.Split(text, "\n\n")
	var starts []int
	for i, paragraph := range paragraphs {
		first, rest, _ := strings.Cut(paragraph, "\n")
		l := classify(first)
		last, _ := utf8.DecodeLastRuneInString(strings.TrimSpace(first))
		plain := l.rank == 0 && l.field == "" && !l.tableRow && indentOf(first) == 0 && !strings.HasPrefix(first, ">")
		// A wrapped line goes on in lower case.
		if plain && isWordRune(last) && utf8.RuneCountInString(first) <= longestTitle && hasWords(rest) && capitalised(rest) == rest && !l.isLabel() {
			starts = append(starts, i)
		}
	}
	if len(starts) < 2 || 2*len(starts) < len(paragraphs) || strings.Contains(text, "```") {
		return "", nil
	}
	return strings.Join(paragraphs[:starts[0]], "\n\n"), itemsAt(paragraphs, starts, starts, section)
}

// itemsAt makes an item of the paragraphs from each start to the next, titled from the matching one of heads.
func itemsAt(paragraphs []string, starts, heads []int, section Severity) (items []Item) {
	ends := slices.Concat(starts[1:], []int{len(paragraphs)})
	for i, start := range starts {
		head := line{content: firstLine(paragraphs[heads[i]])}
		items = append(items, entryFrom(head, strings.Join(paragraphs[start:ends[i]], "\n\n"), section).Item)
	}
	return items
}
