package reader

import (
	"bytes"
	"fmt"
	"mime"
	"net/http"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/gogs/chardet"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"

	"github.com/parley-chat/parley/internal/textfile"
)

// declarationReach is how far into a page its encoding is looked for. Many put it past the standard's 1,024 bytes.
const declarationReach = 16 << 10

// An undeclared encoding is guessed from this many bytes, and believed at this confidence out of 100.
const guessReach, sureGuess = 256 << 10, 80

var (
	eastAsian   = set("Big5 Shift_JIS EUC-JP EUC-KR")
	declaration = regexp.MustCompile(`(?i)<(?:meta\s[^>]*charset|\?xml\s[^>]*encoding)\s*=\s*["']?\s*([\w:.-]+)`)
	markupStart = regexp.MustCompile(`^\s*<[a-zA-Z!?]`)
)

// decode returns a body as UTF-8, and whether it is HTML rather than plain text.
func decode(body []byte, contentType string) (text string, isHTML bool, err error) {
	if len(body) > MaxBytes {
		return "", false, ErrTooLarge
	}
	kind, parameters, _ := mime.ParseMediaType(contentType)
	unnamed := kind == "" || kind == "application/octet-stream"
	if !unnamed && !isTextType(kind) {
		return "", false, fmt.Errorf("%w, but %s", ErrNotAPage, kind)
	}
	sniffed, _, _ := strings.Cut(http.DetectContentType(body), ";")
	if !isTextType(sniffed) && sniffed != "application/octet-stream" && !utf8.Valid(body) || sniffed == "application/pdf" {
		return "", false, fmt.Errorf("%w, but %s", ErrNotAPage, sniffed)
	}
	if text, err = toUTF8(body, parameters["charset"]); err != nil {
		return "", false, err
	}
	text = strings.TrimPrefix(text, "\ufeff")
	return text, strings.Contains(kind, "html") || (unnamed && markupStart.MatchString(text)), nil
}

func isTextType(kind string) bool {
	return strings.HasPrefix(kind, "text/") || strings.HasSuffix(kind, "json") || strings.HasSuffix(kind, "/xml") ||
		strings.HasSuffix(kind, "+xml") || kind == "application/javascript"
}

// toUTF8 believes the bytes before the labels: a page that was saved again keeps its old declaration.
func toUTF8(body []byte, served string) (string, error) {
	head := body[:min(len(body), declarationReach)]
	wide := bytes.HasPrefix(body, []byte("\xff\xfe")) || bytes.HasPrefix(body, []byte("\xfe\xff")) || bytes.Count(head, []byte{0}) > len(head)/16
	if wide {
		text, err := textfile.Read(bytes.NewReader(body))
		if err != nil {
			return "", ErrNotAPage
		}
		return text, nil
	}
	if looksLikeUTF8(body) && !bytes.Contains(body, []byte("\x1b$B")) { // That escape is ISO-2022-JP, which is all ASCII.
		return string(body), nil
	}
	labels := []string{served}
	if declared := declaration.FindSubmatch(head); declared != nil {
		labels = append(labels, string(declared[1]))
	}
	var western encoding.Encoding
	for _, label := range labels {
		// Latin-1 is what servers say when nobody has told them, so it comes last.
		switch encoding, name := charset.Lookup(label); {
		case name == "windows-1252":
			western = encoding
		case encoding != nil && !strings.HasPrefix(name, "utf-"):
			return encoding.NewDecoder().String(string(body))
		}
	}
	if western != nil && !hasForeignRun(body) {
		return western.NewDecoder().String(string(body))
	}
	// Other East Asian encodings often pass for GBK.
	if guess, err := chardet.NewHtmlDetector().DetectBest(body[:min(len(body), guessReach)]); err == nil && guess.Confidence >= sureGuess && eastAsian[guess.Charset] {
		encoding, _ := charset.Lookup(guess.Charset)
		return encoding.NewDecoder().String(string(body))
	}
	if text, err := textfile.Read(bytes.NewReader(body)); err == nil {
		return text, nil
	}
	if bytes.IndexByte(head, 0) >= 0 {
		return "", ErrNotAPage
	}
	return damaged(body)
}

// hasForeignRun reports more bytes above ASCII in a row than Western text has.
func hasForeignRun(body []byte) bool {
	const longestWestern, noBreakSpace = 5, 0xa0
	run := 0
	for _, b := range body {
		if run++; b < utf8.RuneSelf || b == noBreakSpace {
			run = 0
		} else if run > longestWestern {
			return true
		}
	}
	return false
}

// looksLikeUTF8 forgives a few broken characters among many whole ones.
func looksLikeUTF8(body []byte) bool {
	return utf8.Valid(body) || bytes.HasPrefix(body, []byte("\ufeff")) || mostlyWhole(string(body))
}

func mostlyWhole(text string) bool {
	whole, broken := 0, 0
	for _, r := range text {
		if r == utf8.RuneError {
			broken++
		} else if r >= utf8.RuneSelf {
			whole++
		}
	}
	return whole > 8*broken
}

// damaged reads an undeclared page that is faultless in no encoding.
func damaged(body []byte) (string, error) {
	chinese, _ := charset.Lookup("gb18030")
	if text, err := chinese.NewDecoder().String(string(body)); err == nil && mostlyWhole(text) {
		return text, nil
	}
	western, _ := charset.Lookup("windows-1252")
	return western.NewDecoder().String(string(body))
}
