package findings

import "strings"

var wrapped = lazy("(?s)^((?:[^\n`#]*\n){0,4}?) *`{3,}(markdown|md|text|plaintext)?\n(.*?)(?:\n`{3,} *(\n[^`]*)?)?$")

// unwrap takes off a fence that is around all of the answer but a few words.
func unwrap(answer string) string {
	if !strings.Contains(answer, "```") {
		return answer
	}
	m := wrapped().FindStringSubmatch(answer)
	if m == nil || 2*len(m[3]) < len(answer) || (m[2] == "" && m[1] != "" && !strings.Contains(strings.ToLower(m[3]), "severity")) {
		return answer
	}
	return m[1] + m[3] + "\n" + m[4]
}

// codeIn marks fences and what is between them. One that is never closed ends at the next numbered heading.
func codeIn(raws []string) []bool {
	inCode, opened := make([]bool, len(raws)), -1
	for i, raw := range raws {
		text := strings.TrimSpace(raw)
		fence := strings.HasPrefix(text, "~~~") || (strings.HasPrefix(text, "```") && !strings.Contains(strings.TrimLeft(text, "`"), "```"))
		if inCode[i] = fence || opened >= 0; fence && opened < 0 {
			opened = i
		} else if fence {
			opened = -1
		}
	}
	for i := opened; i >= 0 && i < len(raws); i++ {
		if strings.HasPrefix(raws[i], "##") && classify(raws[i]).number > 0 {
			clear(inCode[i:])
			break
		}
	}
	return inCode
}
