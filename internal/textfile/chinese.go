package textfile

import (
	"encoding/binary"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/simplifiedchinese"
)

// everydayHan is GB2312's first level: 3,755 characters that make up nearly all simplified Chinese.
var everydayHan = sync.OnceValue(func() map[rune]bool {
	var encoded []byte
	for row := byte(0xb0); row <= 0xd7; row++ {
		for cell := byte(0xa1); cell <= 0xfe; cell++ {
			encoded = append(encoded, row, cell)
		}
	}
	decoded, _ := simplifiedchinese.GBK.NewDecoder().Bytes(encoded) // It replaces what it cannot decode.
	characters := map[rune]bool{}
	for _, r := range string(decoded) {
		characters[r] = unicode.Is(unicode.Han, r)
	}
	return characters
})

// decodeChineseUTF16 reads UTF-16 that has too few zero bytes to give it away.
func decodeChineseUTF16(data []byte) (string, bool) {
	switch {
	case len(data)%2 != 0:
		return "", false
	case readsAsChinese(data, binary.LittleEndian):
		return convert(data, utf16LE)
	case readsAsChinese(data, binary.BigEndian):
		return convert(data, utf16BE)
	}
	return "", false
}

// readsAsChinese wants nine everyday characters in ten. Two Latin letters make one about a quarter of the time.
func readsAsChinese(data []byte, order binary.ByteOrder) bool {
	const enough, markWeight = 8, 3
	data = data[:min(len(data), 8<<10)]
	everyday, marks, others := 0, 0, 0
	for i := 0; i < len(data); i += 2 {
		switch r := rune(order.Uint16(data[i:])); {
		case everydayHan()[r]:
			everyday++
		case r >= 0x3000 && unicode.IsPunct(r):
			marks++
		case r >= utf8.RuneSelf && !unicode.IsPunct(r):
			others++
		}
	}
	return everyday+markWeight*min(marks, 2) >= enough && everyday >= 9*others
}
