package operator

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/parley-chat/parley/internal/agent"
	"github.com/parley-chat/parley/internal/brief"
	"github.com/parley-chat/parley/internal/pilot"
	"github.com/parley-chat/parley/internal/textfile"
)

const (
	// previewChars is how much of the new rows the member is shown, once.
	previewChars = 4000
	// barrenPages in a row end paging. One may be only a slow page.
	barrenPages = 2
)

// pages reports whether an extract is to go on through further pages.
func pages(o order) bool { return o.Text("next") != "" || o.Bool("scroll") || o.target != nil }

func (t *task) extract(ctx context.Context, o order) (outcome, error) {
	if !o.inner && pages(o) {
		return t.extractAll(ctx, o)
	}
	found, err := t.hands.Extract(ctx, o.Text("ref"))
	if err != nil {
		return failure(ctx, err)
	}
	if len(found.Rows) == 0 {
		return t.text(found.Text), nil
	}
	added, err := t.table.Add(found.Columns, found.Rows)
	if err != nil {
		return failure(ctx, err)
	}
	// Rows from before a restart are not new to the file, yet meeting them again is progress.
	did := outcome{columns: found.Columns, fresh: len(added) > 0, further: t.seen.add(fmt.Sprint(found.Rows))}
	if !did.fresh {
		did.words = fmt.Sprintf("Nothing new: the file already has these rows, and %d in all.", len(t.table.Rows))
		return did, nil
	}
	did.line = fmt.Sprintf("Saved %d new rows. The file has %d.", len(added), len(t.table.Rows))
	if found.Truncated {
		did.line += " The page has more than one extraction can take."
	}
	preview := []string{strings.Join(t.table.Columns, " | ")}
	for _, row := range added {
		preview = append(preview, strings.Join(strings.Fields(strings.Join(row, " | ")), " "))
	}
	did.words, did.shown = did.line, brief.Clip(strings.Join(preview, "\n"), previewChars)
	return did, t.saveTable()
}

func (t *task) saveTable() error {
	t.saved.Rows = len(t.table.Rows)
	if err := t.folder.save(tableFile, t.table); err != nil || t.saved.Rows == 0 {
		return err
	}
	return unsaved(textfile.Replace(t.folder.rowsPath(t.saved.Format), t.table.Encode(t.saved.Format)))
}

// extractAll turns the pages itself, which spends no turn of the member's. Each action is still a step.
func (t *task) extractAll(ctx context.Context, o order) (all outcome, err error) {
	inner := func(name string, args map[string]any, reason string) order {
		args["reason"] = reason
		return order{Call: agent.Call{Name: name, Args: args}, decision: o.decision, inner: true}
	}
	take := inner("extract", map[string]any{"ref": o.Text("ref")}, o.Text("reason"))
	turn := inner("click", map[string]any{"ref": o.Text("next")}, "Next page")
	if turn.target = o.target; o.Bool("scroll") {
		turn = inner("scroll", map[string]any{"ref": o.Text("ref")}, "More of the list")
	}
	limit, _ := strconv.Atoi(o.Text("limit"))
	before, ending := len(t.table.Rows), "Nothing new appears, so that is the end."
	for barren, moved := 0, false; ; {
		_, took, err := t.step(ctx, take)
		if err != nil || (all.columns == nil && took.columns == nil) {
			return took, err
		}
		if all.columns == nil {
			all.columns = took.columns
		}
		if barren++; (took.fresh && took.columns != nil) || took.further || moved {
			barren = 0
		}
		told, err := t.heed(ctx)
		if err != nil {
			return all, err
		}
		if limit > 0 && len(t.table.Rows) >= limit {
			ending = "That reaches the limit."
			break
		}
		if told || took.failed || t.saved.Course.Halt(t.spec.Budget) != "" {
			ending, all.shown, all.failed = "Paging was cut short, so there may be more.", took.shown, true
			break
		}
		if barren >= barrenPages {
			break
		}
		_, turned, err := t.step(ctx, turn)
		if err != nil {
			return all, err
		}
		if turned.failed {
			ending, all.shown, all.failed = "The next page could not be reached, which is usual on the last.", turned.shown, turn.target == nil && len(t.table.Rows) == before
			break
		}
		// Refs do not outlive a page.
		if moved = turned.further; turn.Name == string(pilot.Click) {
			turn.target, o.target, turn.Args["ref"], take.Args["ref"] = turned.target, turned.target, "", ""
		}
	}
	all.words = fmt.Sprintf("Saved %d new rows. The file has %d. %s", len(t.table.Rows)-before, len(t.table.Rows), ending)
	if !all.failed {
		t.saved.Recipe = append(t.saved.Recipe, recipeStep(o, all))
	}
	return all, nil
}
