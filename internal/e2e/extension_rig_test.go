package e2e

import (
	"net/http"
	"path/filepath"
	"testing"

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
