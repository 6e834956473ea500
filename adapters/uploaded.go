package adapters

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/parley-chat/parley/internal/browser"
)

const (
	// uploadSettle bridges the gaps between an upload's steps, and gives a refusal time to be drawn.
	uploadSettle = 350 * time.Millisecond
	fileDropped  = "it took the file off the message again"
	pageReloaded = "its page reloaded during the upload"
)

// uploadState is what page/upload-state.js reports of a message's files.
type uploadState struct {
	Missing                 []string
	Lost, Uploading, Failed bool
	// SendOff says that the send button is switched off, which is some sites' only sign of an upload.
	SendOff bool
	// Complaint is words that report a failure, and Remarks whatever else the page has begun to say.
	Complaint, Remarks string
	// Notices have appeared since the first file was handed over.
	Notices []string
	// Dialogs are those now open, which are as often a promotion as a refusal.
	Dialogs []string
}

// refusal returns what the page has against the files, if anything. It is put down to the latest unless the page names another.
func (p *profile) refusal(state uploadState, latest string, all []string) *refusedFile {
	notices := slices.DeleteFunc(state.Notices, func(words string) bool {
		means := p.meaning(words)
		named := slices.ContainsFunc(all, func(name string) bool { return strings.Contains(words, name) })
		return means == meansNothing || (means == "" && !named && len(state.Missing) == 0 && slices.Contains(state.Dialogs, words))
	})
	words := cmp.Or(state.Complaint, strings.Join(notices, " "))
	refusal := &refusedFile{name: latest, offered: true}
	if i := slices.IndexFunc(all, func(name string) bool { return strings.Contains(words, name) }); i >= 0 && !strings.Contains(words, latest) {
		refusal.name = all[i]
	}
	switch {
	case state.Lost:
		refusal.why = pageReloaded
	case words != "":
		refusal.why = saying(words)
	case state.Failed:
		refusal.why = "its page marks the upload as failed"
	default:
		return nil
	}
	return refusal
}

func (x *exchange) uploadNames() (names []string) {
	for _, upload := range x.uploads {
		names = append(names, upload.Name)
	}
	return names
}

// awaitUpload waits until a file shows on the message and nothing says that it is still on its way.
func (x *exchange) awaitUpload(ctx context.Context, name string, transfers *browser.Transfers, patience time.Duration) error {
	var state uploadState
	var workedAt, markedAt time.Duration
	shown, marked := false, false
	_, err := x.await(ctx, x.waits.Upload, func(v view, waited time.Duration) (bool, error) {
		state = uploadState{}
		if err := cmp.Or(x.profile.wall(v), x.tab().Call(ctx, &state, "uploadState")); err != nil {
			return false, err
		}
		if refusal := x.profile.refusal(state, name, x.uploadNames()); refusal != nil {
			return false, refusal
		}
		if state.Uploading || state.SendOff {
			marked, markedAt = true, waited
		}
		// Once the page's own mark has gone, a request that stays open is about something else.
		sending := transfers.Open() && (!marked || waited-markedAt < menuPatience)
		if state.Uploading || state.SendOff || sending || (!shown && len(state.Missing) == 0) {
			workedAt = waited
		}
		shown = shown || len(state.Missing) == 0
		switch quiet := waited - workedAt; {
		case len(state.Missing) == 0:
			return quiet >= uploadSettle, nil
		case shown && quiet >= min(patience, menuPatience):
			return false, &refusedFile{name: state.Missing[0], why: cmp.Or(saying(state.Remarks), fileDropped), offered: true}
		case quiet >= patience:
			return false, &refusedFile{name: state.Missing[0], why: cmp.Or(saying(state.Remarks), "the file never showed on its page"), offered: marked}
		}
		return false, nil
	})
	if errors.Is(err, errWaitOver) {
		return &refusedFile{name: name, why: fmt.Sprintf("the upload had not finished after %v", x.waits.Upload), offered: true}
	}
	return err
}

// checkBeforeSend makes sure, at the last moment, that the files and the model are still as they were left.
func (x *exchange) checkBeforeSend(ctx context.Context, target aim, attached bool) error {
	if err := x.noteModel(target.Model); err != nil || !attached {
		return err
	}
	var state uploadState
	if err := x.tab().Call(ctx, &state, "uploadState"); err != nil {
		return err
	}
	names := x.uploadNames()
	if refusal := x.profile.refusal(state, cmp.Or(strings.Join(names, " or "), "the message as a file"), names); refusal != nil {
		return x.profile.notTaken(refusal.name, refusal.why)
	}
	if len(state.Missing) > 0 {
		return x.profile.notTaken(state.Missing[0], fileDropped)
	}
	return nil
}
