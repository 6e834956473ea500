package research

import (
	"regexp"
	"slices"
	"strings"
)

// The values of Work.Unverified.
const (
	ClaimsSearch = "claims_search"
	CitesUnseen  = "cites_unseen"
)

const maxUnseen = 20

var (
	claimsLookup = regexp.MustCompile(`(?i)` + strings.Join([]string{
		`\b(I|we)(['’]ve| have| had)?( just| also| already| then| quickly| now)? (searched|googled|browsed|researched|fetched|looked (\w+ ){0,3}(up|online))`,
		`\b(I|we)(['’]ve| have)?( just| also)? (did|done|ran|run|performed|conducted|made|used|carried out) (\w+ ){0,3}(web.?search|search|research|lookup)`,
		`\b(I|we)(['’]ve| have)?( just| also)? (checked|consulted|visited|read|found|verified|confirmed|reviewed|opened) (\w+ ){0,5}(online|web|internet|websites?|sites?|sources|pages?|articles?)\b`,
		`\b(after|from|upon|by|having) (searching|searched|browsing|googling|researching|looking (\w+ ){0,2}up)`,
		`\b(according to|based on|from|after|per) (my|our|the|a|an|some) (\w+ ){0,2}(search|searches|browsing)\b`,
		`\b(my|our) (\w+ )?(search|searches|research|lookup)\b`,
		`\b(search results?|(web|online|internet|quick|google|the) search) (\w+ )?(show|indicate|suggest|say|said|confirm|reveal|return|found|turn)`,
		`^\W*(searched|searching) (the web|online|for)\b`,
		`(我|已|经|通过|根据|据|刚)[^，,]{0,8}(搜索|检索|搜了|搜到|搜过|查了|查到|查过|查阅|查询了|查询到|联网|上网查|浏览了|访问了)`,
		`(搜索|检索|查询)(结果|后|发现|显示)|经查`,
	}, "|"))
	// denies marks a sentence that says what was not done, or what could be.
	denies = regexp.MustCompile(`(?i)\b(can ?not|could ?not|unable|failed|refused|blocked|without (a |any )?(search|brows)\w*|not (\w+ ){0,2}(search|fetch|read|open|reach|access|allow|load)\w*|(can|could|did|was|have)n['’]t)\b|无法|不能|未能|没能|失败|被拒|[没未不]有?(进行|经过?)?(联网|搜索|检索|查)`)
	clause = regexp.MustCompile(`[.!?;]\s|[。！？；\n]|,? \b(?:but|however|so)\b|但|不过`)
	code   = regexp.MustCompile("(?s)```.*?(```|$)")
)

// verify says how an answer claims more than the log bears out, if it does.
func (l *toolLog) verify(answer string) (unverified string, unseen []string) {
	claims := false
	for _, said := range clause.Split(code.ReplaceAllString(answer, ""), -1) {
		// With nothing read, "I could not fetch X" is honest, while "X says that you cannot" is not.
		if !denies.MatchString(said) || !aboutTheWork.MatchString(said) {
			for _, address := range addressesIn(said) {
				if !l.cites(address) && !slices.Contains(unseen, address) && len(unseen) < maxUnseen {
					unseen = append(unseen, address)
				}
			}
		}
		if claim := claimsLookup.FindStringIndex(said); claim != nil {
			denial := denies.FindStringIndex(said)
			claims = claims || denial == nil || denial[0] > claim[1]+1
		}
	}
	switch {
	case claims && !l.searched && len(l.found) == 0:
		return ClaimsSearch, unseen
	case len(unseen) > 0:
		return CitesUnseen, unseen
	}
	return "", nil
}

var aboutTheWork = regexp.MustCompile(`(?i)\b(fetch|read|open|reach|access|load|retriev)\w*|打开|访问|读取|获取|抓取`)

// cites reports whether an address in an answer is one that a tool met. Chinese prose runs on from one with no space.
func (l *toolLog) cites(address string) bool {
	address = strings.TrimRight(address, "_~")
	if end := strings.IndexFunc(address, func(r rune) bool { return r > '\u2000' }); end > 0 && l.met[key(trimAddress(address[:end]))] {
		return true
	}
	return l.met[key(siteTracking.ReplaceAllString(address, ""))]
}

// siteTracking is what chat sites add to the links in a reply.
var siteTracking = regexp.MustCompile(`[?&]utm_source=[\w.]+$`)
