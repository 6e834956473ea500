package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/jpeg"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/parley-chat/parley/internal/browser"
	"github.com/parley-chat/parley/internal/reader"
)

const livePage = `<!doctype html><meta charset="utf-8"><title>Orders</title><link rel="stylesheet" href="/sheet.css">
<nav><a href="/">Site menu</a></nav><main><h1>Orders</h1><p id="late">Loading</p>
<p class="gone">UNSEEN</p><ul><li>First<li>UNSEEN</ul><p style="opacity:0">UNSEEN</p><p style="position:absolute;left:-9999px">UNSEEN</p><p data-parley>UNSEEN</p>
<p style="visibility:hidden">UNSEEN<b style="visibility:visible">Shown again</b></p>
<form><input name="email"><input name="pin" type="password" value="UNSEEN"><input type="checkbox" name="gift"><input name="firstChild">
<input style="-webkit-text-security:disc" value="UNSEEN"><input type="checkbox" id="show-password" checked>
<select name="size"><option>Small<option>Large</select><textarea name="note"></textarea><button>Submit</button></form>
<order-card><span slot="who">Slotted name</span><span>UNSEEN</span></order-card>
<iframe src="/frame?same-origin"></iframe><iframe src="OTHER/frame?other-port"></iframe><iframe sandbox src="OTHER/frame?other-process"></iframe>
<div id="red" style="width:120px;height:80px;margin-top:2000px;background:#f00"></div><div style="height:9000px"></div></main>
<script>
const form = document.forms[0];
[form.email.value, form.gift.checked, form.size.value, form.note.value] = ["ada@example.org", true, "Large", "Ring twice"];
document.querySelector("order-card").attachShadow({mode: "open"}).innerHTML = '<p class="part">In the shadow: <slot name="who"></slot></p>';
fetch("/slow").then((answer) => answer.text()).then((text) => late.textContent = text);
</script>`

// servePages serves livePage, with frames from another port. Chrome draws the sandboxed one in its own process, as it does another site.
func servePages(t testing.TB) string {
	var other *httptest.Server
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		kind, body := "text/html", ""
		switch r.URL.Path {
		case "/":
			body = strings.ReplaceAll(livePage, "OTHER", other.URL)
		case "/sheet.css":
			kind, body = "text/css", ".gone, li + li { display: none }"
		case "/frame":
			body = `<p class="part">Framed from ` + r.URL.RawQuery + `</p><p hidden>UNSEEN</p>`
		case "/slow":
			time.Sleep(600 * time.Millisecond)
			body = "Three orders are open."
		case "/moved":
			body = `<script>location.replace("/frame?a-redirect")</script>`
		case "/gbk":
			body = must(simplifiedchinese.GBK.NewEncoder().String("<title>潮汐</title><p>今天中午涨潮，傍晚退潮。"))
		case "/utf8":
			body = "<title>潮汐</title><p>今天中午涨潮，傍晚退潮。"
		case "/picture":
			kind, body = "image/gif", "GIF89a\x01\x00\x01\x00\x00\x00\x00;"
		case "/archive":
			kind, body = "application/zip", "PK\x03\x04"
		case "/large":
			body = largePage()
		default:
			w.WriteHeader(http.StatusNotFound)
			body = "<h1>No such page</h1>"
		}
		w.Header().Set("Content-Type", kind)
		_, _ = w.Write([]byte(body))
	})
	other = httptest.NewServer(handler)
	server := httptest.NewServer(handler)
	t.Cleanup(other.Close)
	t.Cleanup(server.Close)
	return server.URL
}

// largePage is 2 MB of article, with nothing in it to skip.
func largePage() string {
	var page strings.Builder
	page.WriteString("<!doctype html><title>Large</title><nav><a href=/>Home</a></nav><article><h1>Large</h1>")
	for i := 0; page.Len() < 2<<20; i++ {
		fmt.Fprintf(&page, `<section><h2>Part %d</h2><p>%sIt has <a href="/%[1]d">a link</a> and <b>a bold word</b>.</p><ul><li>One<li>Two</ul></section>`,
			i, strings.Repeat("The tide comes in twice a day, and a little later each time. ", 6))
	}
	return page.String()
}

func wantParts(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if unwanted, is := strings.CutPrefix(part, "NOT "); strings.Contains(text, unwanted) == is {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

func TestReadingLivePages(t *testing.T) {
	r := newIdleRig(t, setup{})
	site := servePages(t)
	read := func(args ...string) (page reader.Page) {
		t.Helper()
		output, _ := r.run(0, "", append([]string{"read", "--json"}, args...)...)
		must(0, json.Unmarshal([]byte(output), &page))
		return page
	}
	wantParts(t, read(site).Content, "# Orders", "Three orders are open.", "Shown again", "[input:text email = ada@example.org]", "[input:password pin]",
		"[input:checkbox gift = checked]", "show-password = checked", "[select size = Large]", "[textarea note = Ring twice]", "[button Submit]", "In the shadow: Slotted name",
		"Framed from same-origin", "Framed from other-port", "Framed from other-process", "NOT UNSEEN", "NOT Site menu")

	r.start()
	if page := read(site + "/moved"); page.URL != site+"/frame?a-redirect" {
		t.Errorf("a page that moved on was read as %+v", page)
	}
	for _, path := range []string{"/gbk", "/utf8"} {
		if page := call[reader.Page](r, http.MethodPost, "/read", map[string]string{"url": site + path}); page.Title != "潮汐" || page.Content != "今天中午涨潮，傍晚退潮。" {
			t.Errorf("undeclared %s was read as %+v", path, page)
		}
	}
	for _, c := range []struct {
		status int
		says   string
		args   []string
	}{
		{1, "HTTP 404 Not Found", []string{site + "/absent"}},
		{1, "a download", []string{site + "/archive"}},
		{1, "image/gif", []string{site + "/picture"}},
		{1, "nothing visible on the page matches", []string{site + "/frame", "--selector", "[hidden]"}},
		{2, "not a valid CSS selector", []string{site + "/frame", "--selector", "p["}},
	} {
		_, complaint := r.run(c.status, "", append([]string{"read"}, c.args...)...)
		wantParts(t, complaint, c.says)
	}
	eventually(t, "the reader's tabs are closed", func() bool { return len(r.chrome.tabs(site)) == 0 })

	tab := openTab(t, r.chrome, site)
	r.only("iframe", "other-process")
	parts := must(reader.FromTab(t.Context(), tab, reader.Options{Selector: ".part"})).Content
	wantParts(t, parts, "In the shadow", "same-origin", "other-port", "other-process", "NOT Orders")
	for name, c := range map[string]struct {
		options reader.ShotOptions
		height  int
	}{
		"viewport": {}, "element": {reader.ShotOptions{Selector: "#red"}, 80}, "full page": {reader.ShotOptions{FullPage: true}, 6000},
	} {
		shot := must(reader.Screenshot(t.Context(), tab, c.options))
		picture := must(jpeg.Decode(bytes.NewReader(shot.JPEG)))
		red, green, _, _ := picture.At(10, 10).RGBA()
		if picture.Bounds().Max != image.Pt(shot.Width, shot.Height) || (c.height != 0 && shot.Height != c.height) ||
			shot.Truncated != c.options.FullPage || (red > 2*green) != (name == "element") {
			t.Errorf("the %s came as %v, said to be %d by %d, starting with %v", name, picture.Bounds(), shot.Width, shot.Height, picture.At(10, 10))
		}
	}
}

func openTab(t testing.TB, c *chrome, address string) *browser.Tab {
	b := browser.New(browser.Options{CDPURL: c.url})
	t.Cleanup(b.Close)
	tab := must(b.Open(t.Context(), ""))
	must(0, reader.Load(t.Context(), tab, address))
	return tab
}

func BenchmarkReadingALargeTab(b *testing.B) {
	tab := openTab(b, startChrome(b, []string{"--disable-background-networking", "--disable-component-update"}, ""), servePages(b)+"/large")
	for b.Loop() {
		if page := must(reader.FromTab(b.Context(), tab, reader.Options{MaxChars: reader.Uncut})); page.Chars < 1<<20 {
			b.Fatalf("only %d characters were read", page.Chars)
		}
	}
}
