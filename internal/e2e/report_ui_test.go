package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"github.com/parley-chat/parley/internal/replica"
)

func (p *page) waitUntil(what, expression string) {
	p.t.Helper()
	eventually(p.t, what, func() bool { return evaluate[bool](p, expression) })
}

func TestAroundAReport(t *testing.T) {
	r := newRig(t, setup{})
	r.sites.SetScript(reviewer)
	room := r.room("grok")
	ui := r.openUI(room)
	draftFits := func(when string) {
		t.Helper()
		ui.waitUntil("the message box fits its text "+when, `draft.clientHeight > 0 && draft.clientHeight === draft.scrollHeight`)
	}
	ui.fill("#draft", "A draft\nof two lines, "+strings.Repeat("and more ", 8))

	ui.click("#new-review")
	ui.waitFor(`[name="document"]`, 1)
	ui.do(chromedp.SetUploadFiles(chromedp.CSS(`[name="file"]`), []string{r.file("old.md", "Another plan.\nIt is short.")}))
	ui.waitForText(`[name="document"]`, "Another plan.")
	ui.fill(`[name="document"]`, "# 设计 a/b.md\n"+replica.SampleDesign)
	evaluate[bool](ui, `(document.querySelector('[name="rounds"]').value = "0", document.querySelector('[name="close"]').value = "separate", true)`)
	ui.click(`#view [type="submit"]`)
	ui.click(`[name="start"]`)
	ui.waitFor(`#flow-bar[data-status="done"]`, 1)
	if name := evaluate[string](ui, `document.getElementById("room-name").textContent`); name != "Review: 设计 a/b.md" {
		t.Errorf("the review is called %q", name)
	}

	downloads := t.TempDir()
	must(chromedp.CallBrowser(ui.ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: downloads}))
	ui.click(`#report [data-format="md"]`)
	eventually(t, "the report is saved under a clean name", func() bool {
		saved := must(os.ReadDir(downloads))
		return len(saved) == 1 && saved[0].Name() == "Review 设计 a b.md"
	})

	evaluate[bool](ui, `(document.querySelectorAll('[data-action="toggle-words"]').forEach((title) => title.click()), true)`)
	for _, width := range []int64{400, 900, 1280} {
		ui.resize(width, 700)
		evaluate[bool](ui, `(document.getElementById("report-scroller").scrollTop = 700, true)`)
		if width > 400 { // On a narrow screen each cell names its member, and there is no header.
			ui.waitUntil("the members stick below the summary", `Math.abs(document.querySelector(".matrix > thead").getBoundingClientRect().top -
				document.querySelector(".report-head").getBoundingClientRect().bottom) < 1`)
		}
		for _, scheme := range []string{"dark", "light"} {
			ui.setScheme(scheme)
			ui.snapshot(fmt.Sprintf("report-scrolled-%d-%s", width, scheme))
		}
	}

	review := evaluate[string](ui, "location.hash.slice(1)")
	ui.click("#view-conversation")
	ui.fill("#draft", "One\ntwo\nthree")
	ui.click("#view-report")
	ui.click("#link-" + room)
	ui.waitForText("#draft", "A draft")
	draftFits("after a report")
	ui.resize(400, 700)
	draftFits("in a narrower window")
	ui.resize(1280, 700)
	ui.click("#link-" + review)
	ui.waitFor(".showing-report", 1)
	ui.resize(1200, 700)
	ui.click("#view-conversation")
	ui.waitForText("#draft", "three")
	draftFits("after a change of view")
}
