package adapters

import (
	"context"
	"errors"

	"github.com/parley-chat/parley/internal/browser"
	"github.com/parley-chat/parley/internal/relay"
	"github.com/parley-chat/parley/orchestrator"
)

// lender is an alias, so that the Driver's embedded field is not exported.
type lender = browser.Lender

func newBrowser(options Options) *browser.Browser {
	var extension *relay.Relay
	if options.ExtensionDir != "" {
		extension = relay.New(options.ExtensionDir, options.Waits.withDefaults().Extension)
	}
	return browser.New(browser.Options{
		Kind: browser.Kind(options.Browser), CDPURL: options.CDPURL, Extension: extension,
		Chrome: options.Chrome, ProfileDir: options.ProfileDir, Headless: options.Headless, Flags: options.ChromeFlags,
	})
}

// ensureTab gives the seat a tab: its own, one that survived a restart, or a
// blank one. survivor is the conversation's last tab, and so names its browser.
func (x *exchange) ensureTab(ctx context.Context, survivor string) (blank bool, err error) {
	x.browser.NoteUse(x.profile.NewChat, survivor)
	mayBeOpen := survivor != ""
	if tab := x.tab(); tab != nil {
		// Until a conversation has begun, it can go to a browser that has connected since.
		wanted := survivor != "" || x.seat.used || x.browser.Prefers(ctx, tab)
		// A tab closed while idle has had no chance to say so.
		if wanted && tab.Alive() && !errors.Is(tab.Call(ctx, nil, "scrollTranscript", "end"), browser.ErrTabGone) {
			return false, nil
		}
		tab.Close()
		x.seat.tab.Store(nil)
		mayBeOpen = mayBeOpen && tab.Left()
	}
	if mayBeOpen {
		if tab, err := x.browser.Reattach(ctx, survivor, x.profile.script()); err == nil {
			x.seat.tab.Store(tab)
			x.seat.used = true
			return false, nil
		}
	}
	tab, err := x.browser.OpenInPlaceOf(ctx, survivor, x.profile.script())
	if _, elsewhere := errors.AsType[*browser.ElsewhereError](err); elsewhere && x.emit != nil && !x.sent {
		// About to send: the room starts a new conversation here, and tells the user why.
		return false, lostConversation{err}
	} else if err != nil {
		return false, err
	}
	x.seat.tab.Store(tab)
	return true, nil
}

// lostConversation is orchestrator.ErrConversationLost, in other words.
type lostConversation struct{ error }

func (lostConversation) Unwrap() error { return orchestrator.ErrConversationLost }

// explain gives a code to a failure of the browser itself.
func (s *site) explain(ctx context.Context, err error) error {
	switch {
	case err == nil || ctx.Err() != nil || codeOf(err) != "":
		return err
	case errors.Is(err, orchestrator.ErrConversationFull), errors.Is(err, orchestrator.ErrConversationLost), errors.Is(err, orchestrator.ErrStopped):
		return err
	case errors.Is(err, relay.ErrCancelled):
		return orchestrator.Problemf(orchestrator.BrowserLost, "You cancelled Chrome's debugging bar, so Parley stopped using %s. Read the page again, or retry, to carry on.", s.profile.Title)
	}
	return orchestrator.Problemf(orchestrator.BrowserLost, "Parley could not reach %s in the browser: %v. Retry when that is put right.", s.profile.Title, err)
}
