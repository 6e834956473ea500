package findings

import (
	"slices"
	"strings"
	"unicode/utf8"
)

const groupSenses = filler | fault | faults | further | foremost | rating

var (
	praiseClause = lazy(`(?i)^\PL*(?:what|things)(?:[’']s| is| was| that)? (?:I liked?|good|solid|(?:works?|working)(?: well)?|looks? (?:good|fine|solid)|went well|done (?:well|right)|` +
		`(?:it|you|this|th(?:e|is) \w+) (?:does|do|did|gets?|got) (?:well|right)|I (?:checked|looked at|reviewed) (?:and (?:found|think are) |that (?:are|look) )(?:fine|ok|sound|good)|(?:I[’']d|I would|to) (?:keep|leave)(?: alone| as (?:it )?is)?|I would(?: not|n[’']t) (?:change|touch))\PL*$`)
	leftAlone = lazy(`^\PL*(?:不用|无需|不需要|不必)(?:再?[动改]|修改|改动|调整)的(?:地方|部分)\PL*$`)
	// questionsHeading is over what a reviewer asks the author.
	questionsHeading = lazy(`(?i)^\PL*(?:(?:(?:open|clarifying|some|a few|a couple of|one|two|three|quick|remaining) )*questions?(?: (?:for|to) (?:you|the \w+|clarify))?|(?:需要?|待)\p{Han}{0,4}(?:确认|澄清)(?:的?(?:问题|事项))?|\p{Han}{0,3}请教\p{Han}{0,5}问题)\PL*$`)
	planHeading      = lazy(`(?i)\b(?:suggested|recommended|proposed|plan|roadmap|order|ranking|questions?|checked|reviewed)\b|计划|路线|顺序|澄清`)
	undoneWord       = lazy(`(?i)\bun\w+ed\b`)
	answerTitle      = lazy(`(?i)\b(?:review|notes|feedback|findings|assessment|analysis|comments|thoughts|risks|issues|options)\b|评审|审查|分析|意见`)
)

// isLabel reports a line that names a group, such as "High priority" or "Summary".
func (l line) isLabel() bool { return isGroup(l.content) || isAside(l.content) }

func isGroup(label string) bool { return sensesIfOnly(label, groupSenses) != 0 }

// isTopic reports a known field of concern, such as "Security risks", which names no fault.
func isTopic(label string) bool { return sensesIfOnly(label, groupSenses|topic|topicFiller).has(topic) }

func isAside(label string) bool { return isSummary(label) || isPraise(label) }

// isSummary reports a heading over what may restate the findings, or be the only place where they are.
func isSummary(label string) bool {
	s := sensesIfOnly(label, filler|fault|faults|foremost|aside|asideFiller|remedy)
	return s.has(aside) || (s.has(remedy) && s.has(foremost)) || questionsHeading().MatchString(label)
}

func isPraise(label string) bool {
	if first, _ := nextWord(label); (first == "what" || first == "things") && praiseClause().MatchString(label) || leftAlone().MatchString(label) {
		return true
	}
	s := sensesIfOnly(label, filler|foremost|praise|asideFiller|fault|faults|aside)
	// "Positive observations" is praise, and "Strengths and weaknesses" is not.
	return s.has(praise) && (!s.has(faults) || !s.has(filler))
}

// announcesMore reports words that bring in further findings, such as "A few smaller gaps".
func announcesMore(label string) bool {
	if first, _ := nextWord(label); first == "this" || first == "it" {
		return false
	}
	s := senses(label)
	if s.has(also) && (s.has(faults|things) || !s.has(unknown)) && !s.has(finite) {
		return true
	}
	return s.has(overlooked) || (s.has(further|low) && s.has(faults|things) && !s.has(finite)) || (s.has(further|rating) && isGroup(label))
}

// onlyAnnounces reports words such as "One more thing", which say nothing of what it is.
func onlyAnnounces(label string) bool { return isBrief(label, 3) && senses(label).has(overlooked) }

// turnsToFaults reports a caption such as "However, some things worry me:".
func turnsToFaults(caption string) bool { return senses(caption).has(turn | faults) }

func opensWithTurn(text string) bool {
	for first := range sensesIn(text) {
		return first.has(turn)
	}
	return false
}

// statesFault reports words that say what is wrong, as far as single words can show it.
func statesFault(text string) bool {
	return senses(text).has(harm) || slices.Contains(wordsOf(text), negation) || undoneWord().MatchString(text)
}

// isSentence reports a title that asserts something, where a step would command and a heading only name.
func isSentence(title string) bool {
	first, _ := nextWord(title)
	return !asksOrCommands(title) && (senses(title).has(finite) || statesFault(title) || (first == "the" && len(strings.Fields(title)) > 4))
}

func asksOrCommands(title string) bool {
	first, _ := nextWord(title)
	return strings.HasSuffix(title, "?") || strings.HasSuffix(title, "？") ||
		slices.Contains([]string{"what", "where", "how", "why", "if", "who", "ensure", "make", "verify", "confirm", "add", "fix"}, first)
}

// isAboutReview reports a heading that speaks of the findings or to their reader.
func isAboutReview(heading string) bool {
	return senses(heading).has(aside|personal|foremost|remedy|praise) && !announcesMore(heading)
}

func undecorated(label string) string {
	return strings.TrimLeftFunc(strings.Trim(label, "*:： "), isDecoration)
}

// isBrief reports a few words, too few to state much, that do not say what is wrong.
func isBrief(label string, words int) bool {
	label = undecorated(label)
	if hasHan(label) {
		return utf8.RuneCountInString(label) <= 2*words+1 && !statesFault(label)
	}
	return len(strings.Fields(label)) <= words && utf8.RuneCountInString(label) <= 12*words && !statesFault(label)
}
