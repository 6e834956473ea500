package replica

import (
	_ "embed" // For the sample design.
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// SampleDesign is the document that ReviewAnswer's findings are about.
//
//go:embed demo/design.md
var SampleDesign string

// plantedFinding is a model-written finding, who raises it and what the others say.
type plantedFinding struct {
	title, severity, quote, why string
	raisers, doubters           string
	// otherTitle is how gemini words it, which only a model could match up.
	otherTitle, doubt string
}

var planted = []plantedFinding{
	{
		title: "Retries can charge a customer twice", severity: "critical", raisers: "chatgpt claude gemini deepseek grok",
		quote: "A failed or timed-out charge is retried three times", why: "A timeout is not a failure. Send an idempotency key with every try.",
	},
	{
		title: "Redis is a single point of failure", otherTitle: "A cache restart signs everyone out", severity: "high", raisers: "chatgpt claude gemini deepseek",
		quote: "Sessions and carts live in one Redis node", why: "Add a replica, and keep carts in Postgres.",
	},
	{
		title: "Anyone can forge a paid webhook", severity: "critical", raisers: "claude",
		quote: "marks the order as paid when it receives an order id and a status", why: "Nothing checks who sent it. Verify the provider's signature.",
	},
	{
		title: "Eviction silently drops live sessions", severity: "medium", raisers: "grok", doubters: "chatgpt gemini",
		quote: "evict the least recently used keys", why: "Memory fills on the busiest day, mid-payment. Use noeviction, and alert early.",
		doubt: "Only idle sessions would be evicted.",
	},
	{
		title: "Floating-point amounts lose cents", severity: "medium", raisers: "deepseek chatgpt", doubters: "grok",
		quote: "Amounts are stored as floating-point numbers", why: "Sums will not reconcile. Store whole cents.", doubt: "At checkout sizes the error stays below a cent.",
	},
	{
		title: "Backups share a host with the database", severity: "high", raisers: "gemini grok claude",
		quote: "a second disk on the same host", why: "One fire or one intruder takes both. Copy them elsewhere, and test a restore.",
	},
}

var listedFinding = regexp.MustCompile(`(?m)^(F\d+)(?: \([^)]*\))?: (.*)`)

// ReviewAnswer plays a site's part in a review of the sample design, and
// reports false for any other prompt.
func ReviewAnswer(prompt Prompt) (answer string, ok bool) {
	whole := prompt.Whole()
	listed := listedFinding.FindAllStringSubmatch(whole, -1)
	var lines []string
	switch {
	case strings.Contains(whole, "Use this form for each"):
		return blindReview(prompt.Site), true
	case strings.Contains(whole, "one line for each group"):
		for _, f := range planted {
			var ids []string
			for _, line := range listed {
				if f.named(line[2]) {
					ids = append(ids, line[1])
				}
			}
			if len(ids) > 1 {
				lines = append(lines, strings.Join(ids, " = "))
			}
		}
	case strings.Contains(whole, "one line for each id"):
		for _, line := range listed {
			if i := slices.IndexFunc(planted, func(f plantedFinding) bool { return f.named(line[2]) }); i >= 0 {
				lines = append(lines, line[1]+": "+planted[i].position(prompt.Site, whole))
			}
		}
	default:
		return "", false
	}
	if len(lines) == 0 {
		return "None.", true
	}
	return strings.Join(lines, "\n\n"), true
}

func (f plantedFinding) named(text string) bool {
	return strings.HasPrefix(text, f.title) || (f.otherTitle != "" && strings.HasPrefix(text, f.otherTitle))
}

// position has gemini give way, with no reason, once it has heard the other side.
func (f plantedFinding) position(site, prompt string) string {
	switch doubts := strings.Contains(f.doubters, site); {
	case strings.Contains(prompt, "stand or withdraw"):
		return fmt.Sprintf("stand. I disagree with the objection. Evidence: %q", f.quote)
	case doubts && site == "gemini" && strings.Contains(prompt, "\nFor ("):
		return "agree. On reflection I will go along with it."
	case doubts:
		return "disagree. " + f.doubt
	}
	return fmt.Sprintf("agree. The design says so. Evidence: %q", f.quote)
}

// blindReview gives each site's findings in a format of its own.
func blindReview(site string) string {
	formats := map[string]string{
		"gemini":   "| %[2]s | %[3]s | \"%[4]s\" | %[5]s |\n",
		"deepseek": "%d. **%s** (%s): \"%s\". %s\n",
	}
	format, own := formats[site]
	if !own {
		format = "### %d. %s\n\nSeverity: %s\n\nQuote: \"%s\"\n\n%s\n\n"
	}
	var review strings.Builder
	if site == "gemini" {
		review.WriteString("| Finding | Severity | Passage | Fix |\n|---|---|---|---|\n")
	}
	if site == "chatgpt" {
		review.WriteString("## Strengths\n\n- The order states are easy to follow.\n\n## Findings\n\n")
	}
	number := 0
	for _, f := range planted {
		if site == "gemini" && f.otherTitle != "" {
			f.title = f.otherTitle
		}
		if strings.Contains(f.raisers, site) {
			number++
			fmt.Fprintf(&review, format, number, f.title, f.severity, f.quote, f.why)
		}
	}
	return strings.TrimSpace(review.String())
}
