package adapters

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"time"
)

// menuStillness is how long a menu must stand still before it is pressed, since it may slide into place.
const menuStillness = 50 * time.Millisecond

// menu is what page/picker.js reports.
type menu struct {
	Current modelLabel
	// Standing says that the entries show without a menu being opened.
	Picker, Standing, Open bool
	Entries                []entry
	Switch                 *struct {
		Name       string
		On, Locked bool
	}
	Slider *struct {
		Now, Least float64
		Name       string
	}
	// Dialog is what the page has said since the picker was first pressed.
	Dialog string
}

type entry struct {
	Name            string
	Checked, Locked bool
	// Opens says that it leads to more entries, and Levels that those would be levels of thinking.
	Opens, Levels bool
	Place         string
	// under names the entry that leads to this one.
	under string
}

func (m menu) has(name string) bool {
	return slices.ContainsFunc(m.Entries, func(e entry) bool { return e.Name == name })
}

// choices returns the entries that can be chosen, less those of the menu that led here.
func (m menu) choices(parent menu, under string) (found []entry) {
	for _, e := range m.Entries {
		if e.under = under; !e.Opens && e.Name != "" && !parent.has(e.Name) {
			found = append(found, e)
		}
	}
	return found
}

// watchMenu returns the menu once it is as wanted and still, or as it is at the limit.
func (x *exchange) watchMenu(ctx context.Context, limit time.Duration, wanted func(menu) bool) (menu, error) {
	var before menu
	for began := time.Now(); ; {
		var m menu
		late := time.Since(began) >= limit
		if err := x.tab().Call(ctx, &m, "pickerState"); err != nil || late || (wanted(m) && (!m.Open || reflect.DeepEqual(m, before))) {
			return m, err
		}
		before = m
		if err := sleep(ctx, menuStillness); err != nil {
			return m, err
		}
	}
}

func (x *exchange) menuNow(ctx context.Context) (menu, error) { return x.watchMenu(ctx, 0, nil) }

// openMenu opens the picker afresh, and then the entry called under, if one is named.
func (x *exchange) openMenu(ctx context.Context, under string) (menu, error) {
	m, err := x.closeMenu(ctx)
	if err != nil || m.Standing || !m.Picker {
		return m, err
	}
	// A page that has just loaded may not be listening yet.
	for try := 0; try < 2 && err == nil && !m.Open && m.Dialog == ""; try++ {
		if _, err = x.clickAt(ctx, "pickerPoint"); err == nil {
			m, err = x.watchMenu(ctx, menuPatience, func(m menu) bool { return m.Open || m.Dialog != "" })
		}
	}
	if err != nil || under == "" || !m.has(under) {
		return m, err
	}
	if _, err := x.clickAt(ctx, "entryPoint", under); err != nil {
		return m, err
	}
	return x.watchMenu(ctx, menuPatience, func(inner menu) bool { return len(inner.choices(m, under)) > 0 || inner.Dialog != "" })
}

// closeMenu leaves neither a menu nor the dialog that one has brought up.
func (x *exchange) closeMenu(ctx context.Context) (menu, error) {
	m, err := x.menuNow(ctx)
	for try := 0; try < 3 && err == nil && (m.Open || (m.Dialog != "" && try < 2)); try++ {
		if try == 2 {
			_, err = x.clickAt(ctx, "pickerPoint")
		} else {
			err = x.tab().PressEscape(ctx)
		}
		if before := m; err == nil {
			m, err = x.watchMenu(ctx, menuPatience/6, func(m menu) bool { return !reflect.DeepEqual(m, before) })
		}
	}
	if err == nil && !m.Open && m.Dialog != "" {
		// A toast that stays says nothing of what is pressed next.
		m.Dialog, err = "", x.tab().Call(ctx, nil, "noteMenuClosed")
	}
	return m, err
}

// press chooses an entry and reports whether the page then shows it as chosen. If not, the menu has what the page said.
func (x *exchange) press(ctx context.Context, chosen entry, among []entry) (menu, bool, error) {
	m, err := x.menuNow(ctx)
	if err == nil && !m.has(chosen.Name) {
		m, err = x.openMenu(ctx, chosen.under)
	}
	if err != nil {
		return m, false, err
	}
	labelled := func(m menu) string { return x.profile.labelled(x.profile.modelIn(m.Current), among) }
	checked := func(m menu) bool {
		return slices.ContainsFunc(m.Entries, func(e entry) bool { return e.Name == chosen.Name && e.Checked })
	}
	// A tick counts only where the picker's own label does not name another entry.
	shown := func(m menu) bool { return labelled(m) == chosen.Name || (labelled(m) == "" && checked(m)) }
	if shown(m) {
		return m, true, nil
	}
	if _, err := x.clickAt(ctx, "entryPoint", chosen.Name); err != nil {
		return m, false, err
	}
	m, err = x.watchMenu(ctx, menuPatience, func(m menu) bool { return shown(m) || m.Dialog != "" || (!m.Open && !m.Standing && labelled(m) == "") })
	if said := m.Dialog; err == nil && !shown(m) && labelled(m) == "" {
		if _, err = x.openMenu(ctx, chosen.under); err == nil {
			m, err = x.watchMenu(ctx, menuPatience/3, func(m menu) bool { return shown(m) || m.Dialog != "" })
		}
		m.Dialog = cmp.Or(said, m.Dialog)
	}
	return m, err == nil && shown(m), err
}

// step moves the slider by one, and reports whether it moved.
func (x *exchange) step(ctx context.Context, from menu, up bool) (menu, bool, error) {
	var focused bool
	if err := x.tab().Call(ctx, &focused, "focusSlider"); err != nil || !focused || from.Slider == nil {
		return from, false, err
	}
	moved := func(m menu) bool { return m.Slider != nil && m.Slider.Now != from.Slider.Now }
	pressError := x.tab().StepSlider(ctx, up)
	m, err := x.watchMenu(ctx, menuPatience/3, func(m menu) bool { return moved(m) || m.Dialog != "" })
	return m, moved(m), cmp.Or(pressError, err)
}

// mostSteps bounds a walk along a slider.
const mostSteps = 12

// slide moves the slider one way until there says so or it goes no further.
func (x *exchange) slide(ctx context.Context, m menu, up bool, there func(menu) bool) (_ menu, arrived bool, err error) {
	for steps, moved := 0, true; m.Slider != nil && moved && err == nil && steps <= mostSteps; steps++ {
		if there(m) {
			return m, true, nil
		}
		m, moved, err = x.step(ctx, m, up)
	}
	return m, false, err
}
