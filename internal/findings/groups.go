package findings

import (
	"cmp"
	"slices"
	"strings"
)

var (
	array       = lazy(`\[[^\[\]]*\]`)
	jsonKey     = lazy(`"[^"\n]+"\s*:`)
	explanation = lazy(`\([^()]*\)|（[^（）]*）`)
	comment     = lazy(`(?i)(F-?\d+[*\s\]]*)(?:[:：]|\s[–—-]\s|—|(?:\.\s|\|)\s*[^F\s*|]|,\s*same [^a]|\b(?:because|since|both|all)\b).*`)
	chain       = lazy(`(?i)F-?\d+(?:[*_\x60\s\\\]]*(?:=+|＝|≡|↔)[*_\x60\s\\\[]*F-?\d+)+`)
	groupWords  = lazy(`(?i)^(?:[^\pL?？≠≈~!]|and|group|same|as|are|is|the|duplicates?|和|与|组)*$`)
	doubted     = lazy(`(?i)\b(?:possibl[ey]|maybe|perhaps|uncertain|unsure|borderline|arguably|(?:left|kept|keep|leave) (?:them |these )?(?:apart|separate)|(?:these|they) differ|but (?:distinct|separate))\b` +
		`|\bnot (?:\w+ly |quite )?(?:the same|identical|duplicates)(?: problem| issue)?\s*(?:[).,]|$)|不确定|存疑|不是同一`)
	retracts = lazy(`(?i)\b(?:retract|withdraw|disregard|ignore|scratch|ungroup|differ)(?:ed|n)?\b|\b(?:is|was) (?:wrong|a mistake)\b|≠|!=|撤回|取消`)
	noGroups = lazy(`(?i)^\PL*(?:none|no groups|无)\PL*$`)
	// keptApart labels ids that are listed together because they are not one.
	keptApart = lazy(`(?i)\b(?:apart|separate(?:ly)?|stands?[- _]?alone|alone|distinct|different|unique|unrelated|related|(?:its|their) own|ungrouped|unmatched|unmerged|singles|singletons?|independent|leftovers?|rejected` +
		`|(?:not?|non|never|\w+n[’']t)[- _](?:be |an? |the |to )?(?:dup\w*|same|identical|equal|group\w*|merg\w*|match\w*|combin\w*|overlap\w*))\b|[a-z]_(?:apart|separate)` +
		`|^\PL*(?:the |all )?(?:others?|rest|remaining|everything else)(?: findings| ids)?\PL*$|不同|独立|单独|分开|不重复|非重复|[不未]应?(?:合并|分组)|不是同一|其余`)
)

// Groups returns the groups of the given ids that an answer proposes: lines, or
// JSON arrays, that hold ids and little else. A sentence that merely names two
// findings is not a group.
func Groups(answer string, ids []string) [][]string {
	if !mayHoldID(answer) || noGroups().MatchString(firstLine(strings.TrimSpace(answer))) {
		return nil
	}
	// One line for each array, and for each key of an object.
	answer = array().ReplaceAllStringFunc(answer, func(list string) string { return strings.ReplaceAll(list, "\n", " ") })
	answer = jsonKey().ReplaceAllString(answer, "\n$0")
	var groups [][]string
	// apart is set by a label such as "Keep apart:", for the list under it.
	// A whole sentence that says so is only a remark, if ids with equals signs follow.
	apart, remark, listed := false, false, false
	// An author who has used equals signs, and then words, lists ids without them for some other reason.
	chained, digressed := false, false
	for text := range strings.Lines(answer) {
		isChain := mayHoldID(text) && chain().MatchString(text)
		first, _ := nextWord(text)
		chained, digressed = chained || isChain, !isChain && (digressed || (chained && first != "" && first != "group" && !mayHoldID(first)))
		if mayHoldID(text) && ((apart && !remark) || takesBack(text)) {
			groups = withoutGroupOf(groups, idsIn(text))
		}
		switch {
		case !mayHoldID(text) || !findingID().MatchString(text):
			if hasWords(text) || listed {
				apart, listed = keptApart().MatchString(text) || doubted().MatchString(text), false
				remark = strings.HasSuffix(strings.TrimSpace(text), ".") || strings.HasSuffix(strings.TrimSpace(text), "。")
			}
		case digressed, apart && (!remark || !isChain):
			listed = true
		default:
			for _, candidate := range candidatesIn(text) {
				group := slices.Compact(slices.SortedFunc(slices.Values(idsIn(candidate)), func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }))
				if len(group) > 1 && !slices.ContainsFunc(group, func(id string) bool { return !slices.Contains(ids, id) }) {
					groups = append(groups, group)
				}
			}
		}
	}
	return groups
}

func takesBack(line string) bool {
	return retracts().MatchString(line) || keptApart().MatchString(line) || doubted().MatchString(line)
}

// withoutGroupOf drops the group that holds all of several ids. With another id
// among them, as in "F1 and F3 differ from F2", the group itself is not in doubt.
func withoutGroupOf(groups [][]string, ids []string) [][]string {
	groups = slices.DeleteFunc(groups, func(group []string) bool {
		return len(ids) > 1 && !slices.ContainsFunc(ids, func(id string) bool { return !slices.Contains(group, id) })
	})
	if len(groups) == 0 {
		return nil
	}
	return groups
}

// candidatesIn returns the parts of a line that each list one group.
func candidatesIn(line string) []string {
	text := line
	for range 3 { // Explanations nest.
		text = explanation().ReplaceAllString(text, " ")
	}
	first := findingID().FindStringIndex(text)
	if first == nil {
		// In "Group 1 (F1, F3)" the brackets explain nothing.
		text, first = line, findingID().FindStringIndex(line)
	}
	label := text[:first[0]]
	// An equals sign outweighs a remark such as "(different words, one fault)".
	if keptApart().MatchString(label) || retracts().MatchString(label) || doubted().MatchString(line) || (!chain().MatchString(text) && (keptApart().MatchString(line) || senses(line).has(turn))) {
		return nil
	}
	if colon := strings.LastIndexAny(label, ":："); colon >= 0 {
		text = text[colon:]
	}
	var candidates []string
	for _, part := range strings.FieldsFunc(comment().ReplaceAllString(text, "$1"), func(r rune) bool { return r == ';' || r == '；' }) {
		if !groupWords().MatchString(findingID().ReplaceAllString(part, "")) {
			continue
		}
		found := chain().FindAllString(part, -1)
		if found == nil {
			found = array().FindAllString(part, -1)
		}
		if found == nil {
			found = []string{part}
		}
		candidates = append(candidates, found...)
	}
	return candidates
}
