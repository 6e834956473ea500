package findings

import (
	"slices"
	"strings"
)

// Stance is whether a member holds a finding to be real.
type Stance string

// The stances.
const (
	Agree    Stance = "agree"
	Disagree Stance = "disagree"
	Unsure   Stance = "unsure"
)

const (
	// adverbs may stand between a speaker, a negation and a stance.
	adverbs = `(?:\w+ly|quite|still|now|also|even|at all|in good conscience|be able to|going to|think (?:that )?(?:I|we)(?: can| would)?|say (?:that )?I|to)`
	wordEnd = `\s*(?:[^\pL\s-]|-\PL|-?$|\n)`
)

var (
	stanceWord = lazy(`(?i)(?P<unsure>\b(?:unsure|uncertain|not (?:\w+ly )?(?:sure|certain|convinced)|undecided|abstain|(?:partly|partially) (?:dis)?agree|neither agree nor disagree|can(?:not|[’']t) (?:tell|determine|judge))\b|不确定|无法判断|无法确定|部分同意|弃权|存疑|` +
		`判断でき(?:ません|ない)|不明|わかりません|保留意见|\b(?:unsicher|unentschieden|incertaine?|insegur[oa]|no estoy segur[oa])\b)` +
		`|(?P<disagree>\b(?:disagreed?|not (?:an? )?(?:real|valid)|not an? (?:problem|issue)|(?:stand by|maintain) my (?:objection|disagreement|dissent))\b|(?:坚持|维持)反对|反对|不成立|反対|\b(?:stimme nicht zu|nicht einverstanden|widerspreche|widerspruch|ablehnung|pas d[’']accord|désaccord|(?:en )?desacuerdo|no estoy de acuerdo)\b)` +
		`|(?P<agree>\b(?:agreed?|concur|(?:withdraw|retract|drop) my (?:objection|disagreement|dissent))\b|撤回反对|同意|认同|赞成|赞同|认可|賛成|\b(?:stimme zu|zustimmung|einverstanden|d[’']accord|de acuerdo)\b)` +
		`|(?P<withdraw>\b(?:withdraw(?:n|ing)?|retract(?:ed)?|drop(?:ping)? (?:this|it)|conceded?|stand corrected|ziehe (?:\w+ ){0,2}zurück|zurückgezogen|zurückziehen|retire|retiro)\b|撤回|撤销|收回|取り下げ)` +
		`|(?P<stand>\b(?:stands?|standing|maintain(?:ed)?|uph[oe]ld|bleibe dabei|halte (?:\w+ )?fest|maintiens|mantengo)\b|坚持|维持|維持)`)
	// These mean a stance only as the first word.
	openingWord = lazy(`(?i)^[^\pL✅❌👍👎]*(?:(?:vote|verdict|stance|position)[^\pL]+)?(?:(?P<unsure>maybe\b)` +
		`|(?P<disagree>(?:no|false(?: positive)?|invalid|reject(?:ed)?|against|not (?:true|an? (?:problem|issue|risk))|否)` + wordEnd + `|❌|👎|否[定决])` +
		`|(?P<agree>(?:yes|true|valid|real|confirmed|accept(?:ed)?|support|keep)` + wordEnd + `|✅|👍|成立))`)

	negated = lazy(`(?i)(?:(?:\b(?:not|never|cannot|no longer|hardly|hard|difficult|unable|refuse|decline|no (?:reason|need|grounds))|n[’']t)[*_]*(?:\s+` + adverbs + `)*[\s*_]+` +
		`|(?:不|无法|难以?|未|没有?|拒绝)(?:再|能|会|太|予|敢|是|很|完全|打算)*)$`)
	negatedAfter = lazy(`^(?:は|いた)?(?:し|でき)(?:ません|ない|かね)`)
	// former comes before a stance that is not simply held now, and replaced after one.
	former   = lazy(`(?i)(?:\b(?:from|previous(?:ly)?|earlier|initial(?:ly)?|original(?:ly)?|formerly|was|had|wrong to)\b[\s:*_]*(?:(?:I|said|voted?|marked|it|this|as|position|stance)[\s:*_]+)*|\bpart(?:ial)?ly\s+|~~|(?:之前|此前|原先|原本|上一轮|从|由)[我的是为]*)$`)
	replaced = lazy(`(?i)^[*_\s]*(?:(?:\([^()]*\)\s*)?(?:→|-+>|=>|⇒)|\?|\|[*\s]*(?:agree|disagree|unsure)[*\s]*\||only if\b|(?:earlier|before|previously|last round)\b|改为|变为)`)
	// choices is the form that was asked for, given back.
	choices  = lazy(`(?i)\b(?:agree(?:,| or|\s*/)\s*disagree(?:(?:,? or|,|\s*/)\s*unsure)?|stand(?: or |\s*/\s*)withdraw)\b`)
	ifClause = lazy(`(?i)^\s+if\b`)
	// unnamed is a stance from an earlier round, which may have been either.
	unnamed     = lazy(`(?i)^\s*(?:by )?(?:my (?:\w+ )?(?:position|vote|view|stance|assessment)|原(?:判断|立场))`)
	ofThings    = lazy(`(?i)^\s+(?:on|about|to|with each)\b`)
	halfNegated = lazy(`(?i)(?:(?:fully|entirely|completely|wholly|quite)\s+|完全)$`)
	emphatic    = lazy(`(?i)^\s+more\b`)
	// ownVoice ends just before a stance that is the writer's, and not in a title or someone else's.
	ownVoice = lazy(`(?i)(?:(?:^|[^\pL\s’']|\bbut\b|但是?)[\s*_]*(?:(?:` + adverbs + `|do|not|no longer|cannot|\w+n[’']t)\s+|不|再|无法)*|\b(?:I|we)\b[^.,;:\n]*|我[^，。；]*)$`)
	// verdictEnd follows "stand" or "withdraw" as a verdict, and not "withdraw funds".
	verdictEnd = lazy(`(?i)^(?:` + wordEnd + `|\s+(?:by|behind|firm|it|this|that|my|the (?:finding|claim|point)|F\d+|because|since|as|and|but|given)\b)`)
	notVerdict = lazy(`(?i)\b(?:as (?:it|things)|(?:objection|criticism|challenge)s?(?: still)?|to|can|could)\s+$`)
	// To agree with an objection is to disagree with the finding. For its author, any other reviewer is a critic.
	ofObjection = lazy(`(?i)^\s*(?:with (?:the |this |that |these |their |your )?(?:reviewers?(?: \w)?[’']s? )?(?:objection|critic|challenge|counter-?(?:argument|point)|dissent)` +
		`|(?:对方|该|这个|这些|(?:reviewer|评审\p{Han}?) ?\w ?)?的?(?:反对|反驳|异议|质疑))`)
	ofOthers = lazy(`(?i)^\s*with (?:the |this |that |these )?(?:other|reviewer)`)
	// ofExchange shows that a yes or a no may answer the objection, and not the finding.
	ofExchange = lazy(`(?i)\b(?:objections?|reviewers?|critics?|(?:fair|good) point|you[’']?re right|you are right|I (?:misread|missed|overlooked|was wrong)|my mistake)\b|对方|反对意见|说得对`)
	// speaker is all that may come with a stance in brackets, if it is not a title.
	speaker = lazy(`(?i)^(?:(?:I|we|do|not|no longer|\w+n[’']t|\w+ly)\s+|我|不)*$`)
)

var opposite = map[Stance]Stance{Agree: Disagree, Disagree: Agree, Unsure: Unsure}

// mention is a word in a statement that may be its stance.
type mention struct {
	stance Stance
	// verdict marks "stand" and "withdraw", and own a word in the writer's own voice.
	verdict, own bool
	force        force
	start, end   int
}

// unquoted blanks quoted words, which are the document's and not the writer's.
func unquoted(statement string) string {
	masked := []byte(statement)
	for _, s := range spansIn(statement) {
		copy(masked[s.start:], strings.Repeat(".", s.end-s.start))
	}
	return string(masked)
}

func mentionsIn(statement string) []mention {
	if !hasWords(statement) {
		return nil
	}
	text := choices().ReplaceAllStringFunc(unquoted(statement), func(form string) string { return strings.Repeat(".", len(form)) })
	var mentions []mention
	for _, m := range stanceWord().FindAllStringSubmatchIndex(text, 50) {
		before, after, kind := text[max(0, m[0]-lookLimit):m[0]], ahead(text, m[1]), groupMatched(stanceWord, m)
		found := mention{stance: Stance(kind), own: ownVoice().MatchString(before), start: m[0], end: m[1]}
		supposed := ifClause().MatchString(after) && strings.HasSuffix(before, "d ") // "would", "I'd"
		if supposed || former().MatchString(before) || replaced().MatchString(after) || (!found.own && ofThings().MatchString(after)) {
			continue
		}
		isNegated := (negated().MatchString(before) && !emphatic().MatchString(after)) || negatedAfter().MatchString(after)
		if stance, ok := map[string]Stance{"stand": Agree, "withdraw": Disagree}[kind]; ok {
			plain := !hasWords(before) || verdictEnd().MatchString(after) || (found.own && hasHan(text[m[0]:m[1]]))
			if !plain || (notVerdict().MatchString(before) && !found.own) {
				continue
			}
			found.stance, found.verdict = stance, true
		}
		if isNegated && halfNegated().MatchString(before) {
			found.stance = Unsure
		} else if isNegated {
			found.stance = opposite[found.stance]
		}
		if !found.verdict && ofObjection().MatchString(after) {
			found.stance = opposite[found.stance]
		}
		found.force = forceOf(before, after)
		switch last := len(mentions) - 1; {
		case kind == "disagree" && strings.HasPrefix(text[m[0]:], "not ") && denialEnd().MatchString(after):
			// In "I agree that it is not real", the two make one stance.
			if last >= 0 && thatClause().MatchString(text[mentions[last].end:m[0]]) {
				mentions[last].stance = opposite[mentions[last].stance]
				continue
			}
			if !reported().MatchString(before) {
				found.own, found.force = true, max(found.force, onFinding)
			}
		case found.stance == Disagree && ofDetail().MatchString(after):
			continue
		}
		mentions = append(mentions, found)
	}
	return mentions
}

func groupMatched(p pattern, match []int) string {
	for group, name := range p().SubexpNames() {
		if name != "" && match[2*group] >= 0 {
			return name
		}
	}
	return ""
}

// stanceOf falls back on a judgement such as "This is a real problem". Against
// one, a stance counts only if it is put outright, and does not just grant a point.
func stanceOf(statement string) (Stance, string) {
	mentions, judgement := stancesIn(statement), judgementOf(statement, false)
	if len(mentions) == 0 {
		return judgement, statement
	}
	firm := slices.ContainsFunc(mentions, func(m mention) bool { return m.own && m.force >= outright })
	stance, after := strongest(statement, mentions)
	if !firm && stance != Unsure && judgement == opposite[stance] {
		return "", statement
	}
	return stance, after
}

func stancesIn(statement string) []mention {
	mentions := slices.DeleteFunc(mentionsIn(statement), func(m mention) bool { return m.verdict && unnamed().MatchString(statement[m.end:]) })
	if m := openingWord().FindStringSubmatchIndex(statement); m != nil {
		mentions = slices.Insert(mentions, 0, mention{stance: Stance(groupMatched(openingWord, m)), own: true, force: opening, end: m[1]})
	}
	return mentions
}

// lastWordOf puts "stand" and "withdraw" first, since an author who writes
// "I disagree" most often means with the objection.
func lastWordOf(statement string) (Stance, string) {
	if verdicts := slices.DeleteFunc(mentionsIn(statement), func(m mention) bool { return !m.verdict }); len(verdicts) > 0 {
		return strongest(statement, verdicts)
	}
	stance, after := strongest(statement, stancesIn(statement))
	first, _ := nextWord(statement)
	judgement := judgementOf(statement, true)
	switch {
	case ofOthers().MatchString(after):
		return opposite[stance], after
	case stance == Unsure || first == "keep" || ofObjection().MatchString(after):
		return stance, after
	case first == "agree" && judgement != Disagree && !ofExchange().MatchString(after):
		// A bare "agree" is the debate's form, used again.
		return stance, after
	case judgement == Agree && ofExchange().MatchString(statement):
		// The fault may be one that the objection found in the finding.
		return "", statement
	}
	// Any other yes or no may be meant for the objection.
	return judgement, statement
}

func isOnlyStance(words string) bool {
	if m := openingWord().FindStringIndex(words); m != nil {
		return m[1] == len(words)
	}
	mentions := mentionsIn(words)
	return len(mentions) == 1 && mentions[0].end == len(words) && speaker().MatchString(words[:mentions[0].start])
}
