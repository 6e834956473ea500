package operator

import (
	"context"
	"fmt"
	"strings"

	"github.com/parley-chat/parley/internal/brief"
	"github.com/parley-chat/parley/internal/pilot"
	"github.com/parley-chat/parley/internal/textfile"
)

// previewChars is how much of the new rows the member is shown, once.
const previewChars = 4000

func (t *task) extract(ctx context.Context, o order) (outcome, error) {
	if !o.inner && pages(o) {
		return t.extractAll(ctx, o)
	}
	found, err := t.findRows(ctx, o)
	if err != nil {
		return failure(ctx, err)
	}
	if len(found.Rows) == 0 {
		did := t.text(found.Text)
		if o.follows {
			did.line, did.failed, did.rowless, did.fresh = "No rows like the earlier ones could be read on this page.", true, true, false
		}
		return did, nil
	}
	added, err := t.table.Add(found.Columns, found.Rows)
	if err != nil {
		return failure(ctx, err)
	}
	// Rows from before a restart are not new to the file, yet meeting them again is progress.
	did := outcome{columns: found.Columns, fresh: len(added) > 0, further: t.seen.add(fmt.Sprint(found.Rows))}
	did.found, did.repeated = found, len(found.Rows)-len(added)
	if !did.fresh {
		did.words = fmt.Sprintf("Nothing new: the file already has these rows, and %d in all.", len(t.table.Rows))
		return did, nil
	}
	did.line = savedRows(len(added), len(t.table.Rows), did.repeated)
	if found.Truncated {
		did.line += " " + tooMuch
	}
	preview := []string{strings.Join(t.table.Columns, " | ")}
	for _, row := range added {
		preview = append(preview, strings.Join(strings.Fields(strings.Join(row, " | ")), " "))
	}
	did.words, did.shown = did.line, paragraphs(brief.Clip(strings.Join(preview, "\n"), previewChars), omittedRows(found))
	return did, t.saveTable()
}

const tooMuch = "The page has more than one extraction can take."

func (t *task) findRows(ctx context.Context, o order) (pilot.Extraction, error) {
	if o.follows && o.Text("ref") == "" {
		return t.hands.ExtractMore(ctx)
	}
	return t.hands.Extract(ctx, o.Text("ref"))
}

func savedRows(added, total, repeated int) string {
	words := fmt.Sprintf("Saved %d new rows. The file has %d.", added, total)
	if repeated > 0 {
		words += " " + fmt.Sprintf("Rows left out as the same as earlier ones: %d.", repeated)
	}
	return words
}

func omittedRows(found pilot.Extraction) string {
	return headed("Not saved, since they are totals, headings or notes:", found.Omitted...)
}

func (t *task) saveTable() error {
	t.saved.Rows = len(t.table.Rows)
	if err := t.folder.save(tableFile, t.table); err != nil || t.saved.Rows == 0 {
		return err
	}
	return unsaved(textfile.Replace(t.folder.rowsPath(t.saved.Format), t.table.Encode(t.saved.Format)))
}
