package adapters

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/parley-chat/parley/internal/browser"
)

// menuPatience is how long a menu, a file chooser or a removal may take.
const menuPatience = 3 * time.Second

// attach uploads text as a file. A *rejected error means that the site takes none.
func (x *exchange) attach(ctx context.Context, name, text string) error {
	before, err := x.look(ctx)
	if err != nil {
		return err
	}
	var taken bool
	if err := x.tab().Call(ctx, &taken, "attachFile", name, text); err != nil {
		return err
	}
	if !taken && x.openChooser(ctx) == nil {
		if err := x.tab().Call(ctx, &taken, "attachFile", name, text); err != nil {
			return err
		}
	}
	if !taken {
		return cmp.Or(context.Cause(ctx), error(&rejected{}))
	}

	shown := false
	_, err = x.await(ctx, x.waits.Upload, func(v view, waited time.Duration) (bool, error) {
		if err := x.tab().Call(ctx, &shown, "showsFile", strings.TrimSuffix(name, ".txt")); err != nil {
			return false, err
		}
		shown = shown || v.Attachments > 0
		complaint := len(v.Notices) > len(before.Notices)
		if complaint && !v.Uploading && !shown || !shown && waited >= x.waits.Confirm {
			return false, errWaitOver
		}
		return shown && !v.Uploading, nil
	})
	if !errors.Is(err, errWaitOver) {
		return err
	}
	// The file may yet arrive, and must not go with whatever is sent instead.
	return cmp.Or(x.reload(ctx), error(&rejected{}))
}

// openChooser goes through the site's upload menu, for sites with no standing file input.
func (x *exchange) openChooser(ctx context.Context) error {
	if x.profile.UploadItemLabel == "" {
		return errWaitOver
	}
	limited, cancel := context.WithTimeout(ctx, 2*menuPatience)
	defer cancel()
	err := x.tab().CatchFileChooser(limited, "useChooser", func() error {
		if opened, err := x.clickAt(limited, "partPoint", "upload_menu"); !opened || err != nil {
			return cmp.Or(err, errWaitOver)
		}
		_, err := x.await(limited, menuPatience, func(view, time.Duration) (bool, error) {
			return x.clickAt(limited, "labelledPoint", `button, [role="menuitem"], [role="button"]`, x.profile.UploadItemLabel)
		})
		return err
	})
	if err != nil && !errors.Is(err, browser.ErrTabGone) {
		_ = x.tab().PressEscape(ctx) // Closes the menu, if it opened.
	}
	return err
}

// discardAttachments removes what waits in the composer, such as a paste that
// the site made into a card.
func (x *exchange) discardAttachments(ctx context.Context) error {
	removed := func(v view, _ time.Duration) (bool, error) {
		if v.Attachments == 0 {
			return true, nil
		}
		return false, x.tab().Call(ctx, nil, "removeAttachments")
	}
	_, err := x.await(ctx, time.Second, removed)
	if errors.Is(err, errWaitOver) {
		if err = x.reload(ctx); err == nil {
			_, err = x.await(ctx, menuPatience, removed)
		}
	}
	if errors.Is(err, errWaitOver) {
		return x.notAccepted()
	}
	return err
}

// reload gives a clean composer in the same conversation.
func (x *exchange) reload(ctx context.Context) error {
	switch {
	case x.seat.url != "":
		return x.reopen(ctx, x.seat.url)
	case x.seat.used:
		return x.notAccepted()
	default:
		return x.openNewChat(ctx)
	}
}
