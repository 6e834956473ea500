package pilot

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var (
	// bookkeeping names the values that tell a user nothing about what a request does.
	bookkeeping = regexp.MustCompile(`(?i)^(\w+ )?id$|csrf|xsrf|nonce|authenticity`)
	// deeds pairs the words of a label with those of a request that does the same.
	deeds = []*regexp.Regexp{
		regexp.MustCompile(`(?i)\b(delete|remove|erase|destroy)\b|删除`),
		regexp.MustCompile(`(?i)\bsend\b|发送`),
		regexp.MustCompile(`(?i)\bpublish\b|发布`),
		regexp.MustCompile(`(?i)\bunsubscribe\b|退订`),
		regexp.MustCompile(`(?i)\b(pay|payments?)\b|支付|付款`),
	}
)

// Covers reports whether confirming a press on h has shown the user all that next would: it goes to
// the same host, carries no other value, and either says what the label does or sends what was filled in.
func (h Hold) Covers(next Hold) bool {
	page, badPage := url.Parse(h.URL)
	to, badTo := url.Parse(next.URL)
	if h.Kind != HoldLabel || (next.Kind != HoldRequest && next.Kind != HoldForm) || badPage != nil || badTo != nil || hostOf(page) != hostOf(to) {
		return false
	}
	spaced := func(name string) string { return wordBreak.ReplaceAllString(name, "$1 $2") }
	agrees := slices.ContainsFunc(deeds, func(deed *regexp.Regexp) bool {
		return deed.MatchString(h.Label) && deed.MatchString(next.Method+" "+spaced(to.Path))
	})
	for _, field := range next.Fields {
		shown := field.Value != masked && slices.ContainsFunc(h.Fields, func(f Field) bool { return f.Value == strings.TrimSpace(field.Value) })
		if !shown && field.Value != "" && !bookkeeping.MatchString(spaced(field.Name)) {
			return false
		}
		agrees = agrees || shown
	}
	return agrees
}
