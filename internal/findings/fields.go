package findings

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// titleField is the field of a "Title:" line, in any language.
const titleField = "title"

// The names of a finding's fields. Where one ends another, the longer is first.
var (
	severityNames = strings.Split("severity level,severity,priority,risk level,risk rating,level,严重程度,严重性,严重级别,严重等级,严重度,风险等级,风险级别,等级,级别,优先级,"+
		"重大度,深刻度,重要度,優先度,schweregrad,schwere,priorität,gravité,sévérité,gravedad,severidad,심각도", ",")
	quoteNames = strings.Split("quotes,quote,quoted passage,passage,excerpt,evidence,citation,原文引用,引用原文,原文依据,原文,引用,引文,依据,证据,"+
		"該当箇所,根拠,証拠,zitat,beleg,extrait,preuve,cita,evidencia,인용", ",")
	titleNames = strings.Split("title,problem,issue,risk,finding,concern,the problem,the issue,the risk,the finding,the concern,问题描述,问题,风险点,风险,問題,問題点,problème,problema", ",")
	otherNames = strings.Split("why,what to do,what to do about it,impact,fix,the fix,suggested fix,mitigation,recommendation,recommendations,suggestion,description,detail,details,explanation,"+
		"consequence,consequences,scenario,example,root cause,cause,likelihood,remedy,remediation,solution,proposed fix,proposed solution,how to fix,how to fix it,what goes wrong,"+
		"what could go wrong,category,location,section,rationale,pros,cons,gain,gains,cost,costs,action,analysis,"+
		"后果,场景,解决方案,修复,说明,影响,建议,修复建议,原因,描述,位置,分析,为什么重要,理由,影響,対策,auswirkung,begründung,empfehlung,lösung,impacto,recomendación", ",")
)

func isSeverityField(name string) bool { return slices.Contains(severityNames, name) }

func isQuoteField(name string) bool { return slices.Contains(quoteNames, name) }

func isTitleField(name string) bool { return slices.Contains(titleNames, name) }

// fieldOf reads a line such as "**Severity:** high", or one that is only a field's name.
// Any other line is all value.
func fieldOf(content string) (name, value string) {
	if name := strings.ToLower(leadingBold(content)); isSeverityField(name) || isQuoteField(name) {
		_, rest, _ := strings.Cut(content[len("**"):], "**")
		return name, strings.TrimLeft(rest, " :：–—-")
	}
	name = content
	if colon := strings.IndexAny(content, ":："); colon >= 0 {
		_, size := utf8.DecodeRuneInString(content[colon:])
		name, value = content[:colon], strings.TrimLeft(strings.TrimLeft(content[colon+size:], "*_"), " \t")
	}
	written := strings.ToLower(strings.Trim(name, "*_ "))
	name = strings.TrimLeft(strings.TrimLeftFunc(withoutRemark(written), isDecoration), "*_")
	asksWhy := strings.HasPrefix(name, "why it matters") || strings.HasPrefix(name, "why this matters")
	if isTitleField(written) || isSeverityField(name) || isQuoteField(name) || slices.Contains(otherNames, name) || (asksWhy && len(name) < 50) {
		return name, value
	}
	return "", content
}

// withoutRemark makes "Quote" of "Quote (section 3)".
func withoutRemark(name string) string {
	if strings.HasSuffix(name, ")") || strings.HasSuffix(name, "）") {
		if open := strings.LastIndexAny(name, "(（"); open > 0 {
			return strings.TrimRight(name[:open], "*_ ")
		}
	}
	return name
}

// place is where a field's name and its value begin.
type place struct{ name, value int }

// labelled finds fields anywhere in a text, since lines get run together, and in rows of a name and a value.
func labelled(text string, names []string) []place {
	var found []place
	from := 0
	for at, r := range text {
		dash := (r == '-' || r == '–' || r == '—') && strings.HasSuffix(text[:at], " ") && at-from < lookLimit
		if r != ':' && r != '：' && r != '|' && r != '\n' && !dash {
			continue
		}
		before, end := withoutRemark(strings.TrimRight(text[from:at], "*_ \u00a0")), at+utf8.RuneLen(r)
		if i := slices.IndexFunc(names, func(name string) bool { return endsWithWord(before, name) }); i >= 0 {
			name := from + len(before) - len(names[i])
			lead := strings.Trim(text[strings.LastIndexByte(text[:name], '\n')+1:name], "*_# ")
			if (r != '|' || (lead == "|" && !headsTable(text[at:]))) && (r != '\n' || lead == "") && (!dash || !hasWords(lead)) {
				value := strings.TrimLeftFunc(strings.TrimLeft(text[end:], "*_"), unicode.IsSpace)
				found = append(found, place{name, len(text) - len(value)})
			}
		}
		if !dash {
			from = end
		}
	}
	return found
}

func endsWithWord(text, word string) bool {
	start := len(text) - len(word)
	if start < 0 || !strings.EqualFold(text[start:], word) {
		return false
	}
	last, _ := utf8.DecodeLastRuneInString(text[:start])
	return !unicode.Is(unicode.Latin, last) || hasHan(word)
}

func headsTable(row string) bool {
	_, rest, _ := strings.Cut(row, "\n")
	return isTableRule(firstLine(rest))
}

func isTableRule(row string) bool {
	return strings.Contains(row, "|") && strings.Trim(row, "|:- \t") == ""
}
