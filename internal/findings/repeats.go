package findings

import (
	"cmp"
	"slices"
)

// dropRepeats sets aside a table or short list that retells findings which are
// given in full elsewhere. They take its severities if they have none.
func (r *reading) dropRepeats() {
	lists := r.lists()
	if len(lists) < 2 || len(r.items) > maxItems {
		return
	}
	titles, texts := make([][]string, len(r.items)), make([][]string, len(r.items))
	for i, e := range r.items {
		titles[i], texts[i] = wordsOf(e.Title), wordsOf(e.Text)
	}
	repeats := map[int]bool{}
	for _, bounds := range lists {
		originals, under := map[int]int{}, r.items[bounds[0]].under.content
		adds := announcesMore(under) || isTopic(under)
		for i := bounds[0]; i < bounds[1]; i++ {
			best, most := -1, 0
			for j, full := range r.items {
				if (j >= bounds[0] && j < bounds[1]) || repeats[j] || !r.items[i].mayRetell(full) {
					continue
				}
				inTitle, inText := shared(titles[i], titles[j]), shared(titles[i], texts[j])
				// "No limit on export" is as like "No limit on login" as can be, and is another finding.
				sibling := len(titles[i]) == len(titles[j]) && inTitle == inText && r.items[i].row == ""
				retold := slices.Equal(titles[i], titles[j]) || (!adds && !sibling && 2*inText >= len(titles[i]))
				if retold && inTitle+inText > most {
					best, most = j, inTitle+inText
				}
			}
			if best >= 0 {
				originals[i] = best
			}
		}
		// One likeness may be chance, unless the titles are the same.
		summarises := len(originals) > 1 && 2*len(originals) >= bounds[1]-bounds[0]
		for i := bounds[0]; i < bounds[1]; i++ {
			j, found := originals[i]
			if found && (summarises || slices.Equal(titles[i], titles[j])) {
				repeats[i], r.items[j].Severity = true, cmp.Or(r.items[j].Severity, r.items[i].Severity)
			}
			// With a row for each finding, those in other words are repeats too.
			repeats[i] = repeats[i] || (summarises && 2*(bounds[1]-bounds[0]) == len(r.items))
		}
	}
	r.setAside(repeats)
}

// mayRetell reports an entry in a lesser form than another, that does not rate it differently.
func (e entry) mayRetell(full entry) bool {
	lesser := e.head.rank < full.head.rank && (e.head.tableRow || full.head.rank >= boldRank)
	return !e.Whole && e.head.rank < boldRank && !e.head.fielded && (lesser || (full.head.fielded && !e.head.tableRow)) &&
		(e.Severity == "" || full.Severity == "" || e.Severity == full.Severity)
}

func shared(words, others []string) (n int) {
	for _, word := range words {
		if word != negation && slices.Contains(others, word) {
			n++
		}
	}
	return n
}
