package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

func TestReadingWithNoBrowser(t *testing.T) {
	r := newRig(t)
	var requests atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if requests.Add(1); request.URL.Path != "/" {
			w.WriteHeader(http.StatusGone)
		}
		_, _ = w.Write([]byte(`<html><h1>Served</h1><a href="/next">Next</a>`))
	}))
	defer site.Close()
	page := `<title>Tides</title><link rel=stylesheet href="SITE/a.css"><script src="SITE/a.js"></script><iframe src="SITE/a.html"></iframe>
		<h1>High &amp; low</h1><p>` + strings.Repeat("ebb flow ", 100)
	must(0, os.WriteFile(filepath.Join(r.work, "page.html"), []byte(strings.ReplaceAll(page, "SITE", site.URL)), 0o600))

	output, _ := r.run(0, "read", "page.html", "--json", "--selector", "h1", "--format", "text")
	r.expect(output, `{"url":"file://`, `/page.html","title":"Tides","content":"High & low","chars":10,"truncated":false}`)
	output, note := r.run(0, "read", "page.html", "--max-chars", "500")
	r.expect(output, "# High & low\n\nebb flow")
	r.expect(note, "Truncated at 49")
	if requests.Load() > 0 {
		t.Error("reading a file used the network")
	}

	output, note = r.run(0, "read", site.URL)
	r.expect(output, "# Served\n\n[Next]("+site.URL+"/next)")
	r.expect(note, "without a browser")

	for _, c := range []struct {
		status int
		says   string
		args   []string
	}{
		{2, "--max-chars must be from 500 to 50000", []string{"page.html", "--max-chars", "-1"}},
		{2, "md or text", []string{"page.html", "--format", "pdf"}},
		{2, "not a valid CSS selector", []string{"page.html", "--selector", "p["}},
		{2, "not a web address", []string{"file:///page.html"}},
		{2, "give http://127.0.0.1:18800/news.html", []string{"127.0.0.1:18800/news.html"}},
		{2, "give http://localhost:3000", []string{"localhost:3000"}},
		{2, "give https://example.com/x", []string{"example.com/x"}},
		{2, "give https://example.org", []string{"example.org"}},
		{1, "cannot read saved/absent.html", []string{"saved/absent.html"}},
		{1, "cannot read absent.html", []string{"absent.html"}},
		{1, "HTTP 410 Gone", []string{site.URL + "/old"}},
	} {
		_, complaint := r.run(c.status, append([]string{"read"}, c.args...)...)
		r.expect(complaint, c.says)
	}
}
