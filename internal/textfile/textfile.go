// Package textfile reads text as people really save it.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
	unicodeencoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// MaxBytes is the largest file that is read.
const MaxBytes = 50 << 20

var (
	// ErrTooLarge is the error for input past MaxBytes.
	ErrTooLarge = errors.New("it is larger than the limit of 50 MB")
	errNotText  = errors.New("it is not text in UTF-8, UTF-16, GB18030 or Windows-1252; save it as UTF-8 text")
)

// Load reads and decodes the file at path. Its errors name the file.
func Load(path string) (string, error) {
	data, err := Bytes(path)
	if err != nil {
		return "", err
	}
	text, err := Read(bytes.NewReader(data))
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", path, err)
	}
	return text, nil
}

// Bytes is Load without the decoding.
func Bytes(path string) ([]byte, error) {
	data, err := load(path)
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	return data, nil
}

func load(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return Drain(file, MaxBytes, ErrTooLarge)
}

// Drain reads and closes a file. Past limit it gives tooLarge, at once if the size is known.
func Drain(file *os.File, limit int64, tooLarge error) ([]byte, error) {
	defer func() { _ = file.Close() }()
	switch info, err := file.Stat(); {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("it is a folder; name a file in it")
	case info.Size() > limit:
		return nil, tooLarge
	}
	return readUpTo(file, limit, tooLarge)
}

func readUpTo(r io.Reader, limit int64, tooLarge error) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if err == nil && int64(len(data)) > limit {
		return nil, tooLarge
	}
	return data, err
}

// ReadBytes is Read without the decoding.
func ReadBytes(r io.Reader) ([]byte, error) { return readUpTo(r, MaxBytes, ErrTooLarge) }

// Read decodes all of r, and gives it "\n" line ends.
func Read(r io.Reader) (string, error) {
	data, err := ReadBytes(r)
	if err != nil {
		return "", err
	}
	text, err := decode(data)
	if err != nil {
		return "", err
	}
	return NormalizeLineEnds(strings.TrimPrefix(text, "\ufeff")), nil
}

// NormalizeLineEnds turns CRLF and a lone CR into LF.
func NormalizeLineEnds(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

var (
	utf16LE = unicodeencoding.UTF16(unicodeencoding.LittleEndian, unicodeencoding.IgnoreBOM)
	utf16BE = unicodeencoding.UTF16(unicodeencoding.BigEndian, unicodeencoding.IgnoreBOM)
)

func decode(data []byte) (string, error) {
	for _, marked := range []struct {
		mark     string
		encoding encoding.Encoding
	}{
		{"\xff\xfe\x00\x00", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)},
		{"\x00\x00\xfe\xff", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)},
		{"\xff\xfe", utf16LE},
		{"\xfe\xff", utf16BE},
	} {
		if bytes.HasPrefix(data, []byte(marked.mark)) {
			return textOrError(convert(data, marked.encoding))
		}
	}
	hasZeros := bytes.IndexByte(data, 0) >= 0
	switch {
	case bytes.HasPrefix(data, []byte("%PDF-")):
		return "", errNotText
	case !hasZeros && utf8.Valid(data):
		return string(data), nil
	}
	switch chinese, isChinese := decodeChineseUTF16(data); {
	case isChinese:
		return chinese, nil
	case hasZeros:
		return decodeWithZeros(data)
	case mostlyUTF8(data):
		return "", errNotText // Damaged UTF-8; any other reading would be nonsense.
	}
	western, isWestern := convert(data, charmap.Windows1252)
	isWestern = isWestern && accentsStandAlone(data)
	if chinese, ok := convert(data, simplifiedchinese.GB18030); ok && (!isWestern || commonHan(data)) {
		return chinese, nil
	}
	return textOrError(western, isWestern)
}

func textOrError(text string, ok bool) (string, error) {
	if !ok {
		return "", errNotText
	}
	return text, nil
}

// convert decodes data, and reports whether the result is plausible text.
func convert(data []byte, from encoding.Encoding) (string, bool) {
	decoded, err := from.NewDecoder().Bytes(data)
	if err != nil {
		return "", false
	}
	if bytes.ContainsRune(decoded, utf8.RuneError) {
		// The character is genuine only if it encodes back to the same bytes.
		if again, err := from.NewEncoder().Bytes(decoded); err != nil || !bytes.Equal(again, data) {
			return "", false
		}
	}
	return string(decoded), !bytes.ContainsFunc(decoded, isBinary)
}

func isBinary(r rune) bool {
	return unicode.IsControl(r) && !strings.ContainsRune("\t\n\v\f\r\x1a\x1b", r)
}

func mostlyUTF8(data []byte) bool {
	good, bad := 0, 0
	for _, r := range string(data) {
		if r == utf8.RuneError {
			bad++
		} else if r >= utf8.RuneSelf {
			good++
		}
	}
	return good > 8*bad
}

// accentsStandAlone reports whether bytes above ASCII mostly sit between ASCII
// ones, as in "café", rather than in runs, as in Chinese or Cyrillic.
func accentsStandAlone(data []byte) bool {
	high, runs := 0, 0
	for i, b := range data {
		if b >= utf8.RuneSelf {
			high++
			if i == 0 || data[i-1] < utf8.RuneSelf {
				runs++
			}
		}
	}
	return high < 2*runs
}

// commonHan reports whether most non-ASCII characters of GB18030 data have the
// forms that real text uses. An accent followed by a letter also decodes, but
// as a rare character.
func commonHan(data []byte) bool {
	common, rare := 0, 0
	for i := 0; i+1 < len(data); i++ {
		switch next := data[i+1]; {
		case data[i] < utf8.RuneSelf:
		case next >= '0' && next <= '9':
			common, i = common+1, i+3
		case next >= 0xa1:
			common, i = common+1, i+1
		default:
			rare, i = rare+1, i+1
		}
	}
	return common > rare
}
