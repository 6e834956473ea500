package findings

import "strings"

const tabWidth = 4

// margin takes the indent off a list that is nested in nothing.
type margin struct {
	width int
	// nested says that what is indented from here on belongs to an entry or a field.
	nested bool
}

func (m *margin) classify(raw string) line {
	if strings.TrimSpace(raw) == "" {
		return line{raw: raw}
	}
	indent := indentOf(raw)
	if indent < m.width {
		*m = margin{}
	}
	if indent > 1 && m.width == 0 && !m.nested && classify(strings.TrimSpace(raw)).rank > 0 {
		m.width = indent
	}
	l := classify(outdent(raw, m.width))
	if l.rank >= boldRank || (l.caption && l.isLabel()) {
		m.nested = false
	} else if l.rank > 0 || l.field != "" {
		m.nested = true
	}
	return l
}

func indentOf(raw string) int {
	indent := raw[:len(raw)-len(strings.TrimLeft(raw, " \t"))]
	return len(indent) + (tabWidth-1)*strings.Count(indent, "\t")
}

func outdent(raw string, width int) string {
	if width == 0 {
		return raw
	}
	return strings.Repeat(" ", max(0, indentOf(raw)-width)) + strings.TrimLeft(raw, " \t")
}

// dedent takes off the indent that all lines share.
func dedent(text string) string {
	lines, shared := strings.Split(text, "\n"), len(text)*tabWidth
	for _, raw := range lines {
		if strings.TrimSpace(raw) != "" {
			shared = min(shared, indentOf(raw))
		}
	}
	for i, raw := range lines {
		lines[i] = outdent(raw, shared)
	}
	return strings.Trim(strings.Join(lines, "\n"), "\n")
}
