package findings

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
)

func answers(t testing.TB) []txtar.File {
	archive, err := txtar.ParseFile("testdata/answers.txtar")
	if err != nil {
		t.Fatal(err)
	}
	return archive.Files
}

func TestSplit(t *testing.T) {
	for _, file := range answers(t) {
		answer, want, _ := strings.Cut(string(file.Data), "=====\n")
		for _, lineEnd := range []string{"\n", "\r\n"} {
			var got string
			for _, item := range Split(strings.ReplaceAll(answer, "\n", lineEnd)) {
				if item.Whole {
					item.Quote += "(whole)"
				}
				got += strings.TrimRight(fmt.Sprintf("%s | %s | %s", item.Severity, item.Title, item.Quote), " ") + "\n"
			}
			if got != want {
				t.Errorf("%s:\n%s\nwant:\n%s", file.Name, got, want)
				break
			}
		}
	}
}

func FuzzReadingAnswers(f *testing.F) {
	for _, file := range answers(f) {
		f.Add(string(file.Data))
	}
	f.Fuzz(func(t *testing.T, answer string) {
		items := Split(answer)
		if (len(items) == 0) != (strings.TrimSpace(answer) == "") {
			t.Errorf("%q gave %d findings", answer, len(items))
		}
		for _, item := range items {
			if item.Title == "" || item.Text == "" {
				t.Errorf("%q gave the finding %+v", answer, item)
			}
		}
		if len(Positions(answer, []string{"F1"})) > 1 || len(Groups(answer, []string{"F1"})) > 0 {
			t.Errorf("%q speaks of findings that it was not asked about", answer)
		}
	})
}

func TestSimilar(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"Redis is a single point of failure", "Single point of failure: Redis.", true},
		{"No idempotency key", "Missing idempotency keys", true},
		{"Retries can double-charge customers", "Payment retries double charge a customer", true},
		{"缺少幂等键", "没有幂等键", true},
		{"No rate limit on the public login endpoint of the API", "No rate limit on the public signup endpoint of the API", false},
		{"Backups are encrypted with the same shared key", "Backups are not encrypted with the same shared key", false},
		{"Planted risk number 1", "Planted risk number 2", false},
		{"Security", "Security of backups", false},
		{"!!!", "???", false},
	} {
		if Similar(c.a, c.b) != c.same || Similar(c.b, c.a) != c.same {
			t.Errorf("%q and %q: want %v", c.a, c.b, c.same)
		}
	}
}

func TestQuotesAreCheckedAgainstTheDocument(t *testing.T) {
	document := NewDocument("Failed payments are **retried\nthree times**, then dropped. 会话保存在单个节点。")
	for quote, found := range map[string]bool{
		"failed payments are retried three times.": true, "Failed payments … then dropped": true, "保存在单个节点": true,
		"retried five times": false, "then dropped ... Failed payments": false, "…": false,
	} {
		if document.Contains(quote) != found {
			t.Errorf("%q: want %v", quote, found)
		}
	}
}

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
		for _, p := range Positions(answer, []string{"F1", "F2", "F3"}) {
			got = append(got, fmt.Sprintf("%s %s %s [%s]", p.ID, p.Stance, p.Reason, p.Evidence))
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%q\ngot  %s\nwant %s", answer, strings.Join(got, "; "), want)
		}
	}
}

func TestGroups(t *testing.T) {
	pair := [][]string{{"F1", "F3"}}
	for answer, want := range map[string][][]string{
		"F1 = F3\n- **F2, F4 and F10** (the cache)": {{"F1", "F3"}, {"F2", "F4", "F10"}},
		"Group 1: F3 + F1":                          pair, `{"groups": [["F1","F3"],["F2"]]}`: pair, "F1 = F3: both are retries": pair,
		"F1 and F3 are different.": nil, "F1: disagree, F3: disagree": nil, "F1 ≠ F3": nil, "F1 = F99": nil, "1. First\n2. Second": nil, "none": nil,
	} {
		if diff := cmp.Diff(want, Groups(answer, []string{"F1", "F2", "F3", "F4", "F10"})); diff != "" {
			t.Errorf("%q: %s", answer, diff)
		}
	}
}
