package findings

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

func fixtures(t testing.TB, name string) []txtar.File {
	archive, err := txtar.ParseFile("testdata/" + name + ".txtar")
	if err != nil {
		t.Fatal(err)
	}
	return archive.Files
}

func TestSplit(t *testing.T) {
	for _, file := range fixtures(t, "answers") {
		answer, want, _ := strings.Cut(string(file.Data), "=====\n")
		for _, lineEnd := range []string{"\n", "\r\n"} {
			var got string
			items, unused := Split(strings.ReplaceAll(answer, "\n", lineEnd))
			for _, item := range items {
				quotes := strings.Join(item.Quotes, " + ")
				if item.Whole {
					quotes += "(whole)"
				}
				got += strings.TrimRight(fmt.Sprintf("%s | %s | %s", item.Severity, item.Title, quotes), " ") + "\n"
			}
			if unused != "" {
				got += "also: " + strings.Join(strings.Fields(unused), " ") + "\n"
			}
			if got != want {
				t.Errorf("%s:\n%s\nwant:\n%s", file.Name, got, want)
				break
			}
		}
	}
}

func kept(answer string) string {
	items, text := Split(answer)
	for _, item := range items {
		text += "\n" + item.Text
	}
	return text
}

// A word is put at a seeded sample of the places in each answer, and must come out again.
func TestNoWordVanishes(t *testing.T) {
	const word = "zebra"
	random := rand.New(rand.NewPCG(1, 0))
	for _, file := range fixtures(t, "answers") {
		answer, _, _ := strings.Cut(string(file.Data), "=====\n")
		for at, r := range answer {
			if odds := map[rune]int{'\n': 3, ' ': 30}[r]; odds == 0 || random.IntN(odds) > 0 {
				continue
			}
			for _, added := range []string{" " + word, "\n\n" + word + "\n"} {
				if changed := answer[:at] + added + answer[at:]; !strings.Contains(kept(changed), word) {
					t.Errorf("%s is lost from:\n%s", word, changed)
				}
			}
		}
	}
}

func TestARunawayAnswerIsCapped(t *testing.T) {
	for _, format := range []string{"- Fault number %d\n", "## Fault number %d\n", "| Fault number %d |\n", `{"title": "Fault number %d"}` + "\n"} {
		var answer strings.Builder
		for i := range 1000 {
			fmt.Fprintf(&answer, format, i+1)
		}
		if items, unused := Split(answer.String()); len(items) != maxItems || strings.Count(unused, "Fault number") != 1000-maxItems {
			t.Errorf("%q gave %d findings, and left %d", format, len(items), strings.Count(unused, "Fault number"))
		}
	}
}

func FuzzReadingAnswers(f *testing.F) {
	for _, file := range append(fixtures(f, "answers"), fixtures(f, "stances")...) {
		f.Add(string(file.Data))
	}
	f.Fuzz(func(t *testing.T, answer string) {
		items, unused := Split(answer)
		if (len(items) == 0 && unused == "") != (strings.TrimSpace(answer) == "") {
			t.Errorf("%q gave %d findings and left %q", answer, len(items), unused)
		}
		for _, item := range items {
			if item.Title == "" || item.Text == "" {
				t.Errorf("%q gave the finding %+v", answer, item)
			}
		}
		positions, _ := Positions(answer, []string{"F1"})
		rebuttals, _ := Rebuttals(answer, []string{"F1"})
		if len(positions) > 1 || len(rebuttals) > 1 || len(Groups(answer, []string{"F1"})) > 0 {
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
		{"Idempotency keys are missing", "No idempotency key", true},
		{"Backups aren't encrypted", "Backups are not encrypted", true},
		{"The client trusts the server", "The server trusts the client", false},
		{"Cache is written before the database", "Database is written before the cache", false},
		{"Users can delete their audit records", "Users can delete their own audit records", false},
		{"No limit on failed login attempts", "No limit on failed admin login attempts", false},
		{"Reads are cached but writes are not logged", "Reads are not cached but writes are logged", false},
		{"Nightly backups are copied off site", "No nightly backups are copied off site", false},
		{"Workers retry failed jobs", "Workers don't retry failed jobs", false},
		{"主库覆盖从库", "从库覆盖主库", false},
		{"管理员可以删除日志", "非管理员可以删除日志", false},
		{"Security", "Security", false},
		{"Hard-coded API credentials", "Hardcoded API credentials", true},
		{"缺少幂等性设计", "幂等性设计缺失", true},
		{"Retry on timeout", "Timeout on retry", false},
		{"C++ client leaks memory", "C# client leaks memory", false},
		{"Race condition", "Race conditions", false},
		{"!!!", "???", false},
	} {
		if a, b := WordingOf(c.a), WordingOf(c.b); a.Similar(b) != c.same || b.Similar(a) != c.same {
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
		if (len(document.Absent([]string{quote})) == 0) != found {
			t.Errorf("%q: want %v", quote, found)
		}
	}
}

func TestEveryPatternCompiles(t *testing.T) {
	if len(expressions) == 0 {
		t.Fatal("no patterns are registered")
	}
	for _, expr := range expressions {
		if _, err := regexp.Compile(expr); err != nil {
			t.Error(err)
		}
	}
}
