package findings

import (
	"cmp"
	"strings"
	"unicode/utf8"
)

// Severity is critical, high, medium or low, or empty if none was given.
type Severity string

// Severities are in order, the worst first.
var Severities = []Severity{"critical", "high", "medium", "low", ""}

const (
	criticalWords = "critical,blocker,blockers,blocking,showstopper,severe,fatal,p0,严重,致命,紧急,极高,致命的,重大,緊急,クリティカル,kritisch,kritische,critique,critiques,crítica,crítico,críticos"
	highWords     = "high,major,serious,p1,高危,高,较高,hoch,hohe,élevée,élevé,haute,majeur,majeure,alta,alto"
	mediumWords   = "medium,moderate,med,p2,中等,中危,中,一般,中程度,mittel,mittlere,moyenne,moyen,modérée,media,medio"
	lowWords      = "low,minor,nit,nits,nitpicks,trivial,p3,低危,轻微,低,较低,軽微,niedrig,niedrige,gering,faible,basse,mineur,mineure,baja,bajo"
)

var (
	// tagPlace finds what is in brackets, before a colon or after a dash, which may be a severity.
	tagPlace = [...]pattern{
		lazy(`[*_]*\\?[\[(（【]([^\[\]()（）【】]{1,40})[\])）】][*_]*`),
		lazy(`^([^:：|–—]{1,24}?)(?:[:：|–—]|- )[*_]*`),
		lazy(`\s[-–—|]\s*([^–—|]{1,30})$`),
		lazy(`(?:\s[-–]|\s?—)\s*([^–—|.]{1,30})\.[*_]*\s`),
	}
	ratedInProse = lazy(`(?i)\b(?:rate|rank|call) (?:this|it)(?: one)?(?: as)? [*_]*(\w+)[*_]*[.,;]|\b(\w+)[- ]severity\b|\bseverity is [*_]*(\w+)`)
	notASeverity = lazy(`(?i)(?:high|low)[- ](?:availability|level|latency)|critical path|高可用|高并发`)
	// ruledOut is a severity that is named only to be denied or replaced.
	ruledOut      = lazy(`(?i)(?:\b(?:not|non|rather than|instead of|less than|from)\b|n[’']t|不是?|不算|非)[-\s*_]*(?:(?:an?|quite|really|very|so) )*(?:critical|blocker|blocking|severe|high|major|serious|medium|low|minor|严重|致命|紧急|高危?)`)
	trafficLights = strings.NewReplacer("🔴", "[high]", "🟠", "[medium]", "🟡", "[medium]", "🟢", "[low]")
)

// severity is the worst that is meant, as in "Medium-High".
func (s sense) severity() Severity {
	for i, level := range []sense{critical, high, medium, low} {
		if s.has(level) {
			return Severities[i]
		}
	}
	return ""
}

// severityNamed reads words that are only a severity, such as "High" or "Priority: low".
func severityNamed(words string) Severity {
	if name, value := fieldOf(words); isSeverityField(name) {
		words = value
	}
	return sensesIfOnly(words, rating|filler|fault|faults).severity()
}

// leadingSeverity reads the severity that a value begins with, whatever remark follows.
func leadingSeverity(value string) Severity {
	if end := strings.IndexAny(value, "(（.,;。，；—"); end > 0 && hasWords(value[:end]) {
		value = value[:end]
	}
	var all sense
	for meaning := range sensesIn(value) {
		if !meaning.has(rating) {
			break
		}
		all |= meaning
	}
	return all.severity()
}

// severityOfLabel reads a section's heading or a table's cell.
func severityOfLabel(label string) Severity {
	if senses(label).has(rating) {
		label = ruledOut().ReplaceAllString(label, "")
	}
	if found := leadingSeverity(label); found != "" || utf8.RuneCountInString(label) > 40 {
		return found
	}
	return cmp.Or(senses(label).severity(), senses(trafficLights.Replace(label)).severity())
}

// untag takes the severity tags out of a heading, and returns the first.
func untag(heading string) (rest string, tag Severity) {
	if !senses(heading).has(rating) {
		return heading, ""
	}
	for _, place := range tagPlace {
		heading = place().ReplaceAllStringFunc(heading, func(found string) string {
			named := severityNamed(strings.Trim(found, `*_\[]()（）【】|–—-. `))
			if named == "" {
				return found
			}
			tag = cmp.Or(tag, named)
			if strings.HasSuffix(strings.TrimRight(found, "*_ "), ".") {
				// The title still ends there.
				return ". "
			}
			return " "
		})
	}
	return heading, tag
}

func taggedSeverity(heading string) Severity {
	_, tag := untag(heading)
	return tag
}

// statedSeverity reads a finding's severity field.
func statedSeverity(text string) Severity {
	for _, field := range labelled(text, severityNames) {
		if found := severityOfLabel(firstLine(ahead(text, field.value))); found != "" {
			return found
		}
	}
	return ""
}

func severityInProse(text string) Severity {
	if senses(text).has(rating) {
		for _, m := range ratedInProse().FindAllStringSubmatch(ruledOut().ReplaceAllString(text, "not"), -1) {
			if found := severityNamed(m[1] + m[2] + m[3]); found != "" {
				return found
			}
		}
	}
	return ""
}

// severityOfHeading reads the severity that a heading gives to what is under it.
func severityOfHeading(heading string) Severity {
	if senses(heading).has(rating) {
		heading = notASeverity().ReplaceAllString(heading, "")
	}
	if isGroup(heading) || isTopic(heading) {
		return severityOfLabel(heading)
	}
	if first, _ := nextWord(heading); !hasHan(first) || isGroup(strings.SplitN(strings.ReplaceAll(heading, "（", "："), "：", 2)[0]) {
		return cmp.Or(leadingSeverity(heading), taggedSeverity(trafficLights.Replace(heading)))
	}
	return taggedSeverity(trafficLights.Replace(heading))
}
