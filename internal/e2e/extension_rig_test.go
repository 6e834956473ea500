package e2e

import (
	"net/http"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/serviceworker"
	"github.com/chromedp/chromedp"

	"github.com/parley-chat/parley/webui"
)

// startExtensionChrome loads a folder as "Load unpacked" would, in a real window.
func startExtensionChrome(t testing.TB, flags []string, folder string) *chrome {
	return startChrome(t, append(flags, "--load-extension="+folder), startXvfb(t))
}

func (r *rig) loadExtension() {
	r.chrome = startExtensionChrome(r.t, r.sites.ChromeFlags(), filepath.Join(r.dataDir, "extension"))
	r.untilExtensionIs("connected")
}

func (r *rig) extension() webui.Extension {
	return call[webui.Extension](r, http.MethodGet, "/extension", nil)
}

func (r *rig) untilExtensionIs(state string) {
	r.t.Helper()
	eventually(r.t, "the extension is "+state, func() bool { return r.extension().State == state })
}

// inWorker evaluates an expression in the extension's service worker, and lets
// go of it again, since a worker that is being inspected never stops.
func inWorker[T any](r *rig, expression string) T {
	r.t.Helper()
	worker := r.inTab(r.only("service_worker", "/worker/main.js"))
	defer func() { _ = chromedp.Cancel(worker.ctx) }()
	result, err := chromedp.Run(worker.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	if err != nil {
		r.t.Fatalf("%s: %v", expression, err)
	}
	return result
}

// stopWorker does what Chrome does to a worker that it takes to be idle.
func (r *rig) stopWorker() {
	user := r.inTab(r.chrome.tabs("about:blank")[0])
	must(chromedp.Call(user.ctx, serviceworker.Enable, cdp.Empty{}))
	must(chromedp.Call(user.ctx, serviceworker.StopAllWorkers, cdp.Empty{}))
}

// wakeWorker spares a test the wait for the worker's alarm: it listens for any tab closing.
func (r *rig) wakeWorker() {
	must(0, chromedp.Cancel(r.chrome.connect(r.t)))
}

// openSidePanel opens Chrome's real side panel, which takes a gesture in one of the extension's pages.
func (r *rig) openSidePanel() *page { return r.openSidePanelIn("chrome.windows.WINDOW_ID_CURRENT") }

func (r *rig) openSidePanelIn(windowID string) *page {
	opener := openPage(r.t, r.chrome, r.extension().Origin+"/icon.png")
	must(chromedp.Call(opener.ctx, runtime.Evaluate, runtime.EvaluateParams{
		Expression: "chrome.sidePanel.open({windowId: " + windowID + "})", UserGesture: new(true), AwaitPromise: new(true),
	}))
	return r.inTab(r.only("page", "/panel/panel.html"))
}

// framedUI is the web UI inside the side panel.
func (r *rig) framedUI() *page { return r.inTab(r.only("iframe", r.url)) }

// only waits until there is one target of a kind whose address holds part.
func (r *rig) only(kind, part string) tabInfo {
	r.t.Helper()
	var found []tabInfo
	eventually(r.t, "Chrome has one "+kind+" at "+part, func() bool {
		found = r.chrome.targets(kind, part)
		return len(found) == 1
	})
	return found[0]
}
