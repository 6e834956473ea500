package i18n

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"
)

var messageName = regexp.MustCompile(`(?:__MSG_|data-(?:text|label|hint)="|getMessage\(")([a-zA-Z0-9]+)`)

func TestTheExtensionSpeaksBothLanguages(t *testing.T) {
	named := map[string]bool{}
	for _, path := range sourceFiles("extension", "") {
		if !strings.HasSuffix(path, ".html") && !strings.HasSuffix(path, ".js") && !strings.HasSuffix(path, "manifest.json") {
			continue
		}
		for _, match := range messageName.FindAllStringSubmatch(read(path), -1) {
			named[match[1]] = true
		}
	}
	for _, locale := range []string{"en", "zh"} {
		path := "extension/_locales/" + locale + "/messages.json"
		var messages map[string]struct{ Message string }
		must(0, json.Unmarshal([]byte(read(path)), &messages))
		for name := range named {
			if messages[name].Message == "" {
				t.Errorf("%s lacks the message %q", path, name)
			}
		}
		for name := range messages {
			if !named[name] {
				t.Errorf(`%s: nothing uses %q. Name it in data-text="…" or chrome.i18n.getMessage("…").`, path, name)
			}
		}
	}
	for _, path := range sourceFiles("extension/panel", ".html") {
		page := must(goquery.NewDocumentFromReader(strings.NewReader(read(path))))
		page.Find("pre, code").Remove()
		if text := strings.Join(strings.Fields(page.Text()), " "); isStrayEnglish(literal{text: text, markup: true}) {
			t.Errorf(`%s: %q would stay English. Move it to extension/_locales, and name it in data-text="…".`, path, text)
		}
	}
	for _, path := range sourceFiles("extension/panel", ".js") {
		for _, l := range scriptLiterals(path, read(path)) {
			if isStrayEnglish(l) {
				t.Errorf("%s: %q would stay English. Move it to extension/_locales, and use chrome.i18n.getMessage.", l.place(), l.text)
			}
		}
	}
}
