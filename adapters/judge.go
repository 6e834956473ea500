package adapters

import (
	"cmp"
	"errors"
	"hash/maphash"
	"strconv"
	"unicode/utf8"

	"github.com/parley-chat/parley/completion"
	"github.com/parley-chat/parley/orchestrator"
)

const activityChars = 120

var revisionSeed = maphash.MakeSeed()

// observation puts a view in the detector's terms.
func (x *exchange) observation(v view) completion.Observation {
	t, broken := v.Turn, x.trouble(v) != nil
	if t == nil {
		if broken {
			return completion.Observation{Anchor: x.anchor.Tag, Broken: true}
		}
		return completion.Observation{}
	}
	// Turns with no sign may all have been dropped, and one that is cut off says that they were.
	dropped := x.seat.sign.excused() || (t.CutOff && x.profile.marksEnd())
	text, traffic := x.draft.text, x.tab().Traffic()
	// After a later prompt, the stop button belongs to that one.
	stop := v.Stop && t.Last
	// Whatever a working page says before it answers is thinking, in any language.
	thinking := t.Thinking || (stop && (t.ActivityTrails || text == "" && t.Activity+t.Stray != ""))
	o := completion.Observation{
		Anchor: x.anchor.Tag, Container: t.Container, Length: utf8.RuneCountInString(text),
		Revision: strconv.FormatUint(maphash.String(revisionSeed, text), 36), Activity: t.Progress,
		SignKnown: t.SignKnown || (dropped && !t.blind()), Finished: t.Finished || (t.OffersChoice && !stop),
		Busy:     t.Busy || t.Blocked || (stop && t.AnotherStage),
		Thinking: thinking && (stop || (!t.Finished && !t.Toolbar)),
		Stop:     stop || t.Sticky, Delivering: traffic.Open, Received: traffic.Bytes, Broken: broken,
		Stray: !t.Finished && x.hint(v) != nil, Abandoned: x.abandoned,
	}
	if o.Thinking {
		o.Activity += strconv.FormatInt(traffic.Bytes, 10)
	}
	return x.withoutProfileSign(v, o)
}

// trouble returns the failure that the page clearly shows for this turn, if any.
func (x *exchange) trouble(v view) error {
	p, t := x.profile, v.Turn
	outside := cmp.Or(p.wall(v), x.newNotice(v, x.staleNotices))
	if t == nil {
		return outside
	}
	for _, words := range t.Alerts {
		if means := p.meaning(words); means != meansNothing {
			return p.problem(means, words)
		}
	}
	writing := v.Stop && t.Last
	if means := p.meaning(t.Stray); !writing && means != meansNothing && (means != "" || t.OffersRetry) {
		return p.problem(means, t.Stray)
	}
	working := writing || t.Busy || t.Thinking
	if outside == nil && !working && (!t.Finished || x.draft.text == "") {
		outside = x.newNotice(view{Notices: append(v.Words, t.Footer)}, x.staleNotices)
	}
	switch code := codeOf(outside); {
	case t.OffersContinue && !writing:
		return p.problem("", t.Stray)
	case t.Finished && p.FailedAnswer.matches(x.draft.text):
		return p.problem("", x.draft.text)
	case !t.Last:
		return nil
	case errors.Is(outside, orchestrator.ErrConversationFull), code == orchestrator.Interrupted && !writing:
		return outside
	case x.draft.text == "" && (!working || p.wall(v) != nil), t.CutOff && (t.Finished || t.Toolbar) && !working:
		return outside
	}
	// A limit announced beside a reply under way is about the next message.
	return nil
}

// hint returns what would explain an unfinished turn, were it to go no further.
func (x *exchange) hint(v view) error {
	var stray, stale error
	if x.draft.text == "" {
		// A notice that is shown again cannot be told from one that never left.
		stale = x.newNotice(v, nil)
	}
	if v.Turn != nil && v.Turn.Stray != "" && x.profile.meaning(v.Turn.Stray) != meansNothing {
		stray = x.profile.problem("", v.Turn.Stray)
	}
	if v.Turn.blind() {
		stray = x.unreadable(v.Turn)
	}
	return cmp.Or(x.profile.wall(v), x.newNotice(v, x.staleNotices), stray, x.unknownNotice(v), stale)
}

func (x *exchange) draftEvent(v view, o completion.Observation) orchestrator.Event {
	event := orchestrator.Event{Kind: orchestrator.EventDraft, Text: withoutTag(x.draft.text, x.anchor.Tag)}
	if t := v.Turn; t != nil && (o.Thinking || x.profile.meaning(t.Activity) == meansNothing) {
		words := []rune(cmp.Or(t.Activity, t.Stray, "Thinking"))
		event.Activity = string(words[:min(len(words), activityChars)])
	}
	return event
}
