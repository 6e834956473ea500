package findings

import (
	"strings"
	"unicode/utf8"
)

const (
	noneOf = `(?:(?:significant|real|material|substantive|notable|serious|major|obvious) )?(?:risks|issues|problems|findings|faults|gaps|concerns)` +
		`(?:,? (?:or |and )?(?:risks|issues|problems|faults|gaps|concerns))*`
	sentenceEnd = `(?: (?:in|with) (?:the|this) \w+| to report| that matter| worth \w+)?[*_]*(?:[.!]|\n|$)`
)

var (
	allClear = lazy(`(?i)^[^.\n]*?(?:\b(?:found|find|see|are|have) no|n(?:ot|[’']t) (?:find|see) any) ` + noneOf + sentenceEnd +
		`|^\PL*no ` + noneOf + `(?: were)?(?: found| identified)?` + sentenceEnd +
		`|^[^。\n]*?(?:未|没有)发现(?:任何|明显|重大|实质性?|的)*(?:问题|风险|缺陷)(?:[或和、](?:问题|风险|缺陷))*(?:。|\n|$)`)
	approves = lazy(`(?i)\b(?:sound|solid|good|fine|ready|thorough|well|covers|addresses|handles|checked)\b|合理|完善|完整|检查了`)
	advises  = lazy(`(?i)\b(?:should|must|consider|recommend|suggest|only|still)\b|建议|应|注意`)
)

// findsNothing reports a short answer that declines or gives the all-clear, and
// goes on to no fault. It would otherwise be a finding that only one member saw.
func findsNothing(answer string) bool {
	if Declines(answer) {
		return true
	}
	if utf8.RuneCountInString(answer) > longProse {
		return false
	}
	answer = strings.TrimSpace(answer)
	opening := allClear().FindString(answer)
	rest := answer[len(opening):]
	if opening == "" || senses(opening).has(turn|further|harm) || hasReservation(rest) {
		return false
	}
	return onlyApproves(rest)
}

func hasReservation(text string) bool {
	return senses(text).has(turn|fault|faults|further|overlooked|rating) || statesFault(text) || advises().MatchString(text)
}

// onlyApproves reports that every sentence does, but for a list of what was checked.
func onlyApproves(words string) bool {
	checklist := false
	for text := range strings.Lines(words) {
		if checklist && classify(text).inList() {
			continue
		}
		for sentence := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(".;。；", r) }) {
			if hasWords(sentence) && !approves().MatchString(sentence) {
				return false
			}
		}
		checklist = checklist || endsInColon(strings.TrimSpace(text))
	}
	return true
}
