package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/chromedp/chromedp"
)

// seriousProblems runs axe-core's default rules that can find one, or only those named, on what the page shows.
func (p *page) seriousProblems(rules ...string) []string {
	if !evaluate[bool](p, `"axe" in window`) {
		axe, err := os.ReadFile(projectRoot + "/internal/dev/node_modules/axe-core/axe.min.js")
		if err != nil {
			missing(p.t, "axe-core")
		}
		must(chromedp.Run(p.ctx, chromedp.Evaluate[bool](string(axe)+";true")))
	}
	return p.findings("axe.js", rules)
}

// findings calls the function that a file in testdata holds.
func (p *page) findings(file string, argument any) []string {
	function := strings.TrimSuffix(string(must(os.ReadFile("testdata/"+file))), ";\n")
	return must(chromedp.Run(p.ctx, chromedp.Evaluate[[]string](fmt.Sprintf("(%s)(%s)", function, must(json.Marshal(argument))), chromedp.EvalAwaitPromise)))
}

// inspect checks a screen's accessibility in both themes, and takes its pictures if they are wanted.
func (p *page) inspect(name string) {
	p.t.Helper()
	shown, other := "light", "dark"
	if evaluate[bool](p, `matchMedia("(prefers-color-scheme: dark)").matches`) {
		shown, other = other, shown
	}
	for _, problem := range p.seriousProblems() {
		p.t.Errorf("%s, %s: %s", name, shown, problem)
	}
	// A theme changes only colours.
	p.setScheme(other)
	for _, problem := range p.seriousProblems("color-contrast", "link-in-text-block") {
		p.t.Errorf("%s, %s: %s", name, other, problem)
	}
	p.snapshots(name)
}

// snapshots saves a screen in both themes, as wide as a window and as narrow as the side panel.
func (p *page) snapshots(name string) {
	if os.Getenv("PARLEY_SCREENSHOTS") == "" {
		return
	}
	for _, width := range []int64{360, 1440} {
		p.resize(width, 800)
		for _, scheme := range []string{"dark", "light"} {
			p.setScheme(scheme)
			p.snapshot(fmt.Sprintf("%s-%d-%s", name, width, scheme))
		}
	}
}

// inDialog opens a dialog, waits for a part of it, checks it, and closes it by keyboard.
func (p *page) inDialog(opener, part string, check func()) {
	p.t.Helper()
	p.click(opener)
	eventually(p.t, "the dialog shows "+part, func() bool { return p.count("dialog[open] "+part) > 0 })
	check()
	p.press("Escape", 27)
	p.waitFor("dialog[open]", 0)
}

func (p *page) visitDialog(name, opener, part string) {
	p.t.Helper()
	p.inDialog(opener, part, func() { p.snapshots(name) })
}

// inspectDialogs checks every dialog as it was last filled. They are laid out one under another,
// since most of what a run of axe-core costs is the same for one as for all.
func (p *page) inspectDialogs() {
	p.t.Helper()
	evaluate[bool](p, `(document.querySelectorAll("dialog").forEach((dialog, i) => {
		dialog.style = "position: absolute; overflow: auto; margin: 0; max-height: calc(100vh - 2em - 6px); top: " + 100 * i + "vh";
		dialog.open = true;
	}), true)`)
	p.inspect("dialogs")
	evaluate[bool](p, `([...document.querySelectorAll("dialog > header h2")].at(-1).style.color = "var(--line)", true)`)
	if len(p.seriousProblems("color-contrast")) != 1 {
		p.t.Error("axe-core overlooks the last dialog")
	}
	evaluate[bool](p, `(document.querySelectorAll("dialog, dialog > header h2").forEach((e) => { e.removeAttribute("style"); e.close?.() }), scrollTo(0, 0), true)`)
}
