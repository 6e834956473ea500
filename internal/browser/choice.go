package browser

import (
	"context"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/target"
)

// Kind is the user's choice of browser.
type Kind string

// The kinds.
const (
	// Auto is the extension while it is connected, and otherwise Managed.
	Auto      Kind = "auto"
	Managed   Kind = "managed"
	Extension Kind = "extension"
	// Inspect is the everyday Chrome, opened at chrome://inspect/#remote-debugging.
	Inspect Kind = "inspect"
)

// Kinds lists every Kind.
var Kinds = []Kind{Auto, Managed, Extension, Inspect}

// home is a browser that can hold a conversation. Each has sign-ins of its own,
// so a tab's ID starts with its home, and the conversation stays there.
type home string

const (
	managed   home = "managed"
	attached  home = "attached"
	extension home = "extension"
)

// ElsewhereError says that a tab was in a browser that the options rule out.
type ElsewhereError struct{ home home }

func (e *ElsewhereError) Error() string {
	switch e.home {
	case managed:
		return "the conversation is in Parley's own browser profile (--browser managed), which is not in use now"
	case extension:
		return "the conversation is in the Chrome that has the extension (--browser extension), which is not in use now"
	default:
		return "the conversation is in a Chrome that Parley attached to (--cdp-url or --browser inspect), which is not in use now"
	}
}

// homes lists the browsers that may be used, the preferred one first.
func (b *Browser) homes() []home {
	switch o := b.options; {
	case o.CDPURL != "" || o.Kind == Inspect:
		return []home{attached}
	case o.Kind == Extension:
		return []home{extension}
	case o.Kind == Managed || o.Extension == nil:
		return []home{managed}
	}
	return []home{extension, managed}
}

// preferred is where a new conversation goes.
func (b *Browser) preferred(ctx context.Context) home {
	homes := b.homes()
	if len(homes) > 1 && !b.options.Extension.Present(ctx) {
		return homes[1]
	}
	return homes[0]
}

// Prefers reports whether a new conversation would go in the browser that holds tab.
func (b *Browser) Prefers(ctx context.Context, tab *Tab) bool {
	return b.preferred(ctx) == tab.session.home
}

func (b *Browser) homeOf(id string) (home, target.ID, error) {
	homes := b.homes()
	prefix, targetID, named := strings.Cut(id, ":")
	where := home(prefix)
	if !named {
		// It was stored before there was an extension.
		if where, targetID = managed, id; homes[0] == attached {
			where = attached
		}
	}
	if !slices.Contains(homes, where) {
		return "", "", &ElsewhereError{where}
	}
	return where, target.ID(targetID), nil
}

// sessionFor connects to the browser that holds a tab or, with no id, to the preferred one.
func (b *Browser) sessionFor(ctx context.Context, id string) (*session, target.ID, error) {
	where, targetID, err := b.homeOf(id)
	if id == "" {
		where = b.preferred(ctx)
	} else if err != nil {
		return nil, "", err
	}
	s, err := b.connect(ctx, where)
	return s, targetID, err
}
