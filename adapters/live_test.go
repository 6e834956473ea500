package adapters

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"

	"github.com/parley-chat/parley/internal/browser"
	"github.com/parley-chat/parley/internal/markdown"
)

const (
	// The captures come without their style sheets.
	offstageStyle = "position:absolute;width:1px;height:1px;overflow:hidden"
	untilLoaded   = `() => document.readyState === "complete" || new Promise((done) => addEventListener("load", () => done(true)))`
)

// taggedCapture is a saved page whose prompts carry tags, with the answer that extraction finds for each.
type taggedCapture struct {
	document *goquery.Document
	anchors  []anchor
	answers  []string
}

func tagCapture(t *testing.T, p *profile, path string) taggedCapture {
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	document, _ := goquery.NewDocumentFromReader(strings.NewReader(string(source)))
	document.Find("script, style, link, meta").Remove()
	document.Find(".sr-only, .cdk-visually-hidden, .katex-mathml").SetAttr("style", offstageStyle)
	capture, saved := taggedCapture{document: document}, savedPage{profile: p, document: document}
	for i, exchange := range saved.exchanges()[1:] {
		pieces := saved.best("prompt_text", saved.selection([]*html.Node{exchange.prompt}).Find("*").AddBack().Nodes)
		answer := markdown.FromHTML(saved.selection(saved.answerParts(exchange.after, false)), p.rules, markdown.Source{})
		if len(pieces) == 0 || answer == "" {
			continue
		}
		tag := fmt.Sprintf("pcapture%02d", i)
		first := saved.selection(pieces[:1])
		if paragraphs := first.Find("p"); paragraphs.Length() > 0 {
			first = paragraphs.First()
		}
		first.PrependHtml("(Parley ref " + tag + ") ")
		capture.anchors, capture.answers = append(capture.anchors, anchorOf(tag, saved.selection(pieces).Text())), append(capture.answers, answer)
	}
	return capture
}

// The page script must read the real sites' markup as extraction does.
func TestCapturesInALivePage(t *testing.T) {
	paths, _ := filepath.Glob(captures + "/*/*.html")
	if _, err := browser.Find(""); len(paths) == 0 || err != nil {
		t.Skip("this needs Chrome, and the saved pages in ../shared/captures")
	}
	pages := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'")
			_, _ = w.Write([]byte(<-pages))
		}
	}))
	defer server.Close()
	profileDir, _ := os.MkdirTemp("", "parley-test-")
	defer func() { _ = os.RemoveAll(profileDir) }()
	d := New(Options{ProfileDir: profileDir, Headless: true, ChromeFlags: []string{
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server", "--disable-background-networking", "--disable-component-update", "--disable-sync",
	}})
	defer d.Close()

	for _, path := range paths {
		s, _ := d.site(filepath.Base(filepath.Dir(path)))
		capture := tagCapture(t, s.profile, path)
		if len(capture.anchors) == 0 {
			continue
		}
		seat, _ := d.tabs.take(t.Context(), s.profile.Name)
		x := s.exchangeIn(seat)
		page, _ := capture.document.Html()
		pages <- page
		if _, err := x.ensureTab(t.Context(), ""); err != nil || x.navigate(t.Context(), server.URL) != nil {
			t.Fatal("the page did not open: ", err)
		}
		var loaded bool
		if err := x.tab().CallInPage(t.Context(), &loaded, untilLoaded); err != nil {
			t.Fatal(err)
		}
		for i, want := range capture.answers {
			x.anchor, x.draft = capture.anchors[i], draft{}
			if _, err := x.look(t.Context()); err != nil {
				t.Fatal(err)
			}
			if got := x.read(t.Context(), false); got != want {
				t.Errorf("%s, prompt %d: the page gives\n%s\nbut extraction\n%s", path, i, got, want)
			}
		}
		d.tabs.give(seat)
	}
}
