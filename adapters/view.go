package adapters

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/parley-chat/parley/internal/browser"
	"github.com/parley-chat/parley/orchestrator"
)

const (
	// leastLookGap keeps a streaming page from being read on every word.
	leastLookGap = 30 * time.Millisecond
	// lookPatience is how long a page may be unreadable, as it is while it navigates.
	lookPatience = 10 * time.Second
	// recheckInterval is for waits on things that change no markup, such as a layout.
	recheckInterval = 250 * time.Millisecond
)

// anchor identifies our prompt on the page.
type anchor struct {
	Tag string `json:"tag"`
	// LastWords and Letters are the prompt's last letters and their count in all, which say where it ends.
	LastWords string `json:"lastWords"`
	Letters   int    `json:"letters"`
}

// view is what page/main.js reports.
type view struct {
	URL, Title string
	Composer   *composerView
	// StopGuessed says that the stop button was found without the profile.
	Stop, StopGuessed bool
	SignedOut         bool
	HumanCheck        bool
	Notices           []string
	// Words are what an idle page says around the composer, in no known container.
	Words   []string
	Prompts int
	// OffersSignIn says that a control outside the transcript is labelled as signing in.
	OffersSignIn bool

	Uploading bool
	Turn      *turnView
}

type composerView struct{ Known, Learnt, Field, OneLine, Paragraphs, NoTyping, HoldsTag bool }

type turnView struct {
	Last      bool
	Container string
	Blocks    []block

	Finished, SignKnown, AnotherStage    bool
	Busy, Thinking, Sticky               bool
	Blocked, OffersContinue, OffersRetry bool
	OffersChoice, ActivityTrails         bool

	// CutOff says that the reply stops in the middle of a sentence. It is looked for
	// only beside a toolbar, or after turns that lack the finished sign.
	CutOff bool

	Alerts []string
	// Footer is what an unfinished turn says among its own furniture.
	Activity, Progress, Stray, Footer string

	// Toolbar says that controls have appeared after the answer, where the profile's sign has not.
	Toolbar, ToolbarProved, LearntSign bool
	// SignDisproved says that the learnt sign was there before the answer was whole.
	SignDisproved bool
	// Generic is set where the profile finds no answer.
	Generic *struct{ Blind, Unsure, Grew, Prose, Hinted bool }
}

// blind reports whether even the prompt was found without the profile.
func (t *turnView) blind() bool { return t != nil && t.Generic != nil && t.Generic.Blind }

// block has HTML, or Text where the page shows a reply as it was written.
type block struct{ ID, HTML, Text string }

// draft is the reply so far. Only the blocks that change are converted again.
type draft struct {
	blocks map[string]string
	text   string
}

// update reports false if it lacks a block that the page took it to have.
func (d *draft) update(p *profile, blocks []block) bool {
	converted := make(map[string]string, len(blocks))
	pieces := make([]string, 0, len(blocks))
	for _, b := range blocks {
		text, known := d.blocks[b.ID]
		switch {
		case b.Text != "":
			text = b.Text
		case b.HTML != "":
			text = p.liveMarkdown(b.HTML)
		case !known:
			d.blocks = nil
			return false
		}
		if converted[b.ID] = text; text != "" {
			pieces = append(pieces, text)
		}
	}
	d.blocks, d.text = converted, strings.Join(pieces, "\n\n")
	return true
}

func (x *exchange) tab() *browser.Tab { return x.seat.tab.Load() }

// look reads the page, and notes the conversation's address once it has one.
func (x *exchange) look(ctx context.Context) (view, error) {
	for began := time.Now(); ; {
		var v view
		x.lookedAt = time.Now()
		err := x.tab().Call(ctx, &v, "look", x.anchor, x.draft.blocks == nil, x.hints)
		if err == nil {
			if v.Turn != nil && !x.draft.update(x.profile, v.Turn.Blocks) {
				continue
			}
			if v.Composer != nil {
				x.oneLine = v.Composer.OneLine
			}
			x.withholdDoubtful(v.Turn)
			x.lookCost = time.Since(x.lookedAt)
			x.noteAddress(v)
			return v, nil
		}
		if errors.Is(err, browser.ErrTabGone) || time.Since(began) > lookPatience {
			return v, err
		}
		if err := sleep(ctx, leastLookGap); err != nil {
			return v, err
		}
	}
}

// noteAddress trusts an address only while our turn is on the page, since the
// user may have gone to another conversation in this tab.
func (x *exchange) noteAddress(v view) {
	url := x.profile.reopenable(v.URL)
	if v.Turn == nil || url == "" {
		return
	}
	x.seat.url = url
	if x.sent && (url != x.bookmark.URL || x.tab().ID() != x.bookmark.Tab) {
		x.bookmark.URL, x.bookmark.Tab = url, x.tab().ID()
		_ = x.emit(orchestrator.Event{Kind: orchestrator.EventMoved, Bookmark: x.bookmark}) // A stop arrives through the context.
	}
}

// pause returns when the page has changed, or at the latest at until. A page
// that is slow to read is read less often, so that watching costs a bounded share.
func (x *exchange) pause(ctx context.Context, until time.Time) error {
	timer := time.NewTimer(time.Until(until))
	defer timer.Stop()
	defer x.tab().AwaitingChange()()
	select {
	case <-x.tab().Changed():
		earliest := x.lookedAt.Add(max(leastLookGap, min(3*x.lookCost, time.Second)))
		return sleep(ctx, min(time.Until(earliest), time.Until(until)))
	case <-x.tab().Gone():
	case <-timer.C:
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}

// errWaitOver is what await returns when its limit passes.
var errWaitOver = errors.New("the page did not get there in time")

// await looks until done says so or fails, and returns the last view.
func (x *exchange) await(ctx context.Context, limit time.Duration, done func(v view, waited time.Duration) (bool, error)) (view, error) {
	for began := time.Now(); ; {
		v, err := x.look(ctx)
		if err != nil {
			return v, err
		}
		waited := x.lookedAt.Sub(began)
		if ok, err := done(v, waited); ok || err != nil {
			return v, err
		}
		if waited >= limit {
			return v, errWaitOver
		}
		if err := x.pause(ctx, time.Now().Add(recheckInterval)); err != nil {
			return v, err
		}
	}
}

// clickAt clicks the point that a page function returns, and reports whether there was one.
func (x *exchange) clickAt(ctx context.Context, function string, args ...any) (bool, error) {
	var point *browser.Point
	if err := x.tab().Call(ctx, &point, function, args...); err != nil || point == nil {
		return false, err
	}
	return true, x.tab().Click(ctx, *point)
}
