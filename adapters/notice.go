package adapters

import (
	"fmt"

	"github.com/parley-chat/parley/orchestrator"
)

// noticeRule says what an address, a page title or some words of the site mean.
type noticeRule struct {
	// Means is an error code, meansNothing or meansFull.
	Means string  `toml:"means"`
	URL   pattern `toml:"url"`
	Title pattern `toml:"title"`
	Text  pattern `toml:"text"`
}

const (
	meansNothing = "nothing"
	meansFull    = "conversation_full"
)

// meaning returns what the site's words mean, or "" if no rule knows them.
func (p *profile) meaning(words string) string {
	for _, rule := range p.Notices {
		if rule.Text.matches(words) {
			return rule.Means
		}
	}
	return ""
}

// wall returns the sign-in page or human check that stands in the way, if any.
func (p *profile) wall(v view) error {
	for _, rule := range p.Notices {
		// A conversation's own title can be anything.
		if rule.URL.matches(v.URL) || (v.Composer == nil && v.Prompts == 0 && rule.Title.matches(v.Title)) {
			return p.problem(rule.Means, "")
		}
	}
	switch {
	case v.HumanCheck:
		return p.problem(string(orchestrator.HumanCheck), "")
	// A site that the user added may well take guests.
	case v.SignedOut, v.OffersSignIn && (p.builtIn || (v.Composer == nil && v.Turn == nil)):
		return p.problem(string(orchestrator.SignedOut), "")
	}
	return nil
}

// problem tells the user what happened, in the site's own words too, and what to do.
func (p *profile) problem(means, words string) error {
	if means == meansFull {
		return orchestrator.ErrConversationFull
	}
	code := orchestrator.Code(means)
	var what, advice string
	switch code {
	case orchestrator.SignedOut:
		what, advice = "is signed out", fmt.Sprintf("Sign in with the Sign in button or `parley login %s`, then retry.", p.Name)
		if p.onTrial {
			advice = fmt.Sprintf("Sign in with `parley login %s`, then retry.", p.NewChat)
		}
	case orchestrator.HumanCheck:
		what, advice = "is asking for a person", "Open its tab, answer the check yourself, then retry."
	case orchestrator.UsageLimit:
		what, advice = "has reached a limit on this account", "Retry once the limit has reset."
	case orchestrator.SiteBusy:
		what, advice = "is busy", "Retry in a few minutes."
	case orchestrator.TooLong:
		what, advice = "refused the message as too long", "Shorten it and send it again."
	default:
		code, what, advice = orchestrator.Interrupted, "did not finish its reply", "Retry, or finish it in its tab and read the page again."
	}
	if words != "" {
		return orchestrator.Problemf(code, "%s %s. It says: “%s” %s", p.Title, what, words, advice)
	}
	return orchestrator.Problemf(code, "%s %s. %s", p.Title, what, advice)
}

// changed reports a page that Parley could not work out.
func (p *profile) changed(what string) error {
	if p.onTrial {
		return orchestrator.Problemf(orchestrator.SiteChanged, "Parley %s. Add it again and point at its parts yourself (--point).", what)
	}
	return orchestrator.Problemf(orchestrator.SiteChanged,
		"%s's page is not as Parley knows it, and Parley %s. Use Point and fix (`parley site point %s`), or paste by hand.", p.Title, what, p.Name)
}
