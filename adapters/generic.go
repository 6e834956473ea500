package adapters

import (
	"fmt"
	"unicode/utf8"

	"github.com/parley-chat/parley/completion"
)

const (
	// Words shorter than a sentence are a name or a figure, and a notice is no longer than noticeChars.
	sentenceChars = 24
	noticeChars   = 300
)

// withholdDoubtful keeps a passage out of the draft until something shows
// that it is an answer, and not a label or one of the site's own notices.
func (x *exchange) withholdDoubtful(t *turnView) {
	if t == nil || t.Generic == nil || t.Generic.Grew || x.draft.text == "" {
		return
	}
	means := x.profile.meaning(x.draft.text)
	isNotice := means != "" && utf8.RuneCountInString(x.draft.text) <= noticeChars
	// A notice can stand just above the prompt's own toolbar, but is not drawn as markdown.
	attested := t.Generic.Hinted || ((t.Toolbar || t.Finished) && (t.Generic.Prose || !x.profile.builtIn))
	if isNotice || (!attested && (x.profile.marksEnd() || x.hints.Parts["answer"] != "")) {
		t.Stray, t.Toolbar, t.LearntSign, x.draft.text = x.draft.text, false, false, ""
	}
}

// withoutProfileSign judges a turn that lacks the profile's finished sign by
// the toolbar that generic reading has seen, or has learnt.
func (x *exchange) withoutProfileSign(v view, o completion.Observation) completion.Observation {
	t := v.Turn
	// A typing mark that leaves with the first word will not be back for a pause.
	x.sawWriting = x.sawWriting || (o.Stop && (!t.Sticky || (t.Generic != nil && t.Generic.Grew)))
	if o.Finished {
		return o
	}
	o.SignKnown = !t.Toolbar && !t.SignDisproved && (o.SignKnown || x.hints.expectsSign || (t.blind() && x.signSeen.Load()))
	o.Stray = o.Stray && (!t.Toolbar || x.unknownNotice(v) != nil || t.blind() && x.unreadable(t) != nil)
	// A sign that was never seen missing from a half-written reply counts only on a page at rest.
	if t.LearntSign && !o.Stop && (x.hints.signProved || !o.Delivering) {
		o.Finished, o.SignKnown = true, true
		return o
	}
	// One thing that never ends, beside a toolbar that came with the last words, has stuck.
	if t.ToolbarProved && o.Stop != o.Delivering && !t.ActivityTrails {
		o.Stop, o.Delivering, o.Doubtful = false, false, true
	}
	switch {
	case t.Toolbar || x.sawWriting:
	case !t.blind():
		o.Doubtful = x.profile.marksEnd() && !o.SignKnown
	default:
		// Text that comes over a socket has no request whose end would at least be a hint.
		unwatched := t.Generic.Grew && o.Received < int64(o.Length)
		o.Doubtful = x.profile.marksEnd() || unwatched || (!t.Generic.Grew && !t.Generic.Hinted)
	}
	return o
}

// unreadable says why a generically read turn cannot be trusted as it stands, if it cannot.
func (x *exchange) unreadable(t *turnView) error {
	switch words := []rune(t.Stray); {
	case t.Generic.Unsure:
		return x.profile.changed("cannot tell which text is the reply to the prompt, which was sent")
	case len(words) >= sentenceChars && x.profile.meaning(t.Stray) != meansNothing:
		return x.profile.changed(fmt.Sprintf("cannot tell whether “%s” belongs to the reply", string(words[:min(len(words), noticeChars)])))
	}
	return nil
}

// unfamiliar explains a send that went nowhere from a box that the profile does not know.
func (x *exchange) unfamiliar(v view, outcome string) error {
	if v.Composer == nil || v.Composer.Known {
		return nil
	}
	x.memory.drop(learnable...)
	return x.profile.changed("did not see the prompt appear. " + outcome)
}

// marksEnd reports whether the site is known to mark its finished replies somehow.
func (p *profile) marksEnd() bool { return len(p.parts["finished"]) > 0 }
