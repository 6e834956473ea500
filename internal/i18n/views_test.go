package i18n

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	// sameInChinese holds names, and keys as a keyboard or a browser calls them.
	sameInChinese = regexp.MustCompile(`https://|Parley|\b(Markdown|JSON|PDF|API|Bearer|Mac|Ctrl|Shift|Alt|Enter|Esc|Escape|Tab|Home|End|Backspace|Notification|Files)\b`)
	anyWord       = regexp.MustCompile(`[A-Za-z]{2}`)
	// In code, lower-case words are mostly names. Text has a capital, or spaces and no selector's punctuation.
	prose = regexp.MustCompile(`(^|[ (“])[A-Z][a-z]+([ .,:;…?!)]|$)|^[a-z ,']*( [a-z]{2,}|[a-z]{2} )[a-z ,.…']*$`)
	// notForReading lead into strings that only the browser reads.
	notForReading = []string{"class", "className", "rel", "querySelector", "querySelectorAll", "closest", "matches", "matchMedia", "headers", "KV", "Classes"}
)

func isStrayEnglish(l literal) bool {
	text := sameInChinese.ReplaceAllString(placeholder.ReplaceAllString(l.text, "0"), "")
	if l.markup {
		return anyWord.MatchString(text)
	}
	if l.key || (len(l.within) > 0 && slices.Contains(notForReading, l.within[0])) {
		return false
	}
	return prose.MatchString(text) || (len(l.within) > 0 && slices.Contains([]string{"toast", "textContent", "title", "placeholder", "aria-label", "ariaLabel"}, l.within[0]) && anyWord.MatchString(text))
}

func TestNoEnglishIsWrittenStraightIntoAView(t *testing.T) {
	for _, l := range viewLiterals() {
		if isStrayEnglish(l) {
			call := `t(ctx, "…")`
			if strings.HasSuffix(l.file, ".js") {
				call = `t("…") from language.js`
			}
			t.Errorf("%s: %q would stay English. Put it through %s, with %%s for what varies.", l.place(), l.text, call)
		}
	}
}

func TestStrayEnglishIsRecognised(t *testing.T) {
	const script = "// Not this\nconst a = /[\"']/; toast(\"saved\"); x(`Edit ${y(\"Inner text\")}`, t(\"Fine words\"), { class: \"state working\" }, \"no luck\", \"Enter\");"
	const view = "package p\ntempl v() {\n<p title=\"Hint\" class=\"big red\">\nterms { t(ctx, \"Fine\") } · Parley</p>\n}\n"
	var stray []string
	for _, l := range slices.Concat(scriptLiterals("a.js", script), markupLiterals("a.templ", view)) {
		if isStrayEnglish(l) {
			stray = append(stray, l.place()+" "+l.text)
		}
	}
	want := []string{"a.js:2 saved", "a.js:2 Inner text", "a.js:2 Edit %s", "a.js:2 no luck", "a.templ:3 Hint", "a.templ:4 terms"}
	if !slices.Equal(stray, want) {
		t.Errorf("found %q, want %q", stray, want)
	}
}
