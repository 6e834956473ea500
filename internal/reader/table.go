package reader

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

const (
	// maxSpan bounds what one cell can add to a table.
	maxSpan = 50
	// longestCell is the weight past which a table with no header is taken to lay out a page.
	longestCell = 600
)

func isCell(n *html.Node) bool { return n.Data == "td" || n.Data == "th" }

var cellRoles = map[string]string{"cell": "td", "gridcell": "td", "columnheader": "th", "rowheader": "th"}

// adoptGrids gives a table's tags to one that an app has built of other elements, if all its text is in cells.
func adoptGrids(body *html.Node) {
	walk(body, func(n *html.Node) bool {
		if role := attr(n, "role"); n.Data == "table" || (role != "table" && role != "grid" && role != "treegrid") {
			return true
		}
		tags, size := map[*html.Node]string{n: "table"}, 0
		for _, row := range outermost(n, func(row *html.Node) bool { return attr(row, "role") == "row" }) {
			tags[row] = "tr"
			for _, cell := range outermost(row, func(cell *html.Node) bool { return cellRoles[attr(cell, "role")] != "" }) {
				tags[cell], size = cellRoles[attr(cell, "role")], size+weight(textOf(cell))
			}
		}
		if size > 0 && size == weight(textOf(n)) {
			for part, tag := range tags {
				part.Data, part.DataAtom = tag, element(tag).DataAtom
			}
		}
		return false
	})
}

// holdsData tells a table of values from one that only arranges the page.
func holdsData(table *html.Node) bool {
	if role := attr(table, "role"); role == "presentation" || role == "none" {
		return false
	}
	if first := find(table, isCell); first != nil && first.Data == "th" {
		return true
	}
	cells := outermost(table, isCell)
	if slices.ContainsFunc(cells, named("th")) {
		return true
	}
	rows := len(outermost(table, named("tr")))
	return rows > 1 && len(cells) > rows && !slices.ContainsFunc(cells, laysOut)
}

// laysOut reports a cell that holds a part of the page rather than a value.
func laysOut(cell *html.Node) bool {
	return weight(textOf(cell)) > longestCell ||
		find(cell, func(n *html.Node) bool { return n.Data == "table" || n.Data == "pre" || headingLevel(n) > 0 }) != nil
}

func (w *writer) table(n *html.Node) {
	w.lineBreak(2)
	if w.oneLine || !holdsData(n) {
		for _, part := range outermost(n, func(part *html.Node) bool { return isCell(part) || part.Data == "caption" }) {
			w.lineBreak(1)
			w.children(part)
		}
		w.lineBreak(2)
		return
	}
	for child := range n.ChildNodes() {
		if child.Type == html.ElementNode && child.Data == "caption" {
			w.node(child)
		}
	}
	rows, width := w.grid(outermost(n, named("tr")))
	w.lineBreak(2)
	for i, row := range rows {
		w.row(append(row, make([]string, width-len(row))...))
		if i == 0 && !w.plain {
			w.row(slices.Repeat([]string{"---"}, width))
		}
	}
	w.lineBreak(2)
}

// looseRow writes a row that was taken from its table.
func (w *writer) looseRow(n *html.Node) {
	if slices.ContainsFunc(outermost(n, isCell), laysOut) {
		w.children(n)
		return
	}
	rows, _ := w.grid([]*html.Node{n})
	for _, row := range rows {
		w.row(row)
	}
}

func (w *writer) row(cells []string) {
	if w.plain {
		w.put(strings.Join(cells, "\t"))
	} else {
		w.put("| " + strings.Join(cells, " | ") + " |")
	}
	w.lineBreak(1)
}

// grid keeps every value under its own column. One that spans rows is repeated in each.
func (w *writer) grid(rows []*html.Node) (grid [][]string, width int) {
	type spanning struct {
		text string
		rows int
	}
	above := map[int]spanning{}
	size := 0
	for _, row := range rows {
		var cells []string
		carry := func() {
			for s := above[len(cells)]; s.rows > 0; s = above[len(cells)] {
				above[len(cells)] = spanning{s.text, s.rows - 1}
				cells = append(cells, s.text)
			}
		}
		for _, cell := range outermost(row, isCell) {
			carry()
			inner := writer{plain: w.plain, base: w.base, limit: w.limit, oneLine: true, inCell: true}
			if inner.children(cell); inner.out.Len() == 0 {
				inner.words(iconName(cell))
			}
			text := inner.out.String()
			for range spanOf(cell, "colspan") {
				if below := spanOf(cell, "rowspan") - 1; below > 0 {
					above[len(cells)] = spanning{text, below}
				}
				cells, size, text = append(cells, text), size+len(text), ""
			}
		}
		carry()
		if slices.ContainsFunc(cells, func(text string) bool { return text != "" }) {
			grid, width = append(grid, cells), max(width, len(cells))
		}
		if w.pastLimit(size) {
			break
		}
	}
	return grid, width
}

// iconName is what a cell with no words calls the tick or cross in it.
func iconName(cell *html.Node) string {
	name := func(n *html.Node) string { return cmp.Or(attr(n, "aria-label"), attr(n, "alt"), attr(n, "title")) }
	if icon := find(cell, func(n *html.Node) bool { return name(n) != "" }); icon != nil {
		return name(icon)
	}
	return ""
}

func spanOf(cell *html.Node, name string) int { return min(max(numberIn(cell, name, 1), 1), maxSpan) }
