package adapters

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/parley-chat/parley/orchestrator"
)

// testPrompt asks for enough text to be seen half written.
const testPrompt = "This is a test message from Parley, which is checking that it can read this page. Please reply with three short paragraphs about rivers."

// Diagnosis is how well Parley can work a site.
type Diagnosis struct {
	Site string `json:"site"`
	// Status is "ok", "degraded" (it works, but partly by generic reading),
	// "blocked" (a sign-in, a human check or a limit) or "broken".
	Status string `json:"status"`
	// SignedIn is nil where the page does not show.
	SignedIn *bool `json:"signed_in"`
	// Layout names the profile's layout that fits best, or is "unknown".
	Layout string `json:"layout"`
	// Parts says how each of composer, send, stop, prompt, answer and finished is found:
	// by "profile", by "override", by "generic" reading, "none", or "unchecked" with no reply to look at.
	Parts map[string]string `json:"parts"`
	// Learnt holds the override's selectors, by part.
	Learnt  map[string]string     `json:"learnt"`
	Problem *orchestrator.Problem `json:"error,omitempty"`
	// Reply is what was read as the answer to a test message, if one was sent.
	Reply string `json:"reply,omitempty"`
	// Notice is something else that the user should know.
	Notice string `json:"notice,omitempty"`
	// Report is for a bug tracker: the page's structure, with none of its text.
	Report string `json:"report,omitempty"`
}

// Diagnose opens a new chat on a site and looks it over. It sends a test
// message only if send is set; the caller must have the user's consent for that.
// A site that does not work is a Diagnosis, not an error.
func (d *Driver) Diagnose(ctx context.Context, site string, send bool) (Diagnosis, error) {
	s, err := d.site(site)
	if err != nil {
		return Diagnosis{}, err
	}
	return s.examine(ctx, func(x *exchange) (orchestrator.Result, error) {
		if err := x.openNewChat(ctx); err != nil {
			return orchestrator.Result{}, err
		}
		if send {
			return x.deliver(ctx, testPrompt)
		}
		return orchestrator.Result{}, x.tryComposer(ctx)
	})
}

// tryComposer types a line, which is what shows the send button, and takes it out again.
func (x *exchange) tryComposer(ctx context.Context) error {
	line := x.underLine("Parley is checking this box.", "Nothing is sent.")
	err := x.fill(ctx, line)
	if err == nil {
		_, err = x.takeAim(ctx, line, false)
	}
	if _, refused := errors.AsType[*rejected](err); refused {
		err = x.profile.changed("could not put two lines in its message box")
	}
	return cmp.Or(err, x.tab().Call(ctx, nil, "clearComposer"))
}

// examine runs a trial in a tab of its own, and describes the page as the trial left it.
func (s *site) examine(ctx context.Context, trial func(*exchange) (orchestrator.Result, error)) (Diagnosis, error) {
	d := Diagnosis{Site: s.profile.Name, Layout: "unknown", Parts: map[string]string{}}
	var found lessons
	var outline []skeletonLine
	var sent bool
	request := orchestrator.Request{Conversation: "examined " + s.profile.Name}
	result, err := s.run(ctx, request, func(orchestrator.Event) error { return nil }, func(x *exchange) (orchestrator.Result, error) {
		result, err := trial(x)
		if tab := x.tab(); tab != nil && ctx.Err() == nil {
			limited, cancel := context.WithTimeout(ctx, 10*time.Second)
			defer cancel()
			// A page that cannot be read leaves these empty, and err says why.
			_, _ = tab.Call(limited, &found, "lessons", x.anchor), tab.Call(limited, &outline, "skeleton")
			d.Layout = x.layoutShown(limited)
		}
		// Nobody will continue this conversation, or come back for its reply.
		sent, x.sent, x.seat.used = x.sent, false, false
		return result, err
	})
	if ctx.Err() != nil {
		return d, ctx.Err()
	}
	if errors.Is(err, orchestrator.ErrConversationFull) || errors.Is(err, orchestrator.ErrConversationLost) {
		err = orchestrator.Problemf(orchestrator.Interrupted, "%s would not start a conversation: %v.", s.profile.Title, err)
	}
	d.Problem, _ = errors.AsType[*orchestrator.Problem](err)
	d.Reply, d.Notice = result.Text, result.Notice
	s.grade(&d, found, sent)
	if d.Status != "blocked" {
		s.Release(request.Conversation) // A blocked site's tab stays, for the user to put right.
	}
	d.Report = bugReport(s.profile, d, outline)
	return d, nil
}

func (s *site) grade(d *Diagnosis, found lessons, sent bool) {
	l, lastReply := s.memory.current()
	now := found.sources(l)
	d.Learnt, d.Status = l.Parts, "ok"
	for _, part := range learnable {
		switch {
		case sent && d.Problem == nil:
			d.Parts[part] = cmp.Or(lastReply[part], notFound)
		case sent || part == "composer" || part == "send":
			d.Parts[part] = cmp.Or(now[part], notFound)
		default:
			d.Parts[part] = cmp.Or(lastReply[part], unchecked)
		}
		if source := d.Parts[part]; (source == byGeneric && part != "stop") || (source == notFound && part == "finished" && s.profile.marksEnd()) {
			d.Status = "degraded"
		}
	}
	if d.Parts["composer"] != notFound {
		d.SignedIn = new(true)
	}
	if d.Problem == nil {
		return
	}
	d.Status = "broken"
	if slices.Contains([]orchestrator.Code{orchestrator.SignedOut, orchestrator.HumanCheck, orchestrator.UsageLimit, orchestrator.SiteBusy}, d.Problem.Code) {
		d.Status = "blocked"
	}
	if d.Problem.Code == orchestrator.SignedOut {
		d.SignedIn = new(false)
	}
	for part, source := range d.Parts {
		if source == notFound && d.Problem.Code != orchestrator.SiteChanged {
			d.Parts[part] = unchecked
		}
	}
}

// layoutShown names the layout with the most selectors on the page, the newest if several tie.
func (x *exchange) layoutShown(ctx context.Context) string {
	name, best := "unknown", 0
	for _, layout := range x.profile.Layouts {
		var selectors []string
		for _, part := range append(learnable, "reply", "signed_out") {
			selectors = append(selectors, layout.Parts[part]...)
		}
		var matching int
		if len(selectors) > 0 && x.tab().Call(ctx, &matching, "countMatching", selectors) == nil && matching > best {
			name, best = layout.Name, matching
		}
	}
	return name
}
