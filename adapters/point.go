package adapters

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/parley-chat/parley/internal/i18n"
	"github.com/parley-chat/parley/orchestrator"
)

// pointPatience is how long the user has for each click.
const pointPatience = 3 * time.Minute

// Point brings a new chat to the front and has the user click its message
// box. It then sends a test message, has the user click the reply, and keeps
// both as the site's override. The caller must have the user's consent to send.
func (d *Driver) Point(ctx context.Context, site string) (Diagnosis, error) {
	s, err := d.site(site)
	if err != nil {
		return Diagnosis{}, err
	}
	return s.examine(ctx, func(x *exchange) (orchestrator.Result, error) { return x.pointedExchange(ctx) })
}

func (x *exchange) pointedExchange(ctx context.Context) (result orchestrator.Result, err error) {
	x.seat.url, x.hints = "", hints{Parts: map[string]string{}, Pointed: []string{"composer", "answer"}}
	if _, err := x.ensureTab(ctx, ""); err != nil {
		return result, err
	}
	if err := cmp.Or(x.navigate(ctx, x.profile.NewChat), x.tab().Front(ctx)); err != nil {
		return result, err
	}
	if err := x.askUser(ctx, "composer", "click the box where you type messages."); err != nil {
		return result, err
	}
	err = x.send(ctx, testPrompt, "Typed into the message box", nil)
	if _, refused := errors.AsType[*rejected](err); refused {
		err = x.notAccepted()
	}
	if err != nil {
		return result, err
	}
	if err := x.askUser(ctx, "answer", "when the reply has finished, click its text."); err != nil {
		return result, err
	}
	pointed := x.hints.Parts
	if result, err = x.follow(ctx, false); err != nil {
		return result, err
	}
	result.Notice = "Parley will use the box and the reply that you pointed at."
	return result, x.memory.change(func(l *learned) {
		for _, part := range []string{"composer", "answer"} {
			l.remove(part)
			l.Parts[part], l.Pointed, x.memory.sources[part] = pointed[part], append(l.Pointed, part), byOverride
		}
	})
}

// askUser waits for a click on a part, and makes it a hint for this exchange.
func (x *exchange) askUser(ctx context.Context, part, request string) error {
	defer func() { _ = x.tab().Call(context.WithoutCancel(ctx), nil, "askToPoint", "") }() // A tab that is gone shows nothing.
	words := "Parley: " + request
	var selectors []string
	_, err := x.await(ctx, pointPatience, func(v view, waited time.Duration) (bool, error) {
		// The request takes every click, so a user who has to sign in first could not.
		if wall := x.profile.wall(v); wall != nil && waited >= wallPatience {
			return false, wall
		}
		selectors = nil
		err := x.tab().Call(ctx, &selectors, "pointedAt", part, x.anchor)
		if selectors != nil {
			words = "Parley: that is not the " + partTitles[part] + ". Please " + request
		}
		return len(selectors) > 0, cmp.Or(err, x.tab().Call(ctx, nil, "askToPoint", i18n.Of(ctx).Message(words)))
	})
	if errors.Is(err, errWaitOver) {
		return orchestrator.Problemf(orchestrator.SiteChanged, "Nobody clicked %s's %s within %v, so nothing was learnt.", x.profile.Title, partTitles[part], pointPatience)
	}
	if err == nil {
		x.hints.Parts[part] = selectors[0]
	}
	return err
}
