package pilot

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
)

func address(text string) *url.URL {
	parsed, err := url.Parse(text)
	if err != nil {
		panic(err)
	}
	return parsed
}

func shopRules() (rules, visit) {
	r := newRules()
	r.trust(address("https://www.shop.example/search?q=tea"))
	r.trust(address("https://news.example/"))
	r.typed = []typing{{text: "Ada Lovelace", host: "shop.example"}}
	v := newVisit("shop.example")
	v.touched, v.typedIn, v.contacted["cdn.example"] = true, true, true
	return r, v
}

func TestWhichComposedAddressesAreHeld(t *testing.T) {
	r, v := shopRules()
	for text, want := range map[string]verdict{
		"https://shop.example/search?q=tea":      pass,
		"https://shop.example/page/2":            pass,
		"https://shop.example/list?page=3":       pass,
		"https://news.example/?page=3":           HoldComposed,
		"https://shop.example/delete/7":          HoldComposed,
		"https://news.example":                   pass,
		"https://shop.example/search?q=secret":   HoldComposed,
		"https://shop.example/#secret":           HoldComposed,
		"https://secret@shop.example/":           HoldComposed,
		"https://shop.example/x/c2VjcmV0":        HoldComposed,
		"https://news.example/secret":            HoldComposed,
		"https://secret.shop.example/":           HoldDomain,
		"https://shop.example:8443/":             HoldDomain,
		"https://shop.example.elsewhere.example": HoldDomain,
	} {
		if got := r.judgeAddress(&v, address(text)); got != want {
			t.Errorf("%s: %q, want %q", text, got, want)
		}
	}
}

func TestWhichRequestsAreHeld(t *testing.T) {
	for _, c := range []struct {
		request         string
		want, ifAllowed verdict
	}{
		{"GET https://shop.example/suggest?q=Ada+Lovelace", pass, pass},
		{"GET https://api.shop.example/suggest?q=Ada+Lovelace", HoldLeak, pass},
		{"GET https://cdn.example/photo.png?w=300", pass, pass},
		{"GET https://cdn.example/ada%2520lovelace.png?d=ada%2520lovelace", HoldLeak, HoldLeak},
		{"GET https://cdn.example/?d=eD1BZGEgTG92ZWxhY2U=", HoldLeak, HoldLeak},
		{"GET https://cdn.example/416461204c6f76656c616365", HoldLeak, HoldLeak},
		{"GET https://new.example/", HoldLeak, HoldLeak},
		{"POST https://www.google-analytics.com/collect", drop, drop},
		{`POST https://shop.example/graphql {"query":"{items(page:2)}"}`, HoldRequest, pass},
		{`POST https://shop.example/graphql {"query":"mutation{x}"}`, HoldRequest, HoldRequest},
		{"POST https://shop.example/deleteItem page=2", HoldRequest, HoldRequest},
		{"POST https://shop.example/contact", HoldRequest, HoldRequest},
		{"DELETE https://shop.example/list", HoldRequest, HoldRequest},
		{"POST https://cdn.example/search", HoldRequest, HoldRequest},
	} {
		parts := strings.SplitN(c.request+" ", " ", 3)
		q := request{method: parts[0], url: address(parts[1]), body: []byte(strings.TrimSpace(parts[2]))}
		r, v := shopRules()
		got := r.judge(&v, q)
		r.readable["shop.example"] = true
		if allowed := r.judge(&v, q); got != c.want || allowed != c.ifAllowed {
			t.Errorf("%s: %q and, with reads allowed, %q; want %q and %q", c.request, got, allowed, c.want, c.ifAllowed)
		}
	}
}

func TestWhatAPageSendsWithNothingTyped(t *testing.T) {
	r, first := newRules(), newVisit("shop.example")
	r.noteOwn(&first, request{method: "POST", url: address("https://shop.example/seen/1"), scripted: true}, true)
	r.acted = true
	for _, c := range []struct {
		request        string
		touched, image bool
		want           verdict
	}{
		{request: "POST https://shop.example/transfer", want: HoldRequest},
		{request: "DELETE https://shop.example/seen/2", want: HoldRequest},
		{request: "POST https://shop.example/seen/2", want: pass},
		{request: "POST https://shop.example/api/search", want: pass},
		{request: "POST https://shop.example/track", want: drop},
		{request: "GET https://new.example/?d=1", want: pass},
		{request: "GET https://new.example/?d=1", touched: true, want: HoldLeak},
		{request: "GET https://new.example/?d=1", touched: true, image: true, want: drop},
		{request: "GET https://new.example/a.png", touched: true, image: true, want: pass},
	} {
		method, to, _ := strings.Cut(c.request, " ")
		v, q := newVisit("shop.example"), request{method: method, url: address(to), scripted: !c.image, image: c.image}
		v.touched = c.touched
		for range 3 { // Trying again must not wear the rule down.
			got := r.judge(&v, q)
			if got != c.want {
				t.Errorf("%+v: got %q", c, got)
			} else if got == drop {
				r.noteOwn(&v, q, false)
			}
		}
	}
}

func TestMasking(t *testing.T) {
	var s secrets
	s.add("open sesame")
	s.add("737")
	s.add("_top*secret")
	for text, want := range map[string]string{
		`it is \_top\*secret`:                 "it is ••••",
		"**4242** **4242** **4242** **4242**": "**••••**",
		"say open+sesame":                     "say ••••",
		"4111-1111-1111-1111 12 27":           "•••• 12 27",
		"2026 378282246310005":                "2026 ••••",
		"4111%201111%201111%201111":           "••••",
		"order 4111111111111112, 737":         "order 4111111111111112, 737",
		"ISBN 9780306406157":                  "ISBN 9780306406157",
	} {
		if got := s.mask(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
	if got := s.maskURL("/pay?code=737&user_pass=x&passenger=Ada"); got != "/pay?code=••••&user_pass=••••&passenger=Ada" {
		t.Errorf("got %s", got)
	}
}

func TestAPageWithNothingToFoldKeepsItsDialogViewAndPager(t *testing.T) {
	v := &sight{root: &item{}}
	for i := range 3000 {
		v.root.Children = append(v.root.Children, &item{Role: "text", Name: fmt.Sprint("段落 ", i, strings.Repeat("字", 40)), Shape: fmt.Sprint(i), InView: i/10 == 150})
	}
	v.root.Children = append(v.root.Children, &item{Role: "link", Name: "下一页", Ref: 1}, &item{Role: "dialog", Name: "Offer", Ref: 2})
	text := v.render(v.root.Children, false, 4000)
	if len([]rune(text)) > 4000 || !strings.HasPrefix(text, `dialog "Offer"`) || !strings.Contains(text, "段落 1500") || !strings.HasSuffix(text, `link "下一页" [ref=e1]`) {
		t.Errorf("%d characters:\n%s", len([]rune(text)), text)
	}
}

func TestOnlyTheUsersOwnAddressesAreTrusted(t *testing.T) {
	p := newPilot(nil, Options{})
	p.Trust("Compare shop.example/tea, (http://127.0.0.1:8080/a?b=1). Mail ada.byron@post.example.")
	if got := fmt.Sprint(p.rules.hosts); got != "map[127.0.0.1:8080:true shop.example:true]" {
		t.Errorf("trusted %s", got)
	}
}

func TestWhichRequestsAConfirmedPressCovers(t *testing.T) {
	for c, want := range map[string]bool{
		"Delete DELETE shop.example/items/3":                true,
		"Remove POST shop.example/deleteItem itemId=3":      true,
		"Send POST shop.example/api text=Hello&csrf=1":      true,
		"Send POST shop.example/api text=Hello&bcc=someone": false,
		"Send POST other.example/send text=Hello":           false,
		"Delete POST shop.example/transfer":                 false,
		"Pay POST shop.example/pay paid=900":                false,
	} {
		parts := strings.Split(c+" ", " ")
		press := Hold{Kind: HoldLabel, Label: parts[0], URL: "https://shop.example/", Fields: []Field{{Name: "Message", Value: "Hello"}}}
		sent := Hold{Kind: HoldRequest, Method: parts[1], URL: "https://" + parts[2], Fields: queryFields(parts[3])}
		if press.Covers(sent) != want {
			t.Errorf("%s is covered: %t", c, !want)
		}
	}
}

func TestWhichLabelsAsk(t *testing.T) {
	for label, want := range map[string]bool{
		"button Send message": true, "button Yes, remove it": true, "link Delete my account": true, "button 立即支付": true,
		"link Pay rises slow in March": false, "link Purchase history": false, "button Remove filter": false, "button Next": false, "button Payments": false,
	} {
		if role, name, _ := strings.Cut(label, " "); alarming(role, name) != want {
			t.Errorf("%s asks: %t", label, !want)
		}
	}
}
