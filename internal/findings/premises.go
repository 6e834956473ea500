package findings

import (
	"slices"
	"strings"
)

var (
	// premiseHeading names what a reviewer took as given. "Risky assumptions" and the like are the design's.
	premiseHeading = lazy(`(?i)^\PL*(?:(?:(?:my|our|working|review|some|a few) )*(?:(?:assumptions?|premises|context|background|scope|understanding)(?: and | & |, )?)+` +
		`(?: (?:that )?(?:I|we)\b[\pL’' ]*| made| (?:for|of|behind) (?:this|my|the) (?:review|assessment))?|(?:let me restate|as I understand) (?:it|the \w+)|(?:what |[\pL ]+, )?I(?:[’']m| am| have)? assum(?:e|ed|ing)(?: that)?` +
		`|(?:我的|评审)?(?:(?:前提|假设|假定|背景|理解)(?:条件|说明)?[与和及]?)+)(?:\s*[(（][^)）]*[)）])?\PL*$`)
	// arguesOn shows that an entry goes on from a premise to a doubt or a consequence.
	arguesOn = lazy(`(?i)\b(?:assumes|assumption|relies|depends|so|but|yet|which|if|otherwise|however|unstated|unverified|untested|unrealistic|wrong|false|optimistic|risky?|fails?)\b` +
		`|(?:设计|文档|方案)[^，。]*假[设定]|但|否则|一旦|如果|导致|风险`)
)

func namesPremises(heading line) bool {
	return premiseHeading().MatchString(strings.TrimSpace(emphasis.Replace(heading.content)))
}

// dropPremises sets aside what a reviewer says that it took as given. No other
// reviewer would list the same, so each would pass for a finding that only one saw.
func (r *reading) dropPremises() {
	premises := map[int]bool{}
	for _, bounds := range r.lists() {
		list, heading := r.items[bounds[0]:bounds[1]], r.items[bounds[0]].under
		// A second list under the heading is the findings, with none of their own.
		if !namesPremises(heading) || len(list) == len(r.items) || (bounds[0] > 0 && r.items[bounds[0]-1].under == heading) {
			continue
		}
		// Beside "Security" and "Cost", a plain "Assumptions" is one more topic.
		besideTopics := slices.ContainsFunc(r.items, func(e entry) bool { return e.under.rank == heading.rank && isTopic(e.under.content) })
		if besideTopics && !senses(heading.content).has(personal) {
			continue
		}
		for i, e := range list {
			premises[bounds[0]+i] = !e.formed && e.Severity == "" && len(e.Quotes) == 0 && !statesFault(e.Text) && !arguesOn().MatchString(e.Text)
		}
	}
	r.setAside(premises)
}
