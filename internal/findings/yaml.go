package findings

import "strings"

var yamlKey = lazy(`^(\s*(- +)?)([a-z_]+):(?:\s+|$)`)

// scanYAML reads lists of mappings as records. It is no parser: models break YAML as they do JSON.
func scanYAML(answer string) dataAnswer {
	var a dataAnswer
	if !strings.Contains(answer, "- ") {
		return a
	}
	// column is where the open record's keys begin, and key what it is listed under.
	column, key, taken, meant := 0, "", 0, false
	for raw := range strings.Lines(answer) {
		var m []string
		if start := strings.TrimLeft(raw, " -"); start != "" && start[0] >= 'a' && start[0] <= 'z' {
			m = yamlKey().FindStringSubmatch(raw)
		}
		if m != nil && m[2] != "" && (column == 0 || len(m[1]) <= column) {
			column, a.pieces = len(m[1]), append(a.pieces, dataPiece{key: key})
		} else if column == 0 || (indentOf(raw) < column && strings.TrimSpace(raw) != "") {
			if column = 0; m != nil {
				key = m[3]
			}
			a.addText(raw)
			continue
		}
		r := &a.pieces[len(a.pieces)-1].record
		if taken += len(raw); m != nil && len(m[1]) == column {
			*r = r.with(m[3], yamlScalar(raw[len(m[0]):]))
			meant = meant || (m[2] == "" && (isSeverityField(m[3]) || stanceColumn(m[3])))
		} else {
			last := &(*r)[len(*r)-1]
			last.value = strings.TrimSpace(last.value + " " + strings.TrimSpace(raw))
		}
	}
	a.dominant = meant && taken*2 >= len(answer)
	return a
}

func yamlScalar(value string) string {
	value = strings.TrimSpace(value)
	if n := len(value); n > 1 && value[0] == value[n-1] && strings.ContainsAny(value[:1], `"'`) {
		return strings.ReplaceAll(value[1:n-1], `\"`, `"`)
	}
	if strings.Trim(value, ">|+-") == "" {
		return ""
	}
	return value
}
