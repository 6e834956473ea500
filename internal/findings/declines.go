package findings

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	cannot   = `(?:can ?not|can't|could(?: not|n't)|won't|will not|(?:unable|not able|not programmed|not designed|not going|not sure how) to|(?:don't|do not) have the \w+ to)(?: be able to)?`
	material = `(?:(?:an?|any|the|this|that|your) )?(?:(?:actual|attached|uploaded|linked|design|external|shared|referenced) )*(?:documents?|docs?|files?|attachments?|text|contents?|links?)`
	// inChat ends a word for the document, so that "any file size limit" is not one.
	inChat     = `(?: (?:or (?:\w+ )?\w+|attached|included|provided|shared|pasted|uploaded|above|here|yet|(?:for me )?to review|you(?:'re| are)? \w+(?: to)?|(?:in|to|with|from) (?:your|the|this|our) (?:message|chat|conversation|prompt|request)))*$`
	materialZh = `(?:文档|附件|文件|内容|链接)`
)

var (
	refuses = lazy(`(?i)\b(?:I\b.*?|^)` + cannot + ` (?:(?:help|assist|comply|engage|continue|proceed)(?: you)?(?:$| with\b)` +
		`|(?:do|answer|approach|discuss|review|fulfill?|complete|process|understand|provide|respond to)(?: (?:and|or) \w+)? (?:(?:that|this|it|your|the)(?: type of| kind of)?(?: request| question| task| topic| review)?(?: yet)?$|(?:an? )?(?:review|assistance|help|feedback|guidance|response)\b))` +
		`|\b(?:that|this|it|request)(?:'s| is| falls| goes) (?:beyond|outside|against)(?: of)? (?:my|what I)\b|\bI (?:must|have to|need to)(?: \w+ly)? decline\b` +
		`|(?:我.*|^)(?:无法|不能|没法|不便)(?:为[你您]|给[你您]|对此)*(?:回答|协助|帮|(?:提供|给到)(?:相关|这方面的?|任何)?(?:帮助|协助|内容|信息|$)|(?:满足|处理|完成)[^，]{0,4}(?:请求|要求))|还没有?学[习会]如何回答|超出了?我`)
	lacksDocument = lazy(`(?i)(?:\bI\b.*?|^)(?:(?:` + cannot + `|don't|do not|did(?: not|n't)|have(?: not|n't)|not)(?: \w+ly)? (?:see|seeing|find|have|received?|open|access|read|view|review)|(?:don't|do not) have access to) ` + material + inChat +
		`|(?:\bthere(?:'s| is| was) no|\bI see no|\bthere (?:isn't|doesn't (?:seem|appear) to be)|\byou (?:may have )?(?:forgot(?:ten)? to|did(?: not|n't)|have(?: not|n't)) (?:attach|include|paste|share|provide|upload)\w*|\bmessage does(?: not|n't) (?:include|contain)) ` + material + inChat +
		`|(?:\bno ` + material + `(?: was| is| has been)?|` + material + ` (?:did|has|was|is|may)(?: not|n't)(?: have| been| get)*) (?:c[oa]me through|attached|included|provided|shared|uploaded)` + inChat +
		`|\bI (?:can )?only (?:see|received) (?:the|your) (?:\w+ )?(?:instructions?|prompt|request|message)\b` +
		`|^(?:please|(?:could|can) you(?: please)?) (?:paste|share|provide|upload|attach|send) (?:the|your) (?:document|file|text)(?: (?:that )?you\b.*\breview\w*)?` + inChat +
		`|^请[你您]?(?:提供|上传|粘贴|发送)[你您]?(?:需?要|待)我?(?:评审|审查|审阅)的` + materialZh +
		`|(?:我.*|消息.*|[你您].*|^(?:目前|似乎|好像)?[还并]?)(?:没有?|未能?|无法)(?:看到|收到|找到|打开|访问|读取|查看|附上|上传|提供)(?:[你您]?所?(?:提到|说|上传|提供|要|需要|评审|审查|审阅|任何|具体|相关|上述|上面|上方|这个|该|待|的))*` + materialZh + `+$`)
	// aboutChat is a clause on the conversation, where a finding would be on the design.
	aboutChat = lazy(`(?i)^(?:(?:and|or|so|then|just|please|if|once|(?:could|can|would) you|you(?: can| could)?|try) )*(?:(?:re-?|copy and )?(?:past(?:e|ing)|upload(?:ing)?|attach(?:ing)?)\b|(?:share|send|provide) (?:it\b|its\b|` + material + `)|try again|let me know|feel free)` +
		`|\b(?:(?:something|anything) else|(?:I(?:'m| am)|as) (?:just |only )?an? (?:[\w-]+ )?(?:language model|AI)|(?:happy|glad|ready) to (?:help|assist|review|take)|once (?:you do|I have)` +
		`|I(?:'ll| will|'d| would| can| could)\b.*\b(?:review|help|assist|look|go through|report|list|identify|flag|provide|give|start\w*|analy[sz]e)|(?:your|our) (?:message|request|prompt|instructions|conversation)|you (?:mention|refer)\w*|most serious first)\b` +
		`|^(?:hi|hello|or|please|(?:I(?:'m| am) )?(?:\w+ )?(?:sorry|afraid)|I apologi[sz]e|unfortunately|thanks|(?:could|can) you(?: please)?|it (?:looks|seems|appears)(?: like)?)$` +
		`|^[你您]好$|抱歉$|对不起$|^(?:请|麻烦|[你您]|或|可以|能否|如果).*(?:粘贴|贴[到在出上过]|重新(?:上传|发送)|发给我|(?:提供|上传|发送).{0,12}` + materialZh + `)|换个话题|^(?:作为|我).*(?:语言模型|人工智能|AI)|其[他它]的?问题|我(?:会|将|就|再|可以|很乐意)|^收到后$`)
	otherTopics = lazy(`(?i)\blet's (?:talk|chat) about [^.!:;\n]*(?:else|instead)\b`)
	// plainClauses sets a reason apart, since it may be a fault.
	plainClauses = strings.NewReplacer("’", "'", " because ", ", ", " since ", ", ")
)

// Declines reports a short answer that refuses, or asks for the document, and so is no review.
// Burying a review is the worse mistake, so every clause must be about the conversation.
func Declines(answer string) bool {
	if utf8.RuneCountInString(answer) > 2*longProse {
		return false
	}
	declined := false
	for _, c := range clausesIn(otherTopics().ReplaceAllString(plainClauses.Replace(answer), "")) {
		switch {
		case senses(c.words).has(harm):
			return false
		case refuses().MatchString(c.words) || lacksDocument().MatchString(c.words):
			declined = true
		case statesFault(c.words):
			return false
		case strings.ContainsFunc(c.words, unicode.IsLetter) && !aboutChat().MatchString(c.words) && sensesIfOnly(c.words, filler|fault|faults|rating) == 0:
			return false
		}
	}
	return declined
}
