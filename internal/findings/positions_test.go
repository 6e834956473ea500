package findings

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestPositions(t *testing.T) {
	for answer, want := range map[string]string{
		"F1: agree. It is real. Evidence: \"retried three times\"\nF2: disagree. See F1.\nF9: agree":      "F1 agree It is real. [retried three times]; F2 disagree See F1. []",
		"### F1 — No backups\n\n**Verdict:** I don't agree, they exist.\n\n- **F2** (Reviewer A): Unsure": "F1 disagree they exist. []; F2 unsure  []",
		"| ID | Vote | Why |\n|---|---|---|\n| F1 | Yes | Real |\n| F2 | No | Handled |":                  "F1 agree Real []; F2 disagree Handled []",
		"F1, F2: agree. F3: no longer agree":                                                              "F1 agree  []; F2 agree  []; F3 disagree  []",
		"F1：不同意，已有备份。原文：“每晚备份”\nF2：同意":                                                                    "F1 disagree 已有备份。 [每晚备份]; F2 agree  []",
		`[{"id":"F2","stance":"disagree","reason":"Handled","evidence":"a nightly backup"}]`:              "F2 disagree Handled [a nightly backup]",
		"F1: No backups are mentioned, so I agree":                                                        "F1 agree  []",
		"I agree with most of this.\nF1 is interesting.":                                                  "",
	} {
		var got []string
		positions, _ := Positions(answer, []string{"F1", "F2", "F3"})
		for _, p := range positions {
			got = append(got, fmt.Sprintf("%s %s %s [%s]", p.ID, p.Stance, p.Reason, strings.Join(p.Evidence, " + ")))
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%q\ngot  %s\nwant %s", answer, strings.Join(got, "; "), want)
		}
	}
}

func TestWholeAnswersInADebate(t *testing.T) {
	for _, file := range fixtures(t, "stances") {
		answer, want, _ := strings.Cut(string(file.Data), "=====\n")
		read := Positions
		if strings.HasPrefix(file.Name, "rebuttal") {
			read = Rebuttals
		}
		var got []string
		positions, _ := read(answer, []string{"F1", "F2", "F3", "F4"})
		for _, p := range positions {
			got = append(got, p.ID+" "+string(p.Stance))
		}
		if slices.Sort(got); strings.Join(got, ", ")+"\n" != want {
			t.Errorf("%s: got %s, want %s", file.Name, got, want)
		}
	}
}

func TestStances(t *testing.T) {
	for want, statements := range map[Stance][]string{
		Agree: {
			": I don't disagree", ": couldn't agree more", "：不反对", ": I still stand by it", " (agree)", `: "Agree"`, ": [Yes]",
			" (Nodes disagree on the time): agree", ` "Users cannot withdraw": agree`, " [No, not real] - agree", "（用户不同意条款）：同意",
			": Replicas disagree on order. Agree.", ": Others disagree, but I agree", ": False-sharing slows writes: agree",
		},
		Disagree: {
			": I do not agree", ": I do **not** agree", ": I don’t really agree", ": I can't say I agree", ": I don't think I agree", ": I no longer stand by this",
			": I cannot stand by it", "：不同意", "：我不太同意", "：无法认同", "：不再坚持", ": Not a problem.", ": Real-time sync is lost: disagree",
			" (Users never agree to the terms): disagree", ": “Both sides agree” — disagree", " (Reviewer A) [Clocks (NTP) agree]: disagree",
		},
		Unsure: {": I don't fully agree", "：不完全同意", ": neither agree nor disagree", ": not sure I agree"},
		"":     {" (Nodes disagree)", `: "the replicas agree"`, ": users can withdraw funds twice"},
	} {
		for _, statement := range statements {
			if got, _ := Positions("F1"+statement, []string{"F1"}); append(got, Position{})[0].Stance != want {
				t.Errorf("F1%s: got %+v, want %q", statement, got, want)
			}
		}
	}
}

func TestStandAndWithdrawOutrankAgreementInARebuttal(t *testing.T) {
	for want, statements := range map[Stance][]string{
		Agree: {
			"stand. It is real.", "I disagree with the objection and stand by it", "Disagree. The finding stands.", "No. I will not withdraw it", "不同意对方，我坚持",
			"I disagree with the objection.", "agree. Users can withdraw funds twice", "I see no reason to withdraw.", `Stand. Evidence: "we withdraw it"`,
		},
		Disagree: {
			"withdraw", "I agree with the reviewers, so I withdraw it", "Yes, withdrawn.", "Agreed; I no longer stand by it", "同意对方的意见，撤回",
			"I stand corrected", "The objection stands, so I withdraw.", "As it stands, I have to withdraw.",
		},
	} {
		for _, statement := range statements {
			if got, _ := Rebuttals("F1: "+statement, []string{"F1"}); len(got) != 1 || got[0].Stance != want {
				t.Errorf("%s: got %+v, want %q", statement, got, want)
			}
		}
	}
}

func TestWhatIsNoPositionIsReturned(t *testing.T) {
	for answer, want := range map[string]string{
		"One new worry.\nF1: agree\nF2: it depends\nF1: or not\nF9: agree":                      "One new worry. F2: it depends F1: or not F9: agree",
		`[{"id":"F1","stance":"agree"},{"id":"F2","stance":"it depends"}]` + "\nOne new worry.": "F2 stance: it depends One new worry.",
		"I would rather not say.": "I would rather not say.",
	} {
		if _, unused := Positions(answer, []string{"F1", "F2"}); strings.Join(strings.Fields(unused), " ") != want {
			t.Errorf("%q left %q", answer, unused)
		}
	}
}

func TestGroups(t *testing.T) {
	pair := [][]string{{"F1", "F3"}}
	for answer, want := range map[string][][]string{
		"F1 = F3\n- **F2, F4 and F10** (the cache)": {{"F1", "F3"}, {"F2", "F4", "F10"}},
		"Group 1: F3 + F1":                          pair, `{"groups": [["F1","F3"],["F2"]]}`: pair, "F1 = F3: both are retries": pair,
		"F1 = F3. Both are retries.\n\nConsidered but rejected:\nF2 = F4":              pair,
		"I kept related findings apart.\n| 1 | F1 = F3 | Retries |\nPossibly: F2 = F4": pair,
		"F1 = F2 = F3": {{"F1", "F2", "F3"}},
		"F1 (retries) = F2 (double charge (twice)) = **F3** (unlike F4)": {{"F1", "F2", "F3"}},
		"F1 = F3, F2 = F4":                               {{"F1", "F3"}, {"F2", "F4"}},
		"F1, F3; F2, F4":                                 {{"F1", "F3"}, {"F2", "F4"}},
		"F1 = F3 (see also [F2, F4])":                    pair,
		"F1 = F3 （与 F2 不同）":                              pair,
		"Group 1 (F1, F3)":                               pair,
		"No idempotency key: F1 = F3 because both retry": pair,
		"F1 = F3\nKeep apart: F2, F4\nStandalone: [F2, F10]\n**Not duplicates:** F4 = F10\n独立：F2、F4": pair,
		"### Keep separate\n\n- F2, F4\n- F4, F10\n\nGroups:\nF1 = F3":                               pair,
		"{\"groups\": [[\n\"F1\",\n\"F3\"\n]], \"standalone\": [\"F2\", \"F4\"]}":                    pair,
		"F1, F3 (related, but keep apart)":                                                           nil,
		"F1 = F3\n\nSimilar topic only:\nF2, F4\nNot included: F4, F10":                              pair,
		"F1 = F3\nF2 = F4 (related, but not the same problem)":                                       pair,
		"F1 = F3 (not the same as F2)":                                                               pair,
		"None.\n\nF1, F2, F3":                                                                        nil,
		"F1 and F3 both concern logs, but one is about volume.":                                      nil,
		"F1 = F3\nF2 = F4\n\nOn reflection, F2 and F4 are different problems.":                       pair,
		"F1 = F3\nF2 = F4\nI retract F2 = F4.":                                                       pair,
		"F1 = F3\nF2 = F4\nRetracted: F2 = F4":                                                       pair,
		"F1 = F3\nF1 and F3 are distinct from F2.":                                                   pair,
		"F1 ≈ F3":                    nil,
		"F1, F3: different problems": nil,
		"Others: F1, F3":             nil,
		"I would not say F1 = F3":    nil,
		"F1 != F3":                   nil,
		"F1 and F3 are different.":   nil, "F1: disagree, F3: disagree": nil, "F1 ≠ F3": nil, "F1 = F99": nil, "1. First\n2. Second": nil, "none": nil,
	} {
		if diff := cmp.Diff(want, Groups(answer, []string{"F1", "F2", "F3", "F4", "F10"})); diff != "" {
			t.Errorf("%q: %s", answer, diff)
		}
	}
}
