package adapters

import (
	"cmp"
	"time"

	"go.uber.org/zap"

	"github.com/parley-chat/parley/completion"
)

// Options configure a [Driver]. One of CDPURL, ProfileDir and ExtensionDir must be set,
// unless Browser is "inspect".
type Options struct {
	// Browser is "managed" to launch one on ProfileDir, "extension" for the Chrome
	// that has loaded ExtensionDir, or "inspect" for the one that has
	// chrome://inspect/#remote-debugging switched on. The default, "auto", is the
	// extension while it is connected, and otherwise the managed browser.
	Browser string
	// ExtensionDir is where the paired copy of the extension is kept. With none, it is not used.
	ExtensionDir string
	// CDPURL attaches to a running Chrome (http:// or ws://) instead of launching one.
	CDPURL string
	// ProfileDir holds the launched browser's profile, and so its sign-ins.
	ProfileDir string
	// Chrome is the browser to launch. The default is the first one found.
	Chrome   string
	Headless bool
	// ChromeFlags are added to the command line, each as "--name" or "--name=value".
	ChromeFlags []string

	// SiteDir holds the user's own profiles and what the driver learns. With
	// none, there are only the built-in sites, and nothing learnt outlives the Driver.
	SiteDir string

	Completion completion.Settings
	Waits      Waits
	// Gaps is the least time between two sends, by site name. The default is
	// the profile's, or one second.
	Gaps map[string]time.Duration
	// MaxTabs is how many tabs stay open once idle. The default is 10.
	MaxTabs int
	// Log never receives message text. The default discards everything.
	Log *zap.Logger
}

// Waits are the driver's own limits. A zero field takes its default.
type Waits struct {
	// Composer is how long a page may take to become ready (30 s).
	Composer time.Duration
	// Decoy is how long to wait for the profile's composer before using another box (11 s).
	Decoy time.Duration
	// Confirm is how long a sent prompt may take to show in the transcript (15 s).
	Confirm time.Duration
	// Upload is how long a file may take to upload (2 min).
	Upload time.Duration
	// Afterwatch is how long a finished reply is watched for changes (5 s).
	Afterwatch time.Duration
	// IdleTab is how long an unused tab stays open (15 min).
	IdleTab time.Duration
	// Extension is how long the extension may take to connect (60 s).
	Extension time.Duration
}

func (w Waits) withDefaults() Waits {
	w.Composer = cmp.Or(w.Composer, 30*time.Second)
	w.Decoy = cmp.Or(w.Decoy, 11*time.Second)
	w.Confirm = cmp.Or(w.Confirm, 15*time.Second)
	w.Upload = cmp.Or(w.Upload, 2*time.Minute)
	w.Afterwatch = cmp.Or(w.Afterwatch, 5*time.Second)
	w.IdleTab = cmp.Or(w.IdleTab, 15*time.Minute)
	w.Extension = cmp.Or(w.Extension, time.Minute)
	return w
}
