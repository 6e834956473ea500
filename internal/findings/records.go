package findings

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// record is a table's row or a JSON object: named values, in order.
type record []struct{ name, value string }

// rowSeparator joins a record's values in a finding's text.
const rowSeparator = "  \n"

var (
	titleColumns = []*regexp.Regexp{
		regexp.MustCompile(`(?i)^(title|name|headline|标题|名称)$`),
		regexp.MustCompile(`(?i)^(finding|issue|risk|problem|concern|option|gap|summary|问题|风险|风险点|发现|方案)s?$`),
		regexp.MustCompile(`(?i)title|finding|issue|problem|description|问题|描述`),
	}
	severityColumn = regexp.MustCompile(`(?i)` + severityNames + `|^sev$`)
	quoteColumn    = regexp.MustCompile(`(?i)` + quoteNames)
	numberOnly     = regexp.MustCompile(`^[^\pL\d]*[A-Z]?-?\d*[^\pL\d]*$`)
	tableRule      = regexp.MustCompile(`^[\s|:-]+$`)
	trailingComma  = regexp.MustCompile(`,(\s*[\]}])`)
	jsonStart      = regexp.MustCompile(`(?m)(?:^|[:：])[ \t]*([\[{])`)
)

func (r record) with(name, value string) record {
	return append(r, struct{ name, value string }{name, strings.TrimSpace(value)})
}

func (r record) get(column *regexp.Regexp) string {
	for _, field := range r {
		if column.MatchString(field.name) {
			return field.value
		}
	}
	return ""
}

func (r record) item(sectionSeverity Severity) (Item, bool) {
	var title string
	for _, column := range titleColumns {
		if value := r.get(column); title == "" && !numberOnly.MatchString(value) && severityNamed(value) == "" {
			title = value
		}
	}
	var lines []string
	for _, field := range r {
		if numberOnly.MatchString(field.value) {
			continue
		}
		if title == "" && !severityColumn.MatchString(field.name) {
			title = field.value
		}
		lines = append(lines, strings.TrimPrefix(field.name+": "+field.value, ": "))
	}
	item := itemFrom(title, strings.Join(lines, rowSeparator)+rowSeparator, sectionSeverity)
	item.Severity = cmp.Or(severityOfLabel(r.get(severityColumn)), item.Severity)
	item.Quote = cmp.Or(bareQuote(r.get(quoteColumn)), item.Quote)
	return item, title != ""
}

func itemsOf(records []record, sectionSeverity Severity) []Item {
	var items []Item
	for _, r := range records {
		if item, ok := r.item(sectionSeverity); ok {
			items = append(items, item)
		}
	}
	return items
}

func cellsOf(row string) []string {
	cells := strings.Split(strings.ReplaceAll(strings.Trim(strings.TrimSpace(row), "|"), `\|`, "\x00"), "|")
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(strings.NewReplacer("\x00", "|", "<br>", " ").Replace(cell))
	}
	return cells
}

func itemsInTable(rows []line, sectionSeverity Severity) []Item {
	var header []string
	if len(rows) > 1 && tableRule.MatchString(rows[1].raw) {
		header, rows = cellsOf(emphasis.Replace(rows[0].raw)), rows[2:]
	}
	var records []record
	for _, row := range rows {
		var r record
		for i, cell := range cellsOf(row.raw) {
			var name string
			if i < len(header) {
				name = header[i]
			}
			r = r.with(name, cell)
		}
		records = append(records, r)
	}
	return itemsOf(records, sectionSeverity)
}

func itemsInJSON(answer string) []Item { return itemsOf(recordsInJSON(answer), "") }

// recordsInJSON reads an answer that is mostly JSON: an array, an object that
// holds arrays, or one object after another, with or without a fence. A sample
// of JSON inside a finding is not that.
func recordsInJSON(answer string) []record {
	var records []record
	text, taken := trailingComma.ReplaceAllString(answer, "$1"), 0
	if !strings.Contains(text, "```") && (strings.Contains(text, `\_`) || strings.Contains(text, `\[`)) {
		// Unfenced JSON comes back from a page with markdown's escapes in it.
		text = strings.NewReplacer(`\_`, "_", `\[`, "[", `\]`, "]", `\*`, "*", "\\`", "`", `\<`, "<").Replace(text)
	}
	for tries := 0; tries < 200; tries++ {
		start := jsonStart.FindStringSubmatchIndex(text)
		if start == nil {
			break
		}
		text = text[start[2]:]
		var value any
		decoder := json.NewDecoder(strings.NewReader(text))
		if decoder.Decode(&value) != nil {
			text = "x" + text[1:] // Cut off or malformed, but the objects inside may be whole.
			continue
		}
		records, taken = append(records, recordsOf(value, "")...), taken+int(decoder.InputOffset())
		text = strings.TrimLeft(text[decoder.InputOffset():], ", ")
	}
	if taken*2 < len(answer) {
		return nil
	}
	return records
}

func recordsOf(value any, key string) []record {
	var records []record
	switch value := value.(type) {
	case string:
		return []record{record{}.with("", value)}
	case []any:
		for _, element := range value {
			records = append(records, recordsOf(element, key)...)
		}
	case map[string]any:
		var own record
		for _, name := range slices.Sorted(maps.Keys(value)) {
			list, isList := value[name].([]any)
			_, isObject := value[name].(map[string]any)
			if isObject || (isList && len(list) > 0 && (isObjectList(list) || groupLabel.MatchString(name))) {
				records = append(records, recordsOf(value[name], name)...)
			}
			own = own.with(name, textOf(value[name]))
		}
		if len(records) == 0 || own.get(severityColumn)+own.get(quoteColumn) != "" {
			if severityNamed(key) != "" && own.get(severityColumn) == "" {
				own = own.with("severity", key)
			}
			return []record{own}
		}
	}
	return records
}

func isObjectList(list []any) bool {
	_, ok := list[0].(map[string]any)
	return ok
}

func textOf(value any) string {
	switch value.(type) {
	case nil:
		return ""
	case []any, map[string]any:
		encoded, _ := json.Marshal(value) // It was just decoded.
		return string(encoded)
	}
	return fmt.Sprint(value)
}
