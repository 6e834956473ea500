package reader

import (
	"slices"
	"strconv"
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
	for _, cell := range cells {
		if weight(textOf(cell)) > longestCell || find(cell, func(n *html.Node) bool {
			return n.Data == "table" || n.Data == "pre" || headingLevel(n) > 0
		}) != nil {
			return false
		}
	}
	rows := len(outermost(table, named("tr")))
	return rows > 1 && len(cells) > rows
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

// looseRow writes a row that a selector took from its table.
func (w *writer) looseRow(n *html.Node) {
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
			inner.children(cell)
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

func spanOf(cell *html.Node, name string) int {
	value := attr(cell, name)
	if value == "" {
		return 1
	}
	count, _ := strconv.Atoi(value)
	return min(max(count, 1), maxSpan)
}
