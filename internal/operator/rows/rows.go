// Package rows gathers what a task extracts into one table, and writes it as CSV, markdown or JSON.
package rows

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// The most that one table holds.
const (
	MaxRows    = 100_000
	MaxColumns = 200
	maxBytes   = 50 << 20
)

// ErrFull says that nothing was added, because the table would pass its limits.
var ErrFull = fmt.Errorf("a task's table can hold at most %d rows, %d columns and %d MB", MaxRows, MaxColumns, maxBytes>>20)

// Table is rows under named columns. A row is shorter than Columns if columns came after it.
type Table struct {
	Columns []string   `json:"columns"`
	Rows    [][]string `json:"rows"`
}

// Add takes in one extraction, matching its columns by name, and returns the rows that were new.
// Rows that are alike within one extraction are all kept, since the page shows them all.
func (t *Table) Add(columns []string, extracted [][]string) (added [][]string, err error) {
	width := len(columns)
	for _, row := range extracted {
		width = max(width, len(row))
	}
	all, places := slices.Clone(t.Columns), make([]int, width)
	for i, name := range distinctNames(columns, width) {
		if places[i] = slices.Index(all, name); places[i] < 0 {
			places[i], all = len(all), append(all, name)
		}
	}

	held, size := map[string]int{}, 0
	for _, row := range t.Rows {
		key := identity(row)
		held[key]++
		size += len(key)
	}
	for _, cells := range extracted {
		row := make([]string, len(all))
		for i, cell := range cells {
			row[places[i]] = strings.TrimSpace(strings.ToValidUTF8(cell, "\ufffd"))
		}
		switch key := identity(row); {
		case key == "":
		case held[key] > 0:
			held[key]--
		default:
			added, size = append(added, row), size+len(key)
		}
	}
	if len(t.Rows)+len(added) > MaxRows || len(all) > MaxColumns || size > maxBytes {
		return nil, ErrFull
	}
	if len(added) > 0 {
		t.Columns, t.Rows = all, append(t.Rows, added...)
	}
	return added, nil
}

// identity ignores empty cells at the end, so that a later column makes no row new.
func identity(row []string) string { return strings.TrimRight(strings.Join(row, "\x00"), "\x00") }

func distinctNames(columns []string, width int) []string {
	names := make([]string, 0, width)
	for i := range width {
		base := "Column " + strconv.Itoa(i+1)
		if i < len(columns) && strings.TrimSpace(columns[i]) != "" {
			base = strings.Join(strings.Fields(columns[i]), " ")
		}
		name := base
		for n := 2; slices.Contains(names, name); n++ {
			name = base + " " + strconv.Itoa(n)
		}
		names = append(names, name)
	}
	return names
}

// padded returns a row with a cell for every column.
func (t Table) padded(row []string) []string {
	return append(slices.Clone(row), make([]string, max(0, len(t.Columns)-len(row)))...)
}
