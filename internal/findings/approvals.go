package findings

import (
	"slices"
	"strings"
)

var noFault = lazy(`(?i)\bno ` + noneOf + `(?: (?:here|there|found|with (?:this|it)))?[*_]*(?:[.!]|$)|(?:暂时?)?(?:未|没有)(?:发现)?(?:任何|明显|的)*(?:问题|风险)(?:。|$)`)

// dropApprovals sets aside the entries that pass a part of the design, where others fault theirs.
func (r *reading) dropApprovals() {
	marked := func(e entry, marks string) bool {
		return strings.ContainsAny(strings.TrimSuffix(e.head.content, strings.TrimLeftFunc(e.head.content, isDecoration)), marks)
	}
	checklist := slices.ContainsFunc(r.items, func(e entry) bool { return marked(e, "❌⚠🔴❗") })
	approved := map[int]bool{}
	for i, e := range r.items {
		if e.Severity != "" || e.Whole {
			continue
		}
		_, body, _ := strings.Cut(e.Text, "\n")
		rest := noFault().ReplaceAllString(strings.TrimSpace(body), "")
		ticked := checklist && marked(e, "✅✔") && !hasReservation(e.Text)
		cleared := e.head.rank >= boldRank && rest != strings.TrimSpace(body) && !hasReservation(e.Title+". "+rest) && onlyApproves(rest)
		approved[i] = ticked || cleared
	}
	r.setAside(approved)
}
