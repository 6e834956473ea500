package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/parley-chat/parley/internal/browser"
	"github.com/parley-chat/parley/internal/replica"
)

// At the one frame a second that Chrome allows an undrawn tab, this would take longer than any wait.
func TestHiddenTabThatWritesOnAnimationFramesGetsThem(t *testing.T) {
	t.Parallel()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, `<!doctype html><p id="p"></p><script>let n = 0; (function write() { p.textContent = ++n; requestAnimationFrame(write) })()</script>`)
	}))
	defer site.Close()
	sites := must(replica.Start(replica.Options{}))
	defer sites.Close()
	b := browser.New(browser.Options{CDPURL: startChrome(t, sites.ChromeFlags(), "").url})
	defer b.Close()
	tab := must(b.Open(t.Context(), ""))
	must(0, tab.Navigate(t.Context(), site.URL))
	defer tab.AwaitingChange()()
	eventually(t, "the page has had 120 frames", func() bool {
		var frames int
		return tab.CallInPage(t.Context(), &frames, "() => Number(p.textContent)") == nil && frames >= 120
	})
}
