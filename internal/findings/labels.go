package findings

import (
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	groupNames = `my|the|key|main|top|other|additional|detailed|smaller|design|document|review|risk|severity|priority|and|of|by|nice to have|` + severityWords +
		`|findings?|issues?|risks?|problems?|concerns?|gaps?|points?|options?|observations?|nits|weaknesses|areas for improvement` +
		`|主要|其他|次要|的|级|优先级|风险|问题|发现|列表|评审|意见|结果|方案|不足|缺点`
	topicNames = `security|reliability|performance|scalability|scaling|availability|resilience|durability|operations?|operational|operability|observability|monitoring|` +
		`costs?|data|integrity|privacy|compliance|legal|maintainability|testing|testability|architecture|architectural|correctness|consistency|concurrency|usability|` +
		`accessibility|authentication|authorization|auth|storage|deployment|infrastructure|networking|documentation|api|ux|general|miscellaneous|` +
		`安全|可靠|性能|可扩展|扩展|高?可用|可维护|可观测|稳定|一致|正确|运维|监控|成本|数据|隐私|合规|架构|测试|部署|存储|高?并发|用户体验`
	topicFiller = `(?:` + groupNames + `|considerations|related|性|方面|相关|类|与|和|及|设计|隐患)`
	labelGap    = `[\s\p{P}\p{S}\d\x{fe0f}]*`
)

var (
	groupLabel = lazy(`(?i)^` + labelGap + `(?:(?:` + groupNames + `)` + labelGap + `)+$`)
	topicLabel = lazy(`(?i)^` + labelGap + `(?:` + topicFiller + labelGap + `)*(?:` + topicNames + `)` + labelGap +
		`(?:(?:` + topicNames + `|` + topicFiller + `)` + labelGap + `)*$`)
	// An aside may restate the findings, or be the only place where they are. Praise is never one.
	asideLabel = lazy(`(?i)^\PL*(?:(?:executive|in|overall|final|closing|key|top|my|general|suggested|recommended|priority)[ _])?` +
		`(?:summary|overview|overall|assessment|thoughts|conclusions?|verdict|bottom line|tl;?dr|next[ _]steps|recommendations|` +
		`总结|小结|总体评价|总评|结论|概述|(?:改进|总体|后续)?建议|下一步)\PL*$`)
	praiseLabel = lazy(`(?i)^\PL*(?:(?:the|key|main|notable|some|design|overall)[ _])?(?:strengths?|strong[ _]points|pros|positives?(?:[ _](?:aspects|points|notes|observations|feedback))?|` +
		`good(?:[ _](?:parts|points|things|stuff|news|decisions|choices))?|highlights|praise|kudos|advantages|(?:things )?done (?:well|right)|` +
		`(?:what|things)(?:[’']s| is| was| that)? (?:I liked?|good|(?:works?|working)(?: well)?|looks? good|went well|done (?:well|right)|(?:it|you|the \w+) (?:does|do|did|gets?|got) (?:well|right))|` +
		`(?:主要|设计|方案)?的?(?:优点|优势|亮点|长处)|可取之处|值得肯定(?:的地方|之处|的方面)?|做得好的(?:地方|方面)?)\PL*$`)
	// turnsToFaults is in a caption such as "However, some things worry me:".
	turnsToFaults = lazy(`(?i)\b(?:however|but|issues|risks|problems|concerns|findings|weaknesses|gaps)\b|但|问题|风险|不足`)

	faultWord   = lazy(`(?i)\b(?:loss|lost|races?|leaks?|weak|un\w+ed|injection|overflow|deadlocks?|bypass|stale|slow|broken|insecure|hard-?coded|plaintext)\b|丢失|泄[露漏]|注入|死锁|单点|明文`)
	answerTitle = lazy(`(?i)\b(?:review|notes|feedback|findings|assessment|analysis|comments|thoughts|risks|issues|options)\b|评审|审查|分析|意见`)

	notASeverity    = lazy(`(?i)(?:high|low)[- ](?:availability|level|latency)|critical path|高可用|高并发`)
	leadingSeverity = lazy(`(?i)^\PL*(` + severityWords + `)(?:\PL|$)`)
)

// isLabel reports a line that names a group, such as "High priority" or "Summary".
func (l line) isLabel() bool { return groupLabel().MatchString(l.content) || isAside(l.content) }

func isAside(label string) bool {
	return asideLabel().MatchString(label) || praiseLabel().MatchString(label)
}

// isTopic reports a known field of concern, such as "Security risks", which names no fault.
func isTopic(label string) bool { return topicLabel().MatchString(label) }

// isBrief reports a few words, too few to state much, that do not say what is wrong.
func isBrief(label string, words int) bool {
	label = strings.Trim(label, "*:： ")
	if slices.Contains(WordingOf(label), negation) || faultWord().MatchString(label) {
		return false
	}
	if hasHan(label) {
		return utf8.RuneCountInString(label) <= 2*words+1
	}
	return len(strings.Fields(label)) <= words && utf8.RuneCountInString(label) <= 12*words
}

// severityOfHeading reads the severity that a heading gives to what is under it.
func severityOfHeading(heading string) Severity {
	heading = notASeverity().ReplaceAllString(heading, "")
	if groupLabel().MatchString(heading) || isTopic(heading) {
		return severityOfLabel(heading)
	}
	if tagged := severityIn(severityTag, trafficLights.Replace(heading)); tagged != "" {
		return tagged
	}
	return severityIn(leadingSeverity, heading)
}
