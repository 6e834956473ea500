package adapters

import (
	"context"
	"errors"

	"github.com/parley-chat/parley/internal/browser"
	"github.com/parley-chat/parley/orchestrator"
)

func newBrowser(options Options) *browser.Browser {
	return browser.New(browser.Options{
		CDPURL: options.CDPURL, Chrome: options.Chrome, ProfileDir: options.ProfileDir, Headless: options.Headless, Flags: options.ChromeFlags,
	})
}

// ensureTab gives the seat a tab: its own, one that survived a restart, or a blank one.
func (x *exchange) ensureTab(ctx context.Context, survivor string) (blank bool, err error) {
	if tab := x.tab(); tab != nil {
		// A tab closed while idle has had no chance to say so.
		if tab.Alive() && !errors.Is(tab.Call(ctx, nil, "scrollTranscript", "end"), browser.ErrTabGone) {
			return false, nil
		}
		tab.Close()
		x.seat.tab.Store(nil)
	} else if survivor != "" {
		if tab, err := x.browser.Reattach(ctx, survivor, x.profile.script()); err == nil {
			x.seat.tab.Store(tab)
			x.seat.used = true
			return false, nil
		}
	}
	tab, err := x.browser.Open(ctx, x.profile.script())
	if err != nil {
		return false, err
	}
	x.seat.tab.Store(tab)
	return true, nil
}

// explain gives a code to a failure of the browser itself.
func (s *site) explain(ctx context.Context, err error) error {
	switch {
	case err == nil || ctx.Err() != nil || codeOf(err) != "":
		return err
	case errors.Is(err, orchestrator.ErrConversationFull), errors.Is(err, orchestrator.ErrConversationLost), errors.Is(err, orchestrator.ErrStopped):
		return err
	}
	return orchestrator.Problemf(orchestrator.BrowserLost, "Parley could not reach %s in the browser: %v. Retry when that is put right.", s.profile.Title, err)
}
