package textfile

import (
	"bytes"
	"errors"
	"unicode/utf8"
)

var errStrayNUL = errors.New("it is not text, since it holds a NUL byte; remove that, or if the file is UTF-16, save it as UTF-8")

// decodeWithZeros reads data that has zero bytes and no byte order mark. Almost
// any bytes decode as UTF-16, so the zeros must be as many as that would have.
func decodeWithZeros(data []byte) (string, error) {
	var zeros [2]int
	for i := 0; i+1 < len(data); i += 2 {
		if data[i] == 0 && data[i+1] != 0 {
			zeros[0]++
		} else if data[i] != 0 && data[i+1] == 0 {
			zeros[1]++
		}
	}
	// The byte order is that in which spaces and line ends read right.
	order, latin, units := utf16LE, max(zeros[0], zeros[1]), len(data)/2
	if zeros[0] > zeros[1] {
		order = utf16BE
	}
	clean := !bytes.ContainsFunc(data, func(r rune) bool { return r > 0 && r < utf8.RuneSelf && isBinary(r) })
	// English in UTF-16 is valid UTF-8 too, but has a zero in nearly every unit.
	reallyUTF8 := clean && utf8.Valid(data) && latin*3 < units*2
	tooFew := latin*20 < units || (latin < 2 && units > 1)
	if !reallyUTF8 && !tooFew {
		if text, ok := convert(data, order); ok {
			return text, nil
		}
	}
	if clean || zeros[0]+zeros[1] == 1 {
		return "", errStrayNUL
	}
	return "", errNotText
}
