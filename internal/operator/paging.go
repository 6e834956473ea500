package operator

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/parley-chat/parley/internal/agent"
	"github.com/parley-chat/parley/internal/pilot"
)

const (
	// barrenPages in a row end paging. One may be only a slow page.
	barrenPages = 2
	cutShort    = "Paging was cut short, so there may be more."
)

// pageNumber matches a control that leads to one page, and so cannot turn them all.
var pageNumber = regexp.MustCompile(`(?i)^\W*((go ?to )?page|第)?\s*\d+\s*页?\W*$`)

// pages reports whether an extract is to go on through further pages.
func pages(o order) bool { return o.Text("next") != "" || o.Bool("scroll") || o.target != nil }

// paging is one extract that goes through a list's pages.
type paging struct {
	*task
	take, turn order
	limit      int
	// pager is the next-page control as it was on the first page.
	pager *pilot.Target
	// repeated counts the rows of a new page that the file had already.
	repeated int
}

// ending is why paging stopped, and what the page had to say of it.
type ending struct {
	words, shown   string
	short, refused bool
}

func short(why string, last outcome) ending {
	return ending{words: why, shown: last.shown, short: true, refused: last.refused}
}

func failedToLoad(fault string) string {
	return fmt.Sprintf("The site failed to load more (%s).", fault)
}

// extractAll turns the pages itself, which spends no turn of the member's. Each action is still a step.
func (t *task) extractAll(ctx context.Context, o order) (outcome, error) {
	inner := func(name, ref, reason string) order {
		return order{Call: agent.Call{Name: name, Args: map[string]any{"ref": ref, "reason": reason}}, decision: o.decision, inner: true}
	}
	p := paging{task: t, take: inner("extract", o.Text("ref"), o.Text("reason")), turn: inner("click", o.Text("next"), "Next page")}
	if p.turn.target, p.pager = o.target, o.target; o.Bool("scroll") {
		p.turn = inner("scroll", o.Text("ref"), "More of the list")
	}
	p.limit, _ = strconv.Atoi(o.Text("limit"))
	before := len(t.table.Rows)
	_, first, err := t.step(ctx, p.take)
	if err != nil || first.failed {
		return first, err
	} else if first.columns == nil {
		first.words = paragraphs("No rows could be read here, so no page was turned.", first.words)
		return first, nil
	}
	p.take.follows, p.turn.follows = true, true
	end, err := p.follow(ctx, first)
	if err != nil {
		return outcome{}, err
	}
	all := outcome{columns: first.columns, shown: cmp.Or(end.shown, omittedRows(first.found)), failed: end.short, refused: end.refused}
	all.words = savedRows(len(t.table.Rows)-before, len(t.table.Rows), p.repeated) + " " + end.words
	if t.saved.CutShort = end.short; end.short {
		all.words += " " + cutShort
	}
	if o.target = p.pager; !end.short || p.pager != nil || o.Bool("scroll") {
		t.saved.Recipe = append(t.saved.Recipe, recipeStep(o, all))
	}
	return all, nil
}

// follow goes on from a page that has been extracted. Only the list's own end or the limit counts as complete.
func (p *paging) follow(ctx context.Context, took outcome) (ending, error) {
	scrolling, fault := p.turn.Name == string(pilot.Scroll), ""
	for barren, turns := 0, 0; ; turns++ {
		told, err := p.heed(ctx)
		switch {
		case err != nil:
			return ending{}, err
		case p.limit > 0 && len(p.table.Rows) >= p.limit:
			return ending{words: "That reaches the limit."}, nil
		case took.found.Truncated:
			return short(tooMuch, outcome{}), nil
		case told || p.saved.Course.Halt(p.spec.Budget) != "":
			return short("It was interrupted.", outcome{}), nil
		case fault != "" && (!scrolling || barren >= barrenPages):
			return short(failedToLoad(fault), outcome{}), nil
		case !scrolling && turns > 0 && pageNumber.MatchString(p.pager.Name):
			return short("That control leads to one page only, not to each next one.", outcome{}), nil
		case barren >= barrenPages:
			return ending{words: "Nothing new appears, so that is the end."}, nil
		}

		_, turned, err := p.step(ctx, p.turn)
		if turned.lastPage {
			return ending{words: "There is no next page, so that is the end."}, err
		} else if err != nil || turned.failed {
			return short("The next page could not be reached.", turned), err
		}
		if !scrolling {
			// Refs do not outlive a page.
			p.pager, p.turn.target, p.turn.Args["ref"], p.take.Args["ref"] = cmp.Or(p.pager, turned.target), turned.target, "", ""
		}
		earlier := took.found.Rows
		if took, err = p.takeMore(ctx, turned); err != nil {
			return ending{}, err
		}
		if barren++; took.fresh || took.further || turned.further {
			barren = 0
		}
		if !took.fresh && !took.further {
			fault = cmp.Or(turned.fault, fault)
		}
		switch rows := took.found.Rows; {
		case took.failed && fault != "":
			return short(failedToLoad(fault), took), nil
		case took.failed:
			return short("The rows of the page now open were not saved.", took), nil
		case !scrolling && !slices.EqualFunc(earlier, rows[:min(len(earlier), len(rows))], slices.Equal):
			// A list that grows in place shows its earlier rows again, and those are no repeats.
			p.repeated += took.repeated
		}
	}
}

// takeMore extracts the page just turned to, and gives one that shows no rows yet a second chance.
func (p *paging) takeMore(ctx context.Context, turned outcome) (outcome, error) {
	_, took, err := p.step(ctx, p.take)
	if err != nil || !took.rowless || turned.fault != "" {
		return took, err
	}
	if _, _, err := p.step(ctx, order{Call: agent.Call{Name: string(pilot.Wait)}, decision: p.take.decision, inner: true}); err != nil {
		return took, err
	}
	_, took, err = p.step(ctx, p.take)
	return took, err
}
