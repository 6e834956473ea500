package findings

import "strings"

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
	ends := append(starts[1:len(starts):len(starts)], len(paragraphs))
	for i, start := range starts {
		head := line{content: firstLine(paragraphs[comments[i]])}
		items = append(items, entryFrom(head, strings.Join(paragraphs[start:ends[i]], "\n\n"), section).Item)
	}
	return intro, items
}
