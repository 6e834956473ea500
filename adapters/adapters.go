// Package adapters drives chat sites in the user's own Chrome.
//
// There is one driver, and each site is a profile: data that says where things
// are on its page. The page script senses; Go decides and keeps every clock.
package adapters

import (
	"cmp"
	"context"
	"time"

	"go.uber.org/zap"

	"github.com/parley-chat/parley/internal/browser"
	"github.com/parley-chat/parley/orchestrator"
)

// ChatSiteAdapter is the voice of one chat site. Each conversation gets a tab of its own.
type ChatSiteAdapter interface {
	orchestrator.Speaker
	orchestrator.Rereader
	orchestrator.Checker
	orchestrator.Shower
	orchestrator.Releaser
}

// Driver holds the browser and an adapter for each site.
type Driver struct {
	browser *browser.Browser
	tabs    *tabPool
	sites   []*site
}

// New returns a Driver. It starts no browser until a site is first used.
func New(options Options) *Driver {
	b := newBrowser(options)
	waits := options.Waits.withDefaults()
	d := &Driver{browser: b, tabs: newTabPool(cmp.Or(options.MaxTabs, 10), waits.IdleTab)}
	for _, p := range profiles() {
		gap, set := options.Gaps[p.Name]
		if !set {
			gap = cmp.Or(p.Gap.Duration, time.Second)
		}
		settings := options.Completion.WithDefaults()
		settings.Settle = max(settings.Settle, p.Settle.Duration)
		d.sites = append(d.sites, &site{
			profile: p, browser: b, tabs: d.tabs, gate: newGate(gap), completion: settings, waits: waits,
			log: cmp.Or(options.Log, zap.NewNop()).With(zap.String("site", p.Name)),
		})
	}
	return d
}

// SiteNames lists the built-in sites.
func SiteNames() []string {
	var names []string
	for _, p := range profiles() {
		names = append(names, p.Name)
	}
	return names
}

// Sites describes each site for an orchestrator.Hub. Each Speaker is a ChatSiteAdapter.
func (d *Driver) Sites() []orchestrator.Site {
	var sites []orchestrator.Site
	for _, s := range d.sites {
		var adapter ChatSiteAdapter = s
		p := s.profile
		sites = append(sites, orchestrator.Site{Name: p.Name, Title: p.Title, Aliases: p.Aliases, TermsURL: p.Terms, Budget: p.Budget, Speaker: adapter})
	}
	return sites
}

// Check reports a browser that cannot be found or reached, without launching one.
func (d *Driver) Check(ctx context.Context) error { return d.browser.Check(ctx) }

// SignIn opens the named sites, or all of them, for the user to sign in. A
// launched browser is first closed, and replaced by an ordinary one on the
// same profile. The channel gets the outcome when the user has quit that one.
func (d *Driver) SignIn(ctx context.Context, sites ...string) (<-chan error, error) {
	if len(sites) == 0 {
		sites = SiteNames()
	}
	var urls []string
	for _, name := range sites {
		p, err := findProfile(name)
		if err != nil {
			return nil, err
		}
		urls = append(urls, p.NewChat)
	}
	return d.browser.SignIn(ctx, urls)
}

// Drain waits until every conversation that has just been answered has an
// address to reopen it by, since some sites give one late. Call it before
// closing the hub, which has to store them.
func (d *Driver) Drain(ctx context.Context) { d.tabs.drain(ctx) }

// Close closes idle tabs and quits a launched browser. In an attached browser,
// a tab with a reply under way stays open for the next process to read.
func (d *Driver) Close() {
	d.tabs.close()
	d.browser.Close()
}
