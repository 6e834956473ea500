package findings

import (
	"cmp"
	"slices"
	"strings"
)

// record is a table's row or a JSON object: named values, in order.
type record []struct{ name, value string }

// rowSeparator joins a record's values in a finding's text.
const rowSeparator = "  \n"

var (
	titleColumns = []pattern{
		lazy(`(?i)^(title|name|headline|标题|名称)$`),
		lazy(`(?i)^(finding|issue|risk|problem|concern|option|gap|summary|问题|风险|风险点|发现|方案)s?$`),
		lazy(`(?i)title|finding|issue|problem|description|问题|描述`),
	}
	severityColumn = lazy(`(?i)` + severityNames + `|^sev$`)
	quoteColumn    = lazy(`(?i)` + quoteNames)
	numberOnly     = lazy(`^[^\pL\d]*[A-Z]?-?\d*[^\pL\d]*$`)
	tableRule      = lazy(`^[\s|:-]+$`)
	indexColumn    = lazy(`(?i)^(#|id|no\.?|number|序号|编号|)$`)
)

func (r record) with(name, value string) record {
	return append(r, struct{ name, value string }{name, strings.TrimSpace(value)})
}

func (r record) get(column pattern) string {
	for _, field := range r {
		if column().MatchString(field.name) {
			return field.value
		}
	}
	return ""
}

// titled reports a value that is named as a title. A summary may be the whole answer's.
func (r record) titled() bool {
	return r.get(titleColumns[0])+r.get(titleFields) != ""
}

func (r record) item(sectionSeverity Severity) (Item, bool) {
	var title string
	for _, column := range titleColumns {
		if value := r.get(column); title == "" && !numberOnly().MatchString(value) && severityNamed(value) == "" {
			title = value
		}
	}
	var lines []string
	for _, field := range r {
		isNumber := numberOnly().MatchString(field.value)
		if !hasWords(field.value) || (isNumber && indexColumn().MatchString(field.name)) {
			continue
		}
		if title == "" && !isNumber && !severityColumn().MatchString(field.name) {
			title = field.value
		}
		lines = append(lines, strings.TrimPrefix(field.name+": "+field.value, ": "))
	}
	item := itemFrom(title, strings.Join(lines, rowSeparator)+rowSeparator, sectionSeverity)
	item.Severity = cmp.Or(severityOfLabel(r.get(severityColumn)), item.Severity)
	if named := quotesOfField(r.get(quoteColumn)); len(named) > 0 {
		item.Quotes = slices.Concat(named, slices.DeleteFunc(item.Quotes, func(quote string) bool { return slices.Contains(named, quote) }))
	}
	return item, title != ""
}

func cellsOf(row string) []string {
	cells := strings.Split(strings.ReplaceAll(strings.Trim(strings.TrimSpace(row), "|"), `\|`, "\x00"), "|")
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(strings.NewReplacer("\x00", "|", "<br>", " ").Replace(cell))
	}
	return cells
}

// addTable makes an item of each row, and leaves those that repeat an earlier
// item, since a closing table often only lists what came before.
func (r *reading) addTable(rows []line, sectionSeverity Severity) {
	var header []string
	var left []line
	if len(rows) > 1 && tableRule().MatchString(rows[1].raw) {
		header, left, rows = cellsOf(emphasis.Replace(rows[0].raw)), slices.Clone(rows[:2]), rows[2:]
	}
	earlier, headerRows, widest := map[string]bool{}, len(left), 0
	for _, item := range r.items[:min(len(r.items), maxItems)] {
		earlier[item.Title] = earlier[item.Title] || !strings.Contains(item.Text, rowSeparator)
	}
	for _, row := range rows {
		var cells record
		for i, cell := range cellsOf(row.raw) {
			var name string
			if i < len(header) {
				name = header[i]
			}
			cells = cells.with(name, cell)
		}
		widest = max(widest, len(cells))
		if item, ok := cells.item(sectionSeverity); ok && !earlier[item.Title] {
			r.items = append(r.items, item)
		} else {
			left = append(left, row)
		}
	}
	if len(left) > headerRows || widest < len(header) {
		r.leave(joinLines(left))
	}
}
