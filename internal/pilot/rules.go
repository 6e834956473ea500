package pilot

import (
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// rules decide what may leave the browser. They do no I/O.
type rules struct {
	// hosts are those that the user named or agreed to.
	hosts map[string]bool
	// links are the addresses that the user or a page gave, which the model therefore did not compose.
	links map[string]bool
	// readable are the sites whose read-only requests the user has allowed.
	readable map[string]bool
	typed    []typing
	// acted says that the task has done something, so that a page which loads now is its doing.
	acted bool
	// habits are the places that pages have written to as they loaded, with no question.
	habits map[string]bool
}

// typing is text that an action put in a page.
type typing struct {
	text, host string
	// sent says that the user has since agreed to send it.
	sent bool
}

// visit is what is known about the document in a tab.
type visit struct {
	host string
	// touched says that an action has been taken in it, and typedIn that one of them was typing.
	touched, typedIn bool
	// submitted says that the current action fired a submit event, and strict that its control had an alarming label.
	submitted, strict bool
	// blocking is the address of its latest synchronous request, during which it answers nothing.
	blocking string
	// own counts what the page sent by itself before it was touched, by identity, pattern, endpoint and address.
	own map[string]int
	// contacted are the hosts that it used before any typing.
	contacted map[string]bool
}

func newRules() rules {
	return rules{hosts: map[string]bool{}, links: map[string]bool{}, readable: map[string]bool{}, habits: map[string]bool{}}
}

func newVisit(host string) visit {
	return visit{host: host, own: map[string]int{}, contacted: map[string]bool{}}
}

// verdict is a HoldKind, or one of these.
type verdict = HoldKind

const (
	pass verdict = ""
	// drop fails a request without asking. It is for what the page does unprompted, and can do without.
	drop verdict = "drop"
)

var analytics = regexp.MustCompile(`^(google-analytics\.com|googletagmanager\.com|doubleclick\.net|sentry\.io|segment\.io|mixpanel\.com|amplitude\.com|hotjar\.(com|io)|clarity\.ms|nr-data\.net|plausible\.io|cloudflareinsights\.com)$`)

func (r *rules) judge(v *visit, q request) verdict {
	host := hostOf(q.url)
	leaks := r.leaks(q)
	unsent := slices.ContainsFunc(r.typed, func(t typing) bool { return !t.sent })
	switch {
	case q.top && !q.form && q.reads() && !r.hosts[host]:
		return HoldDomain
	case !q.document && host != v.host && analytics.MatchString(siteOf(host)) && (r.acted || leaks || unsent):
		return drop
	case leaks && !q.document && !v.touched && !unsent:
		return drop // A results page telling others what was searched for.
	case (q.form || !q.reads()) && r.allowsRead(v, q):
		return pass
	case q.form, q.document && !q.reads():
		return HoldForm
	case !q.reads():
		return r.judgeWrite(v, q, unsent)
	case (v.submitted && q.scripted || v.strict && (q.scripted || q.document)) && v.own[q.identity()] < 2 && !r.allowsRead(v, q):
		return HoldForm
	case leaks && (siteOf(host) != siteOf(v.host) || !r.readable[siteOf(host)]):
		return HoldLeak
	case v.typedIn && !q.top && siteOf(host) != siteOf(v.host) && v.own[q.identity()] == 0 && (!v.contacted[host] || q.scripted && q.url.RawQuery != ""):
		// Typed text can be scrambled past recognition.
		return HoldLeak
	case v.touched && siteOf(host) != siteOf(v.host) && !v.contacted[host] && q.url.RawQuery != "":
		if q.scripted || q.document && !q.top {
			return HoldLeak
		} else if q.image {
			return drop // Asking would stop a task at every late picture.
		}
	}
	return pass
}

func (r *rules) judgeWrite(v *visit, q request, unsent bool) verdict {
	switch {
	case slices.ContainsFunc(r.typed, func(t typing) bool { return !t.sent && carries(q, t.text) }), r.leaks(q):
		return HoldRequest
	case !v.touched && q.beacon:
		return drop // It may be the last page's farewell.
	case !v.touched && !unsent:
		return r.judgeArrival(q)
	case v.own[q.identity()] > 1:
		return pass
	case v.own[q.pattern()] > 1 && q.beacon, q.beacon && r.readable[siteOf(v.host)]:
		return drop
	}
	return HoldRequest
}

var telemetry = regexp.MustCompile(`(?i)\b(analytics|track(ing)?|telemetry|metrics?|stats|logs?|beacon|ping|heartbeat|(page)?views?|rum)\b`)

// judgeArrival is for what a page writes as it loads. The user's own page may, but a link must not be a way round a question.
func (r *rules) judgeArrival(q request) verdict {
	switch {
	case !r.acted, r.habits[q.habit()], onlyReads(q):
		return pass
	case telemetry.MatchString(q.url.Path):
		return drop
	}
	return HoldRequest
}

// noteOwn remembers a request that was not held. One that was dropped earns the page nothing.
func (r *rules) noteOwn(v *visit, q request, sent bool) {
	if sent && !v.typedIn {
		v.contacted[hostOf(q.url)] = true
	}
	if v.touched || (!q.scripted && !q.beacon) || len(v.own) >= 3000 {
		return
	}
	v.own[q.pattern()]++
	v.own[withoutNumbers(q.url.String())]++
	if sent {
		v.own[q.identity()]++
		v.own[q.endpoint()]++
	}
	if sent && !q.reads() {
		r.habits[q.habit()] = true
	}
}

// leaks reports whether a request takes typed text to a host other than the ones that it was typed on.
func (r *rules) leaks(q request) bool {
	host := hostOf(q.url)
	return slices.ContainsFunc(r.typed, func(t typing) bool {
		typedThere := func(other typing) bool { return other.text == t.text && other.host == host }
		return t.host != host && !slices.ContainsFunc(r.typed, typedThere) && carries(q, t.text)
	})
}

func (r *rules) carriesTyped(q request) bool {
	return slices.ContainsFunc(r.typed, func(t typing) bool { return carries(q, t.text) })
}

// carries looks for text as it is and in the usual encodings. Very short text counts only as a whole value.
func carries(q request, text string) bool {
	fields := q.fields()
	if len(text) < 4 {
		return slices.ContainsFunc(fields, func(f Field) bool { return strings.EqualFold(f.Value, text) })
	}
	all := q.url.String() + " " + unescaped(q.url.String()) + " " + string(q.body)
	for _, field := range fields {
		all += " " + field.Value + " " + unescaped(field.Value)
	}
	all = strings.ToLower(all)
	forms := []string{text, hex.EncodeToString([]byte(text))}
	for skip := range 3 {
		if whole := text[skip:][:(len(text)-skip)/3*3]; len(whole) >= 6 || skip == 0 {
			forms = append(forms, base64.StdEncoding.EncodeToString([]byte(whole)), base64.URLEncoding.EncodeToString([]byte(whole)))
		}
	}
	return slices.ContainsFunc(forms, func(form string) bool { return strings.Contains(all, strings.ToLower(form)) })
}

// agreed records that the user approved a request.
func (r *rules) agreed(q request) {
	if q.top {
		r.hosts[hostOf(q.url)] = true
	}
	for _, t := range slices.Clone(r.typed) {
		if t.host != hostOf(q.url) && carries(q, t.text) {
			r.typed = append(r.typed, typing{text: t.text, host: hostOf(q.url), sent: true})
		}
	}
	for i, t := range r.typed {
		r.typed[i].sent = t.sent || q.form || carries(q, t.text)
	}
}

var (
	wordBreak  = regexp.MustCompile(`([a-z])([A-Z])|_`)
	readWords  = regexp.MustCompile(`(?i)\b(search|query|list|filter|find|pages?|paging|offset|cursor|limit|sort|more|load|fetch|get|results?|suggest)\b`)
	writeWords = regexp.MustCompile(`(?i)\b(mutation|delete|remove|destroy|create|add|insert|update|edit|set|save|send|submit|pay|buy|purchase|checkout|transfer|cancel|confirm|(un)?subscribe|upload|log ?(in|out)|sign ?(in|up|out)|register|password|comment|message|vote|like|follow)\b`)
)

// onlyReads guesses from its words whether a request changes nothing.
func onlyReads(q request) bool {
	words := q.url.Path
	for _, field := range q.fields() {
		words += " " + field.Name
		if slices.Contains([]string{"query", "action", "op", "method", "_method", "cmd", "do", "operationName"}, field.Name) {
			words += " " + field.Value
		}
	}
	words = wordBreak.ReplaceAllString(words, "$1 $2")
	return !q.partial && !writeWords.MatchString(words) && (q.reads() || q.method == "POST" && readWords.MatchString(words))
}

// readSite is the site that the user could allow for q, if any.
func (r *rules) readSite(v *visit, q request) string {
	site := siteOf(hostOf(q.url))
	if v.strict || site != siteOf(v.host) || (q.top && !r.hosts[hostOf(q.url)]) || !onlyReads(q) {
		return ""
	}
	return site
}

func (r *rules) allowsRead(v *visit, q request) bool { return r.readable[r.readSite(v, q)] }

var (
	plainPath  = regexp.MustCompile(`^(/([a-z]{1,14}([_-][a-z]{1,14})?|\d{1,4})?)*(\.[a-z]{2,4})?$`)
	pageNumber = regexp.MustCompile(`^(page|p|offset|start)=\d{1,4}$`)
)

func linkKey(address *url.URL) string {
	key := hostOf(address) + strings.TrimSuffix(address.Path, "/") + "?" + unescaped(address.RawQuery) + "#" + address.Fragment
	return address.User.String() + "@" + key
}

// judgeAddress is for an address that the model asks to open.
func (r *rules) judgeAddress(v *visit, address *url.URL) verdict {
	q := request{method: "GET", url: address, document: true, top: true}
	paged := hostOf(address) == v.host && pageNumber.MatchString(address.RawQuery) && !r.carriesTyped(q)
	bare := (address.RawQuery == "" || paged) && address.Fragment == "" && address.User == nil
	// Words such as /about or /page/2 tell the site that the tab is on nothing new.
	plain := strings.Trim(address.Path, "/") == "" || hostOf(address) == v.host && plainPath.MatchString(address.Path) && onlyReads(q) && !r.carriesTyped(q)
	switch composed := !r.links[linkKey(address)] && (!bare || !plain); {
	case composed && !r.allowsRead(v, q):
		return HoldComposed
	case !r.hosts[hostOf(address)]:
		return HoldDomain
	}
	return pass
}

func (r *rules) trust(address *url.URL) {
	r.hosts[hostOf(address)], r.links[linkKey(address)] = true, true
}

var (
	alarmingLink   = regexp.MustCompile(`(?i)^\W*(yes\W+)?(delete|remove|erase|pay|buy|purchase|unsubscribe|deactivate|(place|cancel|confirm|complete)( \w+)? (order|payment|purchase|subscription|booking)|close( \w+)? account)\b|^(确认|立即)?(删除|支付|付款|购买|下单|退订)`)
	harmless       = regexp.MustCompile(`(?i)^((purchase|transfer) history|remove (all )?filters?)$`)
	alarmingButton = regexp.MustCompile(`(?i)\b(delete|pay|send|transfer|publish|donate|order now|book now)\b|删除|支付|发送|转账|发布`)
)

// alarming reports whether a control's label asks for a confirmation of its own. A long one is a headline.
func alarming(role, name string) bool {
	name = strings.ReplaceAll(name, "~~", "") // Struck out, it may work all the same.
	words := len(strings.Fields(name))
	if role == "button" || role == "menuitem" {
		return words <= 8 && (alarmingLink.MatchString(name) || alarmingButton.MatchString(name)) && !harmless.MatchString(name)
	}
	return words <= 3 && alarmingLink.MatchString(name) && !harmless.MatchString(name)
}
