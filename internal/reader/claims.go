package reader

import (
	"cmp"
	"regexp"
	"strings"

	"golang.org/x/net/html"
)

// claim is what a page says that it is, for social sites or search engines.
type claim string

const (
	storyClaim claim = "story"
	// recordClaim is for a job, a product or the like, whose short facts matter as much as its prose.
	recordClaim claim = "record"
)

var recordType = regexp.MustCompile(`"@type"\s*:\s*"(JobPosting|Product|Event|Course|FAQPage|HowTo|APIReference)"`)

// claimOf has its twin in snapshot.js.
func claimOf(document *html.Node) claim {
	switch {
	case find(document, isStoryClaim) != nil:
		return storyClaim
	case find(document, func(n *html.Node) bool { return isDescription(n) && recordType.MatchString(textOf(n)) }) != nil:
		return recordClaim
	}
	return ""
}

func isDescription(n *html.Node) bool {
	return n.Data == "script" && attr(n, "type") == "application/ld+json"
}

func isStoryClaim(n *html.Node) bool {
	switch {
	case n.Data == "meta":
		property := cmp.Or(attr(n, "property"), attr(n, "name"))
		return property == "article:published_time" || (property == "og:type" && strings.EqualFold(attr(n, "content"), "article"))
	case isDescription(n):
		data := textOf(n)
		return strings.Contains(data, `NewsArticle"`) || strings.Contains(data, `"BlogPosting"`)
	}
	return attr(n, "itemprop") == "articleBody"
}
