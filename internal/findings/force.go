package findings

import "slices"

// force is how surely a mention is the writer's answer, where a statement has several.
type force int

const (
	// inPassing is "I agree that retries are risky".
	inPassing force = iota
	// onFinding is "I disagree that this is a problem".
	onFinding
	// opening is a first word such as "Yes" or "Valid", which may only grant a point.
	opening
	// outright is a clause that is only a stance.
	outright
	// declared follows a label such as "Verdict:".
	declared
)

var (
	verdictLabel = lazy(`(?i)(?:^|[.|\n。])\PL*(?:(?:my|final|new|current|revised|updated) )*(?:verdict|vote|position|stance|decision|立场|结论)[*_]*[:：]\PL*(?:I )?$`)
	clauseStart  = lazy(`(?i)(?:^|[^\pL\d\s,，’'*_]|\n|\b(?:but|so|therefore|overall|no|yes)\b|但是?|所以|因此)[\s,，*_]*(?:(?:I|we|do|not|cannot|no longer|\w+n[’']t|` + adverbs + `)[\s*_]+|我|不|再|仍然?)*$`)
	clauseEnd    = lazy(`(?i)^(?: (?:with|by))?(?: it| this| (?:the|this|my) finding)?(?: now)?[*_]*` + wordEnd)
	ofFinding    = lazy(`(?i)^[^.,;:\n。，；]*(?:\b(?:finding|problem|issue|gap|flaw|defect|real)\b|问题|缺陷)`)
	// ofDetail follows a quarrel with how a finding is rated or mended, which leaves it standing.
	ofDetail = lazy(`(?i)^(?: only)? (?:(?:with|on|about) )?(?:the |its |their )?(?:\w+ )?(?:severity|rating|priority|fix|remedy|mitigation|wording|framing)\b|^ that (?:it|this)(?: is|[’']s) (?:critical|high|a blocker)\b`)
	// denialEnd follows "not real" where that is said of the finding, and not of "real backups".
	denialEnd  = lazy(`(?i)^(?: problem| issue| risk| concern| finding)?(?: here)?[*_]*` + wordEnd)
	thatClause = lazy(`(?i)^(?: with [^.,;:\n]*? that| that)? (?:it|this|th(?:e|is) \w+)(?: is|[’']s) $`)
	reported   = lazy(`(?i)\b(?:says?|said|claims?|argues?|thinks|calls)\b[^.,;:\n]*$`)
	contrast   = lazy(`(?i)\b(?:but|however|while|although|though|yet)\b|但|虽然|不过`)
)

func forceOf(before, after string) force {
	switch {
	case verdictLabel().MatchString(before):
		return declared
	case clauseEnd().MatchString(after) && clauseStart().MatchString(before):
		return outright
	case ofFinding().MatchString(after):
		return onFinding
	}
	return inPassing
}

// strongest returns the stance that is put most firmly, and the words after it.
// It returns none if a statement sets two against each other and settles on neither.
func strongest(statement string, mentions []mention) (Stance, string) {
	if slices.ContainsFunc(mentions, func(m mention) bool { return m.own }) {
		mentions = slices.DeleteFunc(mentions, func(m mention) bool { return !m.own })
	}
	if len(mentions) == 0 {
		return "", statement
	}
	best := slices.MaxFunc(mentions, func(a, b mention) int { return int(a.force - b.force) })
	if best.force < opening {
		// With no "but", what comes later explains the first stance and does not overrule it.
		if !contrast().MatchString(statement[:mentions[len(mentions)-1].start]) {
			best = mentions[0]
		} else if slices.ContainsFunc(mentions, func(m mention) bool { return m.force == best.force && m.stance != best.stance }) {
			return "", statement
		}
	}
	// The reason begins after the first mention of that stance.
	first := slices.IndexFunc(mentions, func(m mention) bool { return m.stance == best.stance && m.force >= min(best.force, opening) })
	return best.stance, statement[mentions[first].end:]
}
