package findings

import (
	"slices"
	"strings"
)

var (
	// ordinal begins a sentence. Its group is the count, in English or Chinese.
	ordinal = lazy(`(?i)(?:^|[.:!?]\s+|[。：；！\n]\s*)((?:(?:the|my|a) )?(?:biggest|main|top|next|another|first|second|third|fourth|fifth|sixth|final|last)(?:ly)?|首先|其次|再次|另外|此外|最后|第[一二三四五六])` +
		`(?:[,:，：、]| (?:one|problem|issue|risk|concern|worry|gap) is(?: that)?)\s*`)
	firstOrdinal = lazy(`(?i)first|biggest|main|top|首先|第一`)
	several      = lazy(`(?i)\b(?:two|three|four|five|six|few|couple|several)\b|[两三四五六几]\p{Han}`)
)

// countedOff divides prose that counts its findings in words: "First, … Second, …".
// It returns none where they may be the steps of one fault, or of its fix.
func countedOff(text string, section Severity) (intro string, items []Item) {
	counts := slices.DeleteFunc(ordinal().FindAllStringSubmatchIndex(text, maxItems), func(count []int) bool {
		// Inside a paragraph, 另外 goes on with the same fault.
		return senses(text[count[2]:count[3]]).has(also) && !strings.HasSuffix(text[:count[2]], "\n")
	})
	if len(counts) < 2 || !firstOrdinal().MatchString(text[counts[0][2]:counts[0][3]]) {
		return "", nil
	}
	intro = text[:counts[0][2]]
	s := senses(intro)
	announced := s.has(faults) || several().MatchString(intro) || senses(text[counts[0][3]:counts[0][1]]).has(fault)
	if hasWords(intro) && (s.has(remedy|harm) || len(intro) > longProse || !announced) {
		return "", nil
	}
	for i, count := range counts {
		end := len(text)
		if i+1 < len(counts) {
			end = counts[i+1][2]
		}
		head := line{content: capitalised(firstLine(text[count[1]:end]))}
		items = append(items, entryFrom(head, strings.TrimSpace(text[count[2]:end]), section).Item)
	}
	if slices.ContainsFunc(items, func(item Item) bool { return asksOrCommands(item.Title) }) {
		return "", nil
	}
	return intro, items
}

func capitalised(text string) string {
	if first, _, _ := strings.Cut(text, " "); first != "" && strings.Trim(first, "abcdefghijklmnopqrstuvwxyz") == "" {
		return strings.ToUpper(text[:1]) + text[1:]
	}
	return text
}

// onlyIllustrates reports bullets that belong to one of the findings that an answer counts off in prose.
func (r *reading) onlyIllustrates(answer string) bool {
	if len(r.lists()) > 1 || slices.ContainsFunc(r.items, func(e entry) bool { return e.formed || e.head.rank != bulletRank }) {
		return false
	}
	_, counted := countedOff(strings.TrimSpace(answer), "")
	first, last := r.items[0].head.raw, r.items[len(r.items)-1].head.raw
	return slices.ContainsFunc(counted, func(item Item) bool {
		return strings.Contains(item.Text, "\n"+first) && strings.Contains(item.Text, strings.TrimSpace(last))
	})
}
