package adapters

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/parley-chat/parley/internal/browser"
	"github.com/parley-chat/parley/orchestrator"
)

const (
	// buttonPatience is how long a send button may take to appear once there is text.
	buttonPatience = 2 * time.Second
	// typedPiece keeps each insertion small, since editors slow sharply on large ones.
	typedPiece     = 2000
	lastWordsChars = 24
)

var tagLine = regexp.MustCompile(`\(?Parley ref p[a-z2-7]{9}\)?[ \t]*\n*`)

// withoutTag removes our tag line from a reply that echoes it.
func withoutTag(reply, tag string) string {
	if !strings.Contains(reply, "Parley ref ") && (tag == "" || !strings.Contains(reply, tag)) {
		return reply
	}
	return strings.TrimSpace(strings.ReplaceAll(tagLine.ReplaceAllString(reply, ""), tag, ""))
}

// aim is what page/composer.js reports just before a send.
type aim struct {
	Exact            bool
	CutAt            int
	Button, Disabled bool
	Point            *browser.Point
}

// send puts text in the composer under a new tag, sends it, and confirms that
// the site has it. A *rejected error means that nothing was sent.
func (x *exchange) send(ctx context.Context, text, how string, attach func() error) error {
	tag := "p" + strings.ToLower(rand.Text()[:9])
	firstLine := "(Parley ref " + tag + ")"
	runes := []rune(text[strings.LastIndexByte(text, '\n')+1:])
	x.anchor, x.sent, x.draft = anchor{Tag: tag, LastWords: string(runes[max(0, len(runes)-lastWordsChars):])}, false, draft{}
	text = firstLine + "\n" + text

	if err := x.discardAttachments(ctx); err != nil {
		return err
	}
	if attach != nil {
		if err := attach(); err != nil {
			return err
		}
	}
	if err := x.fill(ctx, text, attach != nil); err != nil {
		return err
	}
	if err := x.gate.pace(ctx); err != nil {
		return err
	}
	target, err := x.takeAim(ctx, text, attach != nil)
	if err != nil {
		return err
	}

	x.bookmark.Tag, x.bookmark.Tab, x.bookmark.URL = tag, x.tab().ID(), x.seat.url
	delivery := fmt.Sprintf("%s, under the line “%s”.", how, firstLine)
	if err := x.emit(orchestrator.Event{Kind: orchestrator.EventSending, Bookmark: x.bookmark, Text: delivery}); err != nil {
		return err
	}
	x.overhead += utf8.RuneCountInString(firstLine) + 1
	x.sent, x.seat.used = true, true
	x.tab().WatchTraffic(x.profile.longLived)
	// A send can succeed though its call fails, so only the page says how it went.
	if target.Point != nil {
		_ = x.tab().Click(context.WithoutCancel(ctx), *target.Point)
	} else {
		_ = x.tab().PressEnter(context.WithoutCancel(ctx))
	}
	x.gate.sent()
	return x.confirm(ctx, text)
}

// fill tries each way of inserting text until the composer reads back exactly.
func (x *exchange) fill(ctx context.Context, text string, keepAttachments bool) error {
	v, err := x.look(ctx)
	if err != nil {
		return err
	}
	methods := x.profile.Insert
	switch {
	case v.Composer != nil && v.Composer.Textarea:
		methods = []string{"value", "type"}
	case v.Composer == nil || !v.Composer.Known || len(methods) == 0:
		methods = []string{"paste_html", "paragraphs", "type"}
	}
	refusal := &rejected{}
	for _, method := range methods {
		if err := x.insert(ctx, method, text); err != nil {
			return err
		}
		var held aim
		if err := x.tab().Call(ctx, &held, "compareComposer", text); err != nil || held.Exact {
			return err
		}
		if !keepAttachments {
			if err := x.discardAttachments(ctx); err != nil {
				return err
			}
		}
		// Two methods cut at the same place by a limit that no third would pass.
		if held.CutAt > 0 && held.CutAt == refusal.cutAt {
			break
		}
		refusal.cutAt = max(refusal.cutAt, held.CutAt)
	}
	return cmp.Or(x.tab().Call(ctx, nil, "clearComposer"), error(refusal))
}

func (x *exchange) insert(ctx context.Context, method, text string) error {
	if err := x.tab().Call(ctx, nil, "clearComposer"); err != nil {
		return err
	}
	if method != "type" {
		return x.tab().Call(ctx, nil, "insertText", method, text, cmp.Or(x.profile.PasteChars, typedPiece))
	}
	for _, piece := range split(text, typedPiece) {
		if err := x.tab().InsertText(ctx, piece); err != nil {
			return err
		}
	}
	return nil
}

// takeAim waits for the send button, and reads the composer back one last time.
func (x *exchange) takeAim(ctx context.Context, text string, uploading bool) (target aim, err error) {
	limit := x.waits.Confirm / 2
	if uploading {
		limit = x.waits.Upload
	}
	v, err := x.await(ctx, limit, func(v view, waited time.Duration) (bool, error) {
		if err := cmp.Or(x.blocker(v), x.tab().Call(ctx, &target, "aimSend", text)); err != nil {
			return false, err
		}
		if !target.Exact {
			return false, &rejected{cutAt: target.CutAt}
		}
		// With no button to be found, or one that is covered, Enter sends.
		return !v.Uploading && !v.Stop && !target.Disabled && (target.Point != nil || waited >= buttonPatience), nil
	})
	x.staleNotices = v.Notices
	if err != nil && ctx.Err() == nil {
		_ = x.tab().Call(ctx, nil, "clearComposer") // Best effort: the next send clears it too.
	}
	if errors.Is(err, errWaitOver) {
		err = cmp.Or(x.newNotice(view{Notices: v.Notices}, nil), x.notAccepted())
	}
	return target, err
}

// confirm waits for the prompt to show in the transcript. It presses Enter
// once more only when the first try certainly did nothing: the text is still
// in the composer, and the page has sent nothing anywhere.
func (x *exchange) confirm(ctx context.Context, text string) error {
	pressedAgain := false
	v, err := x.await(ctx, x.completion.Timeout+x.waits.Confirm, func(v view, waited time.Duration) (bool, error) {
		if v.Turn != nil {
			return true, nil
		}
		if err := cmp.Or(x.profile.wall(v), x.newNotice(v, x.staleNotices)); err != nil {
			return false, err
		}
		traffic := x.tab().Traffic()
		untouched := v.Composer != nil && v.Composer.HoldsTag && !v.Stop && !traffic.Sent
		switch {
		case untouched && !pressedAgain && waited >= x.waits.Confirm/5:
			pressedAgain = true
			var target aim
			if err := x.tab().Call(ctx, &target, "aimSend", text); err != nil || !target.Exact {
				return false, err
			}
			return false, x.tab().PressEnter(ctx)
		case untouched && waited >= x.waits.Confirm/2, !v.Stop && !traffic.Open && waited >= x.waits.Confirm:
			return false, errWaitOver
		case waited >= time.Second:
			return false, x.tab().Call(ctx, nil, "scrollTranscript", "end")
		}
		return false, nil
	})
	switch {
	case errors.Is(err, browser.ErrTabGone):
		return x.findAgain(ctx)
	case !errors.Is(err, errWaitOver):
		return err
	case v.Composer != nil && v.Composer.HoldsTag:
		x.sent = false
		return cmp.Or(x.tab().Call(ctx, nil, "clearComposer"), x.unknownNotice(v), x.notAccepted())
	}
	return cmp.Or(x.unknownNotice(v), x.unconfirmed())
}

// newNotice returns the failure that a notice outside the turn reports, if a rule knows it.
func (x *exchange) newNotice(v view, stale []string) error {
	for _, words := range v.Notices {
		if means := x.profile.meaning(words); means != "" && means != meansNothing && !slices.Contains(stale, words) {
			return x.profile.problem(means, words)
		}
	}
	return nil
}

// unknownNotice passes on a new notice that no rule knows. It explains a
// failure, but is too often a mere toast to cause one.
func (x *exchange) unknownNotice(v view) error {
	for _, words := range v.Notices {
		if x.profile.meaning(words) == "" && !slices.Contains(x.staleNotices, words) {
			return x.profile.problem("", words)
		}
	}
	return nil
}
