package i18n

import (
	"regexp"
	"strconv"
)

// piece is a run of a format's own text, or else one of its placeholders.
type piece struct {
	text     string
	verb     byte
	argument int
}

var placeholder = regexp.MustCompile(`%[-+#0-9.]*(?:\[(\d+)\])?([a-zA-Z%])`)

// split reads a format as package fmt does. Arguments count from 0.
func split(format string) (pieces []piece) {
	from, next := 0, 0
	for _, at := range placeholder.FindAllStringSubmatchIndex(format, -1) {
		if at[0] > from {
			pieces = append(pieces, piece{text: format[from:at[0]]})
		}
		from = at[1]
		if format[at[4]] == '%' {
			pieces = append(pieces, piece{text: "%"})
			continue
		}
		if at[2] >= 0 {
			position, _ := strconv.Atoi(format[at[2]:at[3]])
			next = position - 1
		}
		pieces = append(pieces, piece{verb: format[at[4]], argument: next})
		next++
	}
	if from < len(format) {
		pieces = append(pieces, piece{text: format[from:]})
	}
	return pieces
}
