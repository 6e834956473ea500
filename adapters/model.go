package adapters

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/parley-chat/parley/orchestrator"
)

var _ orchestrator.Chooser = (*site)(nil)

// choice is what a request asks of the site's pickers.
type choice struct {
	model    string
	thinking *bool
	// picked is the page's name for the model, and label what the picker said once all was verified.
	picked, label string
}

// Models suggests the names that the profile has seen.
func (s *site) Models() []string { return slices.Clone(s.profile.Models) }

// choose picks the model and the thinking mode, and verifies both. Asked for neither, it does not touch the page.
func (x *exchange) choose(ctx context.Context) error {
	wanted := &x.choice
	if wanted.model == "" && wanted.thinking == nil {
		return nil
	}
	var obstructed bool
	err := x.tab().Call(ctx, &obstructed, "pickerObstructed")
	if err == nil && obstructed {
		err = cmp.Or(x.tab().PressEscape(ctx), sleep(ctx, recheckInterval))
	}
	if err = cmp.Or(err, x.tab().Call(ctx, nil, "noteMenuClosed")); err != nil {
		return err
	}
	// A picker can be drawn later than the message box.
	m, err := x.watchMenu(ctx, menuPatience, func(m menu) bool {
		return m.Picker || m.Standing || (m.Switch != nil && (wanted.model == "" || x.seat.used || x.namesSwitch(m)))
	})
	if err == nil && wanted.model != "" {
		err = x.pickModel(ctx, m)
	}
	if err == nil && wanted.thinking != nil {
		err = x.pickThinking(ctx, *wanted.thinking)
	}
	m, closeError := x.closeMenu(ctx)
	wanted.label = x.profile.modelIn(m.Current)
	return cmp.Or(err, closeError)
}

func (x *exchange) namesSwitch(m menu) bool {
	return m.Switch != nil && x.profile.fitOf(x.choice.model, m.Switch.Name) == exactFit
}

func (x *exchange) pickModel(ctx context.Context, m menu) error {
	p, wanted := x.profile, x.choice.model
	current := p.modelIn(m.Current)
	switch {
	case p.fitOf(wanted, current) == exactFit:
		x.choice.picked = current
		return nil
	case x.namesSwitch(m):
		return x.pickThinking(ctx, true)
	case !m.Picker && !m.Standing:
		return x.withoutPicker(current)
	}
	top, offered, err := x.listModels(ctx)
	if err != nil {
		return err
	}
	best, _ := p.bestFits(wanted, offered)
	if len(best) == 0 && top.Slider != nil && p.levelIn(top) != "" {
		levels, found, err := x.pickLevel(ctx)
		if offered = append(offered, slices.Compact(levels)...); found || err != nil {
			return err
		}
	}
	switch {
	case len(offered) == 0:
		return x.cannotChoose(wanted, cmp.Or(saying(top.Dialog), "its model menu shows no entries"), nil)
	case len(best) == 0:
		return x.cannotChoose(wanted, "it has no model of that name", offered)
	case len(best) > 1:
		return x.cannotChoose(wanted, "that name fits "+listEntries(best), offered)
	case best[0].Locked:
		return x.cannotChoose(wanted, best[0].Name+" is locked on this account", offered)
	}
	m, taken, err := x.press(ctx, best[0], offered)
	if err == nil && !taken {
		return x.cannotChoose(wanted, cmp.Or(saying(m.Dialog), "its page did not switch to "+best[0].Name), offered)
	}
	x.choice.picked = best[0].Name
	return err
}

// listModels reads the picker's menu and, until the name is found exactly, the menus under it.
func (x *exchange) listModels(ctx context.Context) (top menu, offered []entry, err error) {
	top, err = x.openMenu(ctx, "")
	offered = top.choices(menu{}, "")
	for _, opener := range top.Entries {
		if _, how := x.profile.bestFits(x.choice.model, offered); err == nil && how != exactFit && opener.Opens && !opener.Levels && !opener.Locked {
			var inner menu
			inner, err = x.openMenu(ctx, opener.Name)
			offered = append(offered, inner.choices(top, opener.Name)...)
		}
	}
	return top, offered, err
}

// levelIn names the slider's level. A slider that does not say leaves it to the picker's label.
func (p *profile) levelIn(m menu) string { return cmp.Or(m.Slider.Name, p.modelIn(m.Current)) }

// pickLevel looks for the name along the effort slider, and puts the slider back if it is not there.
func (x *exchange) pickLevel(ctx context.Context) (levels []entry, found bool, err error) {
	m, err := x.openMenu(ctx, "")
	if err != nil || m.Slider == nil {
		return nil, false, err
	}
	start := m.Slider.Now
	named := func(m menu) bool { return x.profile.fitOf(x.choice.model, x.profile.levelIn(m)) >= familyFit }
	if m, _, err = x.slide(ctx, m, false, func(m menu) bool { return named(m) || m.Slider.Now <= m.Slider.Least }); err == nil {
		m, found, err = x.slide(ctx, m, true, func(m menu) bool {
			levels = append(levels, entry{Name: x.profile.levelIn(m)})
			return named(m)
		})
	}
	if found {
		x.choice.picked = x.profile.levelIn(m)
	} else if err == nil {
		if m, err = x.openMenu(ctx, ""); err == nil {
			_, _, err = x.slide(ctx, m, false, func(m menu) bool { return m.Slider.Now <= start })
		}
	}
	return levels, found, err
}

// withoutPicker is for a site that offers its models only in a new chat, or not at all.
func (x *exchange) withoutPicker(current string) error {
	p, wanted := x.profile, x.choice.model
	if current = cmp.Or(current, x.seat.model); x.seat.used && p.fitOf(wanted, current) != noFit {
		x.choice.picked = current
		return nil
	}
	known := slices.ContainsFunc(slices.Collect(maps.Keys(p.ModelAliases)), func(name string) bool { return p.fitOf(wanted, name) != noFit })
	if x.seat.used && known && len(p.parts["model_choice"]) > 0 {
		return lostConversation{fmt.Errorf("%s offers a choice of model only in a new chat", p.Title)}
	}
	return x.cannotChoose(wanted, "its page offers no choice of model", nil)
}

// noteModel records the model at the moment of sending, unless it has changed since it was verified.
func (x *exchange) noteModel(label modelLabel) error {
	now, wanted := x.profile.modelIn(label), x.choice
	if wanted.label != "" && now != "" && x.profile.fitOf(wanted.label, now) != exactFit {
		return x.cannotChoose(cmp.Or(wanted.model, wanted.label), "its page went over to "+now+" by itself", nil)
	}
	// Some pickers show only the level of effort.
	if x.model = now; wanted.picked != "" && x.profile.fitOf(wanted.picked, now) == noFit {
		x.model = wanted.picked
	}
	if x.seat.used && len(x.profile.parts["model_choice"]) > 0 {
		x.model = cmp.Or(x.model, x.seat.model)
	}
	x.seat.model = x.model
	return nil
}

func (x *exchange) cannotChoose(what, why string, offered []entry) error {
	message := fmt.Sprintf("%s could not be set to “%.120s”, so nothing was sent: %s.", x.profile.Title, what, why)
	if len(offered) > 0 {
		message += " Its page offers " + listEntries(offered) + "."
	}
	return orchestrator.Problemf(orchestrator.NotAccepted, "%s Change what this member asks for, then retry.", message)
}

func saying(words string) string {
	if words == "" {
		return ""
	}
	return "it says “" + words + "”"
}

func listEntries(entries []entry) string {
	names := make([]string, len(entries))
	for i, e := range entries {
		if names[i] = e.Name; e.Locked {
			names[i] += " (locked)"
		}
	}
	return strings.Join(names, ", ")
}
