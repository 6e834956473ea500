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

// column tells the values of one kind by their name.
type column func(name string) bool

func named(names ...string) column {
	return func(name string) bool { return slices.Contains(names, strings.ToLower(name)) }
}

func containing(parts ...string) column {
	return func(name string) bool {
		name = strings.ToLower(name)
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
	}
}

var (
	titleColumns = []column{
		named("title", "name", "headline", "标题", "名称", "タイトル", "titel", "titre", "título"),
		named("finding", "findings", "issue", "issues", "risk", "risks", "problem", "problems", "concern", "concerns", "option", "options", "gap", "gaps", "summary",
			"问题", "风险", "风险点", "发现", "方案", "問題", "問題点", "リスク", "指摘", "befund", "risiko", "problème", "problema"),
		containing("title", "finding", "issue", "problem", "description", "问题", "描述"),
	}
	severityColumn = containing(severityNames...)
	quoteColumn    = containing(quoteNames...)
	indexColumn    = named("#", "id", "no", "no.", "nr.", "number", "序号", "编号", "")
	cellMarkup     = strings.NewReplacer("\x00", "|", "<br>", " ")
)

func (r record) with(name, value string) record {
	return append(r, struct{ name, value string }{name, strings.TrimSpace(value)})
}

func (r record) get(is column) string {
	for _, field := range r {
		if is(field.name) {
			return field.value
		}
	}
	return ""
}

// titled reports a value that is named as a title. A summary may be the whole answer's.
func (r record) titled() bool {
	return r.get(titleColumns[0])+r.get(named(titleNames...)) != ""
}

func (r record) item(sectionSeverity Severity) (entry, bool) {
	var title string
	for _, column := range titleColumns {
		if value := r.get(column); title == "" && !isNumber(value) && severityNamed(value) == "" {
			title = value
		}
	}
	titled := title != ""
	var lines []string
	for _, field := range r {
		numeric := isNumber(field.value)
		if !hasWords(field.value) || (numeric && indexColumn(field.name)) {
			continue
		}
		if title == "" && !numeric && !severityColumn(field.name) && severityNamed(field.value) == "" {
			title = field.value
		}
		lines = append(lines, strings.TrimPrefix(field.name+": "+field.value, ": "))
	}
	item := entryFrom(line{content: title, tableRow: true}, strings.Join(lines, rowSeparator)+rowSeparator, sectionSeverity)
	item.Severity = cmp.Or(severityOfLabel(r.get(severityColumn)), severityNamed(r.get(named("sev", "risk", "impact", "rating"))), item.Severity)
	item.formed = titled && item.Severity != sectionSeverity
	if cited := quotesOfField(r.get(quoteColumn)); len(cited) > 0 {
		item.Quotes = slices.Concat(cited, slices.DeleteFunc(item.Quotes, func(quote string) bool { return slices.Contains(cited, quote) }))
	}
	return item, title != ""
}

func cellsOf(row string) []string {
	cells := strings.Split(strings.ReplaceAll(strings.Trim(strings.TrimSpace(row), "|"), `\|`, "\x00"), "|")
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cellMarkup.Replace(cell))
	}
	return cells
}

// addTable makes an item of each row.
func (r *reading) addTable(rows []line, under section) {
	var header []string
	var left []line
	if len(rows) > 1 && isTableRule(rows[1].raw) {
		header, left, rows = cellsOf(emphasis.Replace(rows[0].raw)), slices.Clone(rows[:2]), rows[2:]
	}
	headerRows, widest := len(left), 0
	for n, row := range rows {
		var cells record
		for i, cell := range cellsOf(row.raw) {
			var name string
			if i < len(header) {
				name = header[i]
			}
			cells = cells.with(name, cell)
		}
		widest = max(widest, len(cells))
		if item, ok := cells.item(under.severity); ok {
			if item.row = row.raw; n == 0 {
				item.row = rawText(left) + row.raw
			}
			r.add(item, under.line)
		} else {
			left = append(left, row)
		}
	}
	if len(left) > headerRows || widest < len(header) {
		r.leave(joinLines(left))
	}
}
