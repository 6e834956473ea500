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
	"unicode"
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

func anchorOf(tag, text string) anchor {
	written := []rune(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) {
			return r
		}
		return -1
	}, text))
	return anchor{Tag: tag, LastWords: string(written[max(0, len(written)-lastWordsChars):]), Letters: len(written)}
}

// aim is what page/composer.js reports just before a send.
type aim struct {
	Exact            bool
	CutAt            int
	Button, Disabled bool
	Point            *browser.Point
	Model            modelLabel
}

// send puts text in the composer under a new tag, sends it, and confirms that
// the site has it. A *rejected error means that nothing was sent.
func (x *exchange) send(ctx context.Context, text, how string, attach func() error) error {
	if !x.typeable(text) {
		return &rejected{}
	}
	tag := "p" + strings.ToLower(rand.Text()[:9])
	firstLine := "(Parley ref " + tag + ")"
	text = x.underLine(firstLine, text)
	x.anchor, x.sent, x.sawWriting, x.draft = anchorOf(tag, text), false, false, draft{}

	if err := x.discardAttachments(ctx); err != nil {
		return err
	}
	if err := x.fill(ctx, text); err != nil {
		return err
	}
	// Files come after the text, so that a paste that became a card can be cleared without them.
	if attach != nil {
		if err := attach(); err != nil {
			return err
		}
	}
	if err := x.gate.pace(ctx); err != nil {
		return err
	}
	target, err := x.takeAim(ctx, text, attach != nil)
	if err == nil {
		err = x.checkBeforeSend(ctx, target, attach != nil)
	}
	if err != nil {
		return err
	}

	x.bookmark.Tag, x.bookmark.Tab, x.bookmark.URL = tag, x.tab().ID(), x.seat.url
	delivery := fmt.Sprintf("%s, under the line “%s”.", how, firstLine)
	if x.oneLine {
		delivery = fmt.Sprintf("%s, on one line, after “%s”.", how, firstLine)
	}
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
	if err := x.confirm(ctx, text, target.Point != nil); err != nil {
		return err
	}
	x.seat.holdsFiles = false
	_ = x.tab().Call(ctx, nil, "leaveComposer") // A blinking caret keeps a hidden tab drawing.
	return nil
}

// fill tries each way of inserting text until the composer reads back exactly.
func (x *exchange) fill(ctx context.Context, text string) error {
	var composer *composerView
	if err := x.tab().Call(ctx, &composer, "beginMessage", x.hints); err != nil {
		return err
	}
	refusal := &rejected{}
	for _, method := range x.profile.insertMethods(composer) {
		if err := x.insert(ctx, method, text); err != nil {
			return err
		}
		var held aim
		if err := x.tab().Call(ctx, &held, "compareComposer", text); err != nil || held.Exact {
			return err
		}
		if v, err := x.look(ctx); err != nil || v.Turn != nil {
			return cmp.Or(err, error(orchestrator.Problemf(orchestrator.NotAccepted,
				"%s sent the start of this message by itself while it was being typed. Nothing more was sent. Paste by hand.", x.profile.Title)))
		}
		if err := cmp.Or(x.discardAttachments(ctx), x.tab().Call(ctx, nil, "clearComposer")); err != nil {
			return err
		}
		// Two methods cut at the same place by a limit that no third would pass.
		if held.CutAt > 0 && held.CutAt == refusal.cutAt {
			break
		}
		refusal.cutAt = max(refusal.cutAt, held.CutAt)
	}
	return refusal
}

// insertMethods orders the ways of filling the composer that the page shows.
func (p *profile) insertMethods(composer *composerView) []string {
	switch {
	case composer == nil:
		return nil
	case composer.Field:
		return []string{"value", "type"}
	case composer.Known && len(p.Insert) > 0:
		return slices.DeleteFunc(slices.Clone(p.Insert), func(method string) bool { return method == "type" && composer.NoTyping })
	case composer.Paragraphs:
		return []string{"paste_html", "paragraphs", "type"}
	default:
		// A box that has no paragraphs of its own would send ours with blank lines between.
		return []string{"paste", "type"}
	}
}

func (x *exchange) insert(ctx context.Context, method, text string) error {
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
		if err := cmp.Or(x.blocker(v), x.tab().Call(ctx, &target, "aimSend", text, false)); err != nil {
			return false, err
		}
		if !target.Exact {
			return false, &rejected{cutAt: target.CutAt}
		}
		// With no button to be found, or one that is covered, Enter sends.
		return !v.Uploading && !v.Stop && !target.Disabled && (target.Point != nil || waited >= buttonPatience), nil
	})
	x.staleNotices = slices.Concat(v.Notices, v.Words)
	if err != nil && ctx.Err() == nil {
		_ = x.tab().Call(ctx, nil, "clearComposer") // Best effort: the next send clears it too.
	}
	if errors.Is(err, errWaitOver) {
		err = cmp.Or(x.newNotice(view{Notices: v.Notices}, nil), x.notAccepted())
	}
	return target, err
}

// confirm waits for the prompt to show in the transcript. It tries the other of
// button and Enter only when the first try certainly did nothing: the text is still
// in the composer, and the page has sent nothing anywhere.
func (x *exchange) confirm(ctx context.Context, text string, clicked bool) error {
	pressedAgain := false
	v, err := x.await(ctx, x.completion.Timeout+x.waits.Confirm, func(v view, waited time.Duration) (bool, error) {
		// A search box shows its query too, but keeps it.
		if v.Turn != nil && (!v.Turn.blind() || v.Composer == nil || !v.Composer.HoldsTag) {
			return true, nil
		}
		if err := cmp.Or(x.profile.wall(v), x.newNotice(view{Notices: slices.Concat(v.Notices, v.Words)}, x.staleNotices)); err != nil {
			return false, err
		}
		traffic := x.tab().Traffic()
		untouched := v.Composer != nil && v.Composer.HoldsTag && !v.Stop && !traffic.Sent
		switch {
		case untouched && !pressedAgain && waited >= x.waits.Confirm/5:
			pressedAgain = true
			var target aim
			if err := x.tab().Call(ctx, &target, "aimSend", text, true); err != nil || !target.Exact {
				return false, err
			}
			if !clicked && target.Point != nil {
				return false, x.tab().Click(ctx, *target.Point)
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
		refusal := cmp.Or(x.unknownNotice(v), x.newNotice(v, nil))
		// A slow site keeps the text in its box until it has an answer, so only silence proves that nothing left.
		x.sent = refusal == nil && x.tab().Traffic().Sent
		if err := x.tab().Call(ctx, nil, "clearComposer"); err != nil || !x.sent {
			return cmp.Or(err, refusal, x.unfamiliar(v, "Nothing was sent"), x.notAccepted())
		}
	}
	return cmp.Or(x.unknownNotice(v), x.newNotice(v, nil), x.unfamiliar(v, "The prompt may have been sent"), x.unconfirmed())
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
