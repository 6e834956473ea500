package adapters

import (
	"cmp"
	"context"
	"slices"
)

// pickThinking turns thinking on or off by whatever the page has: a switch, a slider, a menu of levels, or modes among its models.
func (x *exchange) pickThinking(ctx context.Context, on bool) error {
	m, err := x.closeMenu(ctx)
	if err == nil && m.Switch == nil {
		m, err = x.openMenu(ctx, "")
	}
	if err != nil {
		return err
	}
	var done bool
	var offered []entry
	switch levels := slices.IndexFunc(m.Entries, func(e entry) bool { return e.Opens && e.Levels }); {
	case m.Switch != nil:
		m, done, err = x.flip(ctx, m, on)
	case m.Slider != nil && m.Slider.Name != "" && m.Slider.Name == x.choice.picked && (m.Slider.Now > m.Slider.Least) != on:
		return x.conflict(on, nil)
	case m.Slider != nil:
		namesPicked := func(m menu) bool { return x.profile.fitOf(x.choice.picked, x.profile.modelIn(m.Current)) != noFit }
		named := x.choice.picked != "" && namesPicked(m)
		m, done, err = x.slide(ctx, m, on, func(m menu) bool { return (m.Slider.Now > m.Slider.Least) == on })
		if done && named && !namesPicked(m) {
			return x.conflict(on, nil)
		}
	case levels >= 0:
		top, under := m, m.Entries[levels].Name
		if m, err = x.openMenu(ctx, under); err == nil {
			offered = m.choices(top, under)
			m, done, err = x.pickAmong(ctx, m, offered, on)
		}
	default:
		offered = m.choices(menu{}, "")
		if !slices.ContainsFunc(offered, func(e entry) bool { return x.profile.thinks(e.Name, true) || x.profile.thinks(e.Name, false) }) {
			return x.cannotChoose(thinkingName(on), "its page has no setting for thinking", offered)
		}
		// Here a mode is a model, so choosing one would undo the other.
		if picked := x.profile.labelled(x.choice.picked, offered); picked != "" && !x.profile.thinks(picked, on) {
			return x.conflict(on, offered)
		}
		m, done, err = x.pickAmong(ctx, m, offered, on)
	}
	if err == nil && !done {
		return x.cannotChoose(thinkingName(on), cmp.Or(saying(m.Dialog), "its page did not take the change"), offered)
	}
	return err
}

func (x *exchange) conflict(on bool, offered []entry) error {
	return x.cannotChoose(thinkingName(on), "thinking goes with the model there, and "+x.choice.picked+" was asked for", offered)
}

func thinkingName(on bool) string {
	if on {
		return "thinking on"
	}
	return "thinking off"
}

// thinks reports whether an entry's name says that thinking is on, or that it is off.
func (p *profile) thinks(name string, on bool) bool {
	if p.ThinkingOff.matches(name) {
		return !on
	}
	return on && p.ThinkingOn.matches(name)
}

func (x *exchange) flip(ctx context.Context, m menu, on bool) (menu, bool, error) {
	set := func(m menu) bool { return m.Switch != nil && m.Switch.On == on }
	if set(m) || m.Switch.Locked {
		return m, set(m), nil
	}
	if _, err := x.clickAt(ctx, "switchPoint"); err != nil {
		return m, false, err
	}
	m, err := x.watchMenu(ctx, menuPatience, func(m menu) bool { return set(m) || m.Switch == nil || m.Dialog != "" })
	if err == nil && m.Switch == nil && m.Dialog == "" {
		m, err = x.openMenu(ctx, "") // The switch was in the menu, which pressing it has closed.
	}
	return m, set(m), err
}

// pickAmong keeps the current entry if it will do, and otherwise takes the first that does.
func (x *exchange) pickAmong(ctx context.Context, m menu, offered []entry, on bool) (menu, bool, error) {
	current := x.profile.labelled(x.profile.modelIn(m.Current), offered)
	fitting := slices.DeleteFunc(slices.Clone(offered), func(e entry) bool { return e.Locked || !x.profile.thinks(e.Name, on) })
	if len(fitting) == 0 {
		return m, false, nil
	}
	kept := slices.IndexFunc(fitting, func(e entry) bool { return e.Name == current || (current == "" && e.Checked) })
	return x.press(ctx, fitting[max(kept, 0)], offered)
}
