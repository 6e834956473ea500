// Package ledger keeps who found what, and what each member said of it.
//
// Code does all the counting, and nothing here can drop a claim: grouping only
// moves claims between findings, and dismissing only marks one.
package ledger

import (
	"fmt"
	"slices"
	"strings"

	"github.com/parley-chat/parley/internal/findings"
	"github.com/parley-chat/parley/orchestrator"
)

// Ledger is stored as JSON with its flow.
type Ledger struct {
	Claims    []Claim    `json:"claims"`
	Findings  []Finding  `json:"findings"`
	Positions []Position `json:"positions"`
	// Issued counts the finding IDs given out, so that none is used twice.
	Issued int `json:"issued"`
}

// Claim is one member's own statement of one finding.
type Claim struct {
	ID        string            `json:"id"`
	MemberID  string            `json:"member_id"`
	MessageID string            `json:"message_id"`
	Title     string            `json:"title"`
	Severity  findings.Severity `json:"severity"`
	Quote     string            `json:"quote"`
	// QuoteFound says that the quote is in the document.
	QuoteFound bool   `json:"quote_found"`
	Text       string `json:"text"`
	// Whole marks an answer that could not be split.
	Whole bool `json:"whole,omitempty"`
}

// Finding is the claims that say the same thing.
type Finding struct {
	ID        string   `json:"id"`
	Claims    []string `json:"claims"`
	Dismissed bool     `json:"dismissed,omitempty"`
	// GroupedBy is a member's ID, or ByUser, if titles alone did not make the group.
	GroupedBy string `json:"grouped_by,omitempty"`
}

// ByUser marks a group that the user made.
const ByUser = "user"

// Position is what a member said of a finding in one step.
type Position struct {
	MemberID  string `json:"member_id"`
	MessageID string `json:"message_id"`
	// Claims are those that the member was shown, so that the position follows
	// them through later merges and splits.
	Claims []string `json:"claims"`
	// Stage is the step's title, and Order its place in the run.
	Stage string `json:"stage"`
	Order int    `json:"order"`
	Vote  bool   `json:"vote,omitempty"`
	// Stance is empty if the member was required to answer and did not.
	Stance   findings.Stance `json:"stance"`
	Reason   string          `json:"reason"`
	Evidence string          `json:"evidence"`
	Text     string          `json:"text"`
	// EvidenceFound says that the evidence is a passage of the document.
	EvidenceFound bool `json:"evidence_found"`
}

// Add takes in a member's answer. A claim joins a finding that another member
// gave a near-identical title, and otherwise makes a new one.
func (l *Ledger) Add(memberID, messageID, answer string, document *findings.Document) {
	earlier := slices.Clone(l.Claims)
	for _, item := range findings.Split(answer) {
		// An answer that was read again, or retried, repeats itself.
		if slices.ContainsFunc(earlier, func(c Claim) bool { return c.MemberID == memberID && c.Text == item.Text }) {
			continue
		}
		claim := Claim{
			ID: fmt.Sprint("c", len(l.Claims)+1), MemberID: memberID, MessageID: messageID, Title: item.Title, Severity: item.Severity,
			Quote: item.Quote, QuoteFound: item.Quote != "" && document.Contains(item.Quote), Text: item.Text, Whole: item.Whole,
		}
		twin := slices.IndexFunc(l.Findings, func(f Finding) bool {
			return !f.Dismissed && slices.ContainsFunc(l.ClaimsOf(f), func(other Claim) bool { return sameClaim(claim, other, earlier) })
		})
		l.Claims = append(l.Claims, claim)
		if twin < 0 {
			l.open(claim.ID)
		} else {
			l.Findings[twin].Claims = append(l.Findings[twin].Claims, claim.ID)
		}
	}
}

// sameClaim keeps apart two items of one answer, since their author did, and
// unsplit answers, whose first words say little.
func sameClaim(claim, other Claim, earlier []Claim) bool {
	sameAnswer := claim.MemberID == other.MemberID && !slices.Contains(earlier, other)
	if claim.Whole || other.Whole {
		return claim.Text == other.Text && !sameAnswer
	}
	return !sameAnswer && findings.Similar(claim.Title, other.Title)
}

func (l *Ledger) open(claimID string) {
	l.Issued++
	l.Findings = append(l.Findings, Finding{ID: fmt.Sprint("F", l.Issued), Claims: []string{claimID}})
}

// ClaimsOf returns a finding's claims.
func (l *Ledger) ClaimsOf(f Finding) []Claim {
	var claims []Claim
	for _, claim := range l.Claims {
		if slices.Contains(f.Claims, claim.ID) {
			claims = append(claims, claim)
		}
	}
	return claims
}

// Raisers returns the IDs of the members that raised a finding.
func (l *Ledger) Raisers(f Finding) []string {
	var ids []string
	for _, claim := range l.ClaimsOf(f) {
		if !slices.Contains(ids, claim.MemberID) {
			ids = append(ids, claim.MemberID)
		}
	}
	return ids
}

// Group applies the groups that a member proposed, and ignores any that cannot
// be right. A wrong group would bury a lone finding, so it is strict: a group
// may not join two things that one member listed apart.
func (l *Ledger) Group(groups [][]string, memberID string) {
	for _, ids := range groups {
		var raisers []string
		plausible := true
		for _, id := range ids {
			i, err := l.index(id)
			if plausible = plausible && err == nil && !l.Findings[i].Dismissed; plausible {
				raisers = append(raisers, l.Raisers(l.Findings[i])...)
			}
		}
		if count := len(raisers); plausible && len(slices.Compact(slices.Sorted(slices.Values(raisers)))) == count {
			_ = l.Merge(ids, memberID) // Fails only for a group of one.
		}
	}
}

// Merge makes one finding of several, under the first one's ID.
func (l *Ledger) Merge(ids []string, by string) error {
	var places []int
	for _, id := range ids {
		i, err := l.index(id)
		if err != nil {
			return err
		}
		places = append(places, i)
	}
	if places = slices.Compact(slices.Sorted(slices.Values(places))); len(places) < 2 {
		return orchestrator.Problemf(orchestrator.Invalid, "Choose at least two findings to merge.")
	}
	into := places[0]
	for _, i := range slices.Backward(places[1:]) {
		l.Findings[into].Claims = append(l.Findings[into].Claims, l.Findings[i].Claims...)
		l.Findings[into].Dismissed = l.Findings[into].Dismissed && l.Findings[i].Dismissed
		l.Findings = slices.Delete(l.Findings, i, i+1)
	}
	l.Findings[into].GroupedBy = by
	return nil
}

// Split moves one claim out of a finding, into a new one.
func (l *Ledger) Split(id, claimID string) error {
	i, err := l.index(id)
	if err != nil {
		return err
	}
	claims := l.Findings[i].Claims
	switch at := slices.Index(claims, claimID); {
	case at < 0:
		return orchestrator.Problemf(orchestrator.NotFound, "%s has no claim %q. Its claims are: %s.", id, claimID, strings.Join(claims, ", "))
	case len(claims) == 1:
		return orchestrator.Problemf(orchestrator.Conflict, "%s has only one claim, so there is nothing to split off.", id)
	default:
		if l.Findings[i].Claims = slices.Delete(claims, at, at+1); len(claims) == 2 {
			l.Findings[i].GroupedBy = ""
		}
	}
	l.open(claimID)
	return nil
}

// Dismiss takes a finding out of the debate, or puts it back. The report still lists it.
func (l *Ledger) Dismiss(id string, dismissed bool) error {
	i, err := l.index(id)
	if err == nil {
		l.Findings[i].Dismissed = dismissed
	}
	return err
}

func (l *Ledger) index(id string) (int, error) {
	if i := slices.IndexFunc(l.Findings, func(f Finding) bool { return strings.EqualFold(f.ID, id) }); i >= 0 {
		return i, nil
	}
	return 0, orchestrator.Problemf(orchestrator.NotFound, "There is no finding %.20q. It may have been merged into another.", id)
}

// Check reports a claim that is not in exactly one finding.
func (l *Ledger) Check() error {
	homes := map[string]int{}
	for _, f := range l.Findings {
		for _, id := range f.Claims {
			homes[id]++
		}
	}
	for _, claim := range l.Claims {
		if homes[claim.ID] != 1 {
			return fmt.Errorf("the ledger has the claim %s in %d findings, not one", claim.ID, homes[claim.ID])
		}
	}
	return nil
}
