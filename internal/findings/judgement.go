package findings

import "strings"

const (
	sentenceBreak = `[.;!?](?:[\s*_]|$)|[。；！？|\n]`

	faultNoun   = `(?:finding|problem|issue|risk|gap|flaw|defect|fault|bug|omission|vulnerability)`
	faultNounZh = `(?:问题|风险|缺陷|隐患|漏洞|发现)`
	theFinding  = `(?:this(?: one)?|that|it|(?:the|this|that|my) (?:` + faultNoun + `|concern|point|claim))`
	theDocument = `(?:(?:the )?(?:document|doc|design|spec|text|proposal)|(?:section |§ ?)[\d.]+)`
	// degree leaves out words that weaken, such as "partly".
	degree  = `(?:(?:not|never|no longer|hardly|indeed|very|quite|still|also|already|really|actually|clearly|definitely|certainly|absolutely|simply|entirely|fully|factually|explicitly|adequately|probably|likely) )*`
	genuine = `(?:real|valid|legit(?:imate)?|genuine|actual|confirmed|correct|serious)`
	handled = `(?:handle|cover|address|mitigate)(?:e?[sd])?`

	judgedEn = `(?:(?:and|so|therefore|thus|hence|overall) )?(?:(?:I|we) (?:do )?` + degree + `(?:think|believe|see|consider|find) (?:that )?)?(?:` +
		`(?:(?:there|` + theFinding + `) )?` + degree + `(?:(?:is|has|does|as|to|be|been|seems?|looks?|appears?|remains?|like) ` + degree + `)*(?:` +
		`(?P<agree>(?:an? (?:very |really )?)?(?:` + genuine + `(?: and \w+)? )+(?:\w+ )??(?:` + faultNoun + `|concern|worry|point)(?: (?:that|worth) .*)?|(?:an? |any )(?:problem|issue)|real|valid|legit(?:imate)?|genuine|correct|accurate|confirmed|well[- ]founded|holds?(?: up)?)` +
		`|(?P<disagree>(?:an? )?(?:non-?issue|false (?:alarm|positive))|unfounded|baseless|refuted|disproved|incorrect|invalid|mistaken|wrong)` +
		`|(?P<handled>(?:handled|covered|addressed|mitigated)(?: (?:by|in) .*)?))` +
		`|` + theDocument + ` (?:does )?` + degree + `(?P<handled>(?:` + handled + `|refutes?|accounts? for) ` + theFinding + `(?: case)?(?: (?:by|in|with) .*)?))` +
		`(?: (?:here|already|at all|to me|after all|indeed|as (?:stated|written|described)|(?:by|in|from) ` + theDocument + `))*(?: (?:because|since|given|and) .*)?`
	degreeZh = `(?:[不并未没非也都很]|没有|确实|的确|真实|真的|完全|根本|已经?|明确|仍然?|依然)*`
	judgedZh = `(?:所以|因此)?(?:我` + degreeZh + `(?:认为|觉得))?(?:` +
		`(?:[这该此][个一条项]?(?:` + faultNounZh + `|担忧|说法)?|` + faultNounZh + `|担忧)?` + degreeZh + `(?:(?:是|算是?|构成|属于?)` + degreeZh + `)?(?:` +
		`(?P<agree>(?:一?个)?(?:(?:真实|真正|真|实际|合理|有效|存在)的?)*(?:` + faultNounZh + `|担忧)|存在(?:[这该此]个?` + faultNounZh + `)?|属实|成立|正确|真实|有效|合理|有道理|确认|站得住脚)` +
		`|(?P<disagree>误报|伪问题|(?:没有|缺乏|毫?无)(?:根据|依据)|站不住脚|有误|错误|被?(?:驳回|推翻|证伪))` +
		`|(?P<handled>(?:[在被由]文档中?)?(?:得到)?(?:覆盖|涵盖|处理|解决)))` +
		`|(?:文档|设计|第)(?:[中的里第章节\d. 一二三四五六七八九十])*` + degreeZh + `(?P<handled>(?:覆盖|涵盖|处理|解决)了?(?:[这该此][个一]?(?:点|` + faultNounZh + `))?))[的了]?`
)

var (
	// judged is a whole clause, since "correct" or "real" within one is most often said of something else.
	judged        = lazy(`(?i)^(?:` + judgedEn + `|` + judgedZh + `)$`)
	denial        = lazy(`(?i)\b(?:not|never|no longer|hardly)\b|[不未没非]`)
	clauseBreak   = lazy(`(?i)` + sentenceBreak + `|[,:，：—–(（)）]|\s-\s|\b(?:but|however|though|although|yet)\b|但是?|不过|然而`)
	sentenceStop  = lazy(sentenceBreak)
	spelledOut    = strings.NewReplacer("n't", " not", "n’t", " not", "'s ", " is ", "’s ", " is ", "no problem", "not a problem", "no issue", "not an issue", "no real ", "not a real ", "非常", "很", "是不是", "是否")
	namesFault    = lazy(`(?i)\b` + faultNoun + `\b|false (?:alarm|positive)|误报|` + faultNounZh)
	namesConcern  = lazy(`(?i)\bconcern\b|担忧`)
	verdictName   = lazy(`(?i)^(?:(?:my|final) )*(?:verdict|vote|position|stance|assessment|conclusion|立场|结论)$`)
	notAsserted   = lazy(`(?i)\b(?:if|unless|whether|when|assuming|suppose|reviewers?|says?|said|claims|argues?|according|thought|earlier|previously|initially|at first|in (?:theory|general|principle)|for|against)\b|如果|假如|若|除非|是否|评审|之前|理论上`)
	qualifies     = lazy(`(?i)^(?:if|unless|only|except|assuming|provided|not|in (?:theory|general|principle|part))\b|^(?:如果|除非|前提|只|仅)`)
	quarrel       = lazy(`(?i)\b(?:severity|rating|priority|minor)\b|严重程度|优先级`)
	anotherRemark = lazy(`(?i)\bF\d|\b(?:findings?|reviewers?|only|part\w*|if|unless|except|not|no|nothing|neither)\b`)
)

// clause is some words, and the mark or conjunction that ends them.
type clause struct{ words, mark string }

func clausesIn(text string) []clause {
	var clauses []clause
	from := 0
	for _, m := range append(clauseBreak().FindAllStringIndex(text, -1), []int{len(text), len(text)}) {
		words := strings.Join(strings.Fields(emphasis.Replace(text[from:m[0]])), " ")
		clauses = append(clauses, clause{strings.TrimFunc(words, func(r rune) bool { return !isWordRune(r) }), text[m[0]:m[1]]})
		from = m[1]
	}
	return clauses
}

// judgementOf reads a plain answer to "is the problem real?". In a rebuttal it must
// name the fault, since "That is correct" or "Valid concern" may be said of the objection.
func judgementOf(statement string, rebuttal bool) Stance {
	var held Stance
	// bare says that "it" can only be the finding, and open that a "but" would bear on the last judgement.
	bare, open := true, false
	// These describe the next clause: it begins a sentence, follows a "but", or is not the writer's claim.
	var begins, turned, supposed bool
	// The writer's judgement comes early, and a runaway answer should not cost more than its length.
	text := unquoted(statement[:min(len(statement), 4*longProse)])
	if fields := labelled(text, quoteNames); len(fields) > 0 {
		text = text[:fields[0].name]
	}
	for _, c := range clausesIn(text) {
		if c.words != "" {
			stance, named := judgementIn(c.words)
			named = named || (!rebuttal && namesConcern().MatchString(c.words))
			if supposed || strings.ContainsAny(c.mark, "?？") || (!named && (rebuttal || !bare)) {
				stance = ""
			}
			switch {
			case stance == "" && open && (turned || (!begins && qualifies().MatchString(c.words))) && !quarrel().MatchString(c.words):
				held = ""
			case stance != "" && held != "" && stance != held && (!turned || stance == Agree):
				// Only "real, but handled" settles a conflict. "Refuted, though a valid concern" does not.
				return ""
			case stance != "":
				held = stance
			}
			open = stance != "" || (open && !begins)
			bare, turned, begins = verdictName().MatchString(c.words), false, false
			supposed = supposed || notAsserted().MatchString(c.words)
		}
		begins = begins || sentenceStop().MatchString(c.mark) || strings.ContainsAny(c.mark, ":：")
		turned, supposed = turned || hasWords(c.mark), supposed && !hasWords(c.mark) && !sentenceStop().MatchString(c.mark)
	}
	if open && turned {
		return ""
	}
	return held
}

// judgementIn reads one clause, and reports whether it could only be about a finding.
func judgementIn(words string) (stance Stance, named bool) {
	words = strings.Join(strings.Fields(spelledOut.Replace(strings.ToLower(words))), " ")
	if _, concluded, found := strings.Cut(words, " and the "); found && strings.HasPrefix(words, "i checked ") {
		words = "the " + concluded
	}
	m := judged().FindStringSubmatchIndex(words)
	if m == nil {
		return "", false
	}
	for group, name := range judged().SubexpNames() {
		start, end := m[2*group], m[2*group+1]
		if name == "" || start < 0 {
			continue
		}
		denied := len(denial().FindAllString(words[:start], -1))%2 == 1
		if name == "handled" {
			// That the document is silent is a reason for any stance.
			if denied || anotherRemark().MatchString(words[start:]) {
				return "", false
			}
			return Disagree, true
		}
		if stance = Stance(name); denied {
			stance = opposite[stance]
		}
		named = namesFault().MatchString(words[:end])
	}
	return stance, named
}
