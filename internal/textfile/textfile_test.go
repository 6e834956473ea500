package textfile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

func TestEveryWayOfSavingReadsTheSame(t *testing.T) {
	const mixed, western = "# 设计 review\n\n\tcode 🚀 café\n", "Résumé of the café’s “naïve” plan, Größe 5 €\n"
	for name, c := range map[string]struct {
		encoding encoding.Encoding
		text     string
	}{
		"UTF-8":                  {unicode.UTF8, mixed},
		"UTF-8 with a BOM":       {unicode.UTF8BOM, mixed},
		"UTF-16LE":               {unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), mixed},
		"UTF-16BE":               {unicode.UTF16(unicode.BigEndian, unicode.UseBOM), mixed},
		"UTF-16LE with no BOM":   {utf16LE, mixed},
		"UTF-16BE with no BOM":   {utf16BE, mixed},
		"GB18030":                {simplifiedchinese.GB18030, mixed},
		"GBK":                    {simplifiedchinese.GBK, "请审查这个设计。\n"},
		"Windows-1252":           {charmap.Windows1252, western},
		"Windows-1252 like GBK":  {charmap.Windows1252, "élan über\n"},
		"GB18030, western words": {simplifiedchinese.GB18030, western},
	} {
		for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
			saved, err := c.encoding.NewEncoder().String(strings.ReplaceAll(c.text, "\n", lineEnd))
			if err != nil {
				t.Fatal(err)
			}
			if got, err := Read(strings.NewReader(saved)); got != c.text {
				t.Errorf("%s with %q: got %q, %v", name, lineEnd, got, err)
			}
		}
	}
}

func TestWhatIsNotTextIsRefused(t *testing.T) {
	for _, content := range []string{"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x01", "%PDF-1.7\n", "PK\x03\x04\x14\x00\x06\x00\x08\x00", strings.Repeat("设计", 20) + "\xe8\xae"} {
		if text, err := Read(strings.NewReader(content)); !errors.Is(err, errNotText) {
			t.Errorf("%q read as %q, %v", content, text, err)
		}
	}
}

func TestAStrayNULIsNotTakenForUTF16(t *testing.T) {
	long := strings.Repeat("An ordinary line.\n", 20)
	for _, content := range []string{
		"ab\x00c", "hello\x00world\n", "a\x00b\x00 and then a few words", long + "\x00", "\x00" + long, "\ufeff设计\x00评审", "caf\xe9\x00 au lait", long + "\xe9\x00a\x00b\x00",
	} {
		for _, padding := range []string{"", "."} {
			if text, err := Read(strings.NewReader(content + padding)); !errors.Is(err, errStrayNUL) {
				t.Errorf("%q read as %q, %v", content+padding, text, err)
			}
		}
	}
	for _, text := range []string{
		"a", "Plain English.\n", "Это обычный текст.\n", "# 设计\n\n请审查这个设计。\n",
		"请审查这个设计。", "你好，世界。", "这是一个没有标点的句子", strings.Repeat("我们需要一个更好的方案，", 9) + "\n",
	} {
		for _, order := range []encoding.Encoding{utf16LE, utf16BE} {
			saved, _ := order.NewEncoder().String(text)
			if got, err := Read(strings.NewReader(saved)); got != text {
				t.Errorf("%q in UTF-16 read as %q, %v", text, got, err)
			}
		}
	}
}

func TestAHugeFileIsRefusedByName(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge.txt")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, MaxBytes+1)); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(path); !errors.Is(err, ErrTooLarge) || !strings.Contains(err.Error(), "huge.txt") {
		t.Errorf("got %v", err)
	}
}
