// Package extension holds Parley's Manifest V3 extension, which relays the
// DevTools protocol to the user's everyday Chrome and shows the web UI in its
// side panel.
package extension

import (
	"embed"
	"io/fs"
)

//go:embed manifest.json icon.png _locales worker panel
var files embed.FS

// Files returns the unpacked extension. It connects to nothing until it is paired with a server.
func Files() fs.FS { return files }
