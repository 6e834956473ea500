package adapters

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/parley-chat/parley/internal/browser"
	"github.com/parley-chat/parley/orchestrator"
)

const (
	// menuPatience is how long a menu, a file chooser or a removal may take.
	menuPatience = 3 * time.Second
	// stagedPiece keeps each message to the page small, since the extension relays it whole.
	stagedPiece = 1 << 20
)

var _ orchestrator.Uploader = (*site)(nil)

// Takes says what the profile has against a file. The page may still refuse it.
func (s *site) Takes(name, mediaType string, size int64) error {
	p := s.profile
	fits := func(kind string) bool {
		matched, _ := path.Match(strings.ToLower(kind), strings.ToLower(cmp.Or(mediaType, "application/octet-stream")))
		return matched || strings.EqualFold(kind, path.Ext(name))
	}
	switch {
	case len(p.FileKinds) == 0:
		return p.notTaken(name, "it takes no files")
	case !slices.ContainsFunc(p.FileKinds, fits):
		return p.notTaken(name, "it takes only "+strings.Join(p.FileKinds, ", "))
	case size > int64(p.MaxFileMB)<<20:
		return p.notTaken(name, fmt.Sprintf("a file can be %d MB at most", p.MaxFileMB))
	}
	return nil
}

func (s *site) takesAll(uploads []orchestrator.Upload) error {
	for i, upload := range uploads {
		if i >= s.profile.MaxFiles {
			return s.profile.notTaken(upload.Name, fmt.Sprintf("a message can have %d files at most", s.profile.MaxFiles))
		}
		if err := s.Takes(upload.Name, upload.MediaType, int64(len(upload.Data))); err != nil {
			return err
		}
	}
	return nil
}

func (p *profile) notTaken(name, why string) error {
	return orchestrator.Problemf(orchestrator.NotAccepted, "%s did not take %s, so nothing was sent: %s. Retry, or send the message without that file.", p.Title, name, why)
}

// refusedFile says why a file is not on the message.
type refusedFile struct {
	name, why string
	// offered says that the page was given the file, which may yet arrive.
	offered bool
}

func (r *refusedFile) Error() string { return r.name + ": " + r.why }

// attaching returns what puts the request's files on a message, followed by
// the prompt if it goes as a file, or nil if there are none. A *rejected error
// from it means that the site took all but the prompt.
func (x *exchange) attaching(ctx context.Context, prompt ...orchestrator.Upload) func() error {
	files := slices.Concat(x.uploads, prompt)
	if len(files) == 0 {
		return nil
	}
	return func() error {
		for i, file := range files {
			isPrompt := i >= len(x.uploads)
			err := x.upload(ctx, file, i == 0, !isPrompt)
			refusal, refused := errors.AsType[*refusedFile](err)
			switch {
			case refused && isPrompt && refusal.name == file.Name:
				return &rejected{}
			case refused:
				return x.profile.notTaken(refusal.name, refusal.why)
			case err != nil:
				return err
			}
		}
		return nil
	}
}

// upload hands one file over and waits until the site has it. One at a time, a refusal can be put down to its file.
func (x *exchange) upload(ctx context.Context, file orchestrator.Upload, first, anyWay bool) error {
	if err := x.stage(ctx, file, first); err != nil {
		return err
	}
	transfers := x.tab().WatchTransfers(x.profile.longLived)
	defer transfers.Stop()
	var offer struct {
		Taken  bool
		Accept string
	}
	err := x.tab().Call(ctx, &offer, "offerToInput")
	if err == nil && !offer.Taken && x.openChooser(ctx) == nil {
		err = x.tab().Call(ctx, &offer, "offerToInput")
	}
	switch {
	case err != nil || ctx.Err() != nil:
		return cmp.Or(context.Cause(ctx), err)
	case offer.Taken:
		x.seat.holdsFiles = true
		return x.awaitUpload(ctx, file.Name, transfers, x.waits.Confirm)
	case offer.Accept != "":
		return &refusedFile{name: file.Name, why: fmt.Sprintf("its page takes only %.300s", strings.ReplaceAll(offer.Accept, ",", ", "))}
	}
	for _, way := range []string{"paste", "drop"} {
		var handled bool
		if anyWay {
			x.seat.holdsFiles = true
			err = x.tab().Call(ctx, &handled, "offerByEvent", way)
		}
		if handled {
			err = x.awaitUpload(ctx, file.Name, transfers, menuPatience)
		}
		// An editor handles every paste, whether or not the site looks for files in it.
		if refusal, refused := errors.AsType[*refusedFile](err); (handled || err != nil) && (!refused || refusal.offered) {
			return err
		}
	}
	return &refusedFile{name: file.Name, why: "its page offers no way to attach a file here"}
}

func (x *exchange) stage(ctx context.Context, file orchestrator.Upload, first bool) error {
	for at := 0; at == 0 || at < len(file.Data); at += stagedPiece {
		piece := append([]byte{}, file.Data[at:min(at+stagedPiece, len(file.Data))]...) // Nil would go as null.
		if err := x.tab().Call(ctx, nil, "stagePiece", piece, at == 0); err != nil {
			return err
		}
	}
	var size int
	if err := x.tab().Call(ctx, &size, "stageFile", file.Name, file.MediaType, first); err != nil || size == len(file.Data) {
		return err
	}
	return &refusedFile{name: file.Name, why: pageReloaded}
}

// openChooser goes through the site's upload menu, for sites with no standing file input.
func (x *exchange) openChooser(ctx context.Context) error {
	var menu *browser.Point
	if err := x.tab().Call(ctx, &menu, "uploadMenuPoint"); err != nil || menu == nil {
		return cmp.Or(err, errWaitOver)
	}
	limited, cancel := context.WithTimeout(ctx, 2*menuPatience)
	defer cancel()
	err := x.tab().CatchFileChooser(limited, "useChooser", func() error {
		if err := x.tab().Click(limited, *menu); err != nil {
			return err
		}
		_, err := x.await(limited, menuPatience, func(view, time.Duration) (bool, error) {
			if x.tab().ChooserOpened() {
				return true, nil
			}
			return x.clickAt(limited, "uploadItemPoint", x.profile.UploadItemLabel)
		})
		return err
	})
	if err != nil && !errors.Is(err, browser.ErrTabGone) {
		_ = x.tab().PressEscape(ctx) // Closes the menu, if it opened.
	}
	return err
}

// discardAttachments removes what waits in the composer: the files of a message
// that was not sent, or a paste that the site made into a card.
func (x *exchange) discardAttachments(ctx context.Context) error {
	var waiting int
	if err := x.tab().Call(ctx, &waiting, "removeAttachments"); err != nil || (waiting == 0 && !x.seat.holdsFiles) {
		return err
	}
	removed := func(view, time.Duration) (bool, error) {
		err := x.tab().Call(ctx, &waiting, "removeAttachments")
		return waiting == 0, err
	}
	_, err := x.await(ctx, time.Second, removed)
	// A file that never showed may yet arrive. Only a reload stops it, and that takes an address.
	if errors.Is(err, errWaitOver) || (err == nil && x.seat.holdsFiles && (x.seat.url != "" || !x.seat.used)) {
		if err = x.reload(ctx); err == nil {
			_, err = x.await(ctx, menuPatience, removed)
		}
	}
	if errors.Is(err, errWaitOver) {
		return orchestrator.Problemf(orchestrator.NotAccepted,
			"%s has a file waiting in its message box that Parley cannot remove, so nothing was sent. Remove it in its tab, then retry.", x.profile.Title)
	}
	x.seat.holdsFiles = x.seat.holdsFiles && err != nil
	return err
}

// withdrawFiles takes back an unsent message's files at once, since a site may keep its draft across a reload.
func (x *exchange) withdrawFiles(ctx context.Context) {
	if tab := x.tab(); x.seat.holdsFiles && tab != nil && tab.Alive() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), menuPatience)
		defer cancel()
		// Best effort: the next send does both again.
		_ = tab.Call(ctx, nil, "removeAttachments")
		_ = tab.Call(ctx, nil, "clearComposer")
	}
}

// reload gives a clean composer in the same conversation, on the same model.
func (x *exchange) reload(ctx context.Context) (err error) {
	switch {
	case x.seat.url != "":
		err = x.reopen(ctx, x.seat.url)
	case x.seat.used:
		err = x.notAccepted()
	default:
		err = x.openNewChat(ctx)
	}
	if err != nil {
		return err
	}
	return x.choose(ctx)
}
