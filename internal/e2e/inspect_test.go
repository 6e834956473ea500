package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/parley-chat/parley/orchestrator"
)

// No protocol reaches the dialog that chrome://inspect's port shows, so a gate
// in front of a real Chrome stands in for that port: it has no discovery, and
// asks at every connection.
func TestAttachingThroughChromeInspect(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux lets the everyday profile's folder be moved")
	}
	r := newIdleRig(t, setup{})
	_, socket, _ := strings.Cut(string(r.chrome.get("/json/version")), "/devtools/browser/")
	socket = "/devtools/browser/" + socket[:strings.IndexByte(socket, '"')]
	chrome := httputil.NewSingleHostReverseProxy(must(url.Parse(r.chrome.url)))
	var asked atomic.Int32
	var allow atomic.Bool
	gate := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if !strings.HasPrefix(request.URL.Path, "/devtools/browser") {
			http.NotFound(w, request)
		} else if asked.Add(1); !allow.Load() {
			http.Error(w, "Connection rejected", http.StatusForbidden)
		} else {
			request.URL.Path = socket
			chrome.ServeHTTP(w, request)
		}
	}))
	defer gate.Close()
	config := t.TempDir()
	must(0, os.Mkdir(filepath.Join(config, "chromium"), 0o700))
	r.browserFlags, r.env = []string{"--browser", "inspect"}, []string{"XDG_CONFIG_HOME=" + config}
	r.run(0, "", "allow", "all")
	ask := func(status int, members string) []orchestrator.Message {
		out, _ := r.run(status, "", "ask", "--json", "--members", members, "Hello")
		return decodeRound(out).Replies
	}

	wantAdvice := func(says string) {
		t.Helper()
		if reply := ask(3, "grok")[0]; reply.Error == nil || !strings.Contains(reply.Error.Message, says) || !strings.Contains(reply.Error.Message, "chrome://inspect/#remote-debugging") {
			t.Errorf("the reply says %v, want %q and where the switch is", reply.Error, says)
		}
	}
	wantAdvice("no running Chrome has remote debugging on")
	must(0, os.WriteFile(filepath.Join(config, "chromium", "DevToolsActivePort"), []byte(must(url.Parse(gate.URL)).Port()+"\n"+socket), 0o600))
	wantAdvice("did not let Parley in")

	allow.Store(true)
	asked.Store(0)
	if r.wantWhole(t, ask(0, "grok,deepseek"), "page"); asked.Load() != 1 {
		t.Errorf("the user was asked %d times", asked.Load())
	}
	r.browserFlags = []string{"--cdp-url", gate.URL}
	r.wantWhole(t, ask(0, "deepseek"), "page")
}
