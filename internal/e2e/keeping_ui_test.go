package e2e

import (
	"fmt"
	"net/http"
	"os"
	"testing"

	"github.com/parley-chat/parley/orchestrator"
)

// inspect takes pictures of a screen in both themes and at both ends of its widths.
func (p *page) inspect(name string) {
	p.t.Helper()
	for _, scheme := range []string{"dark", "light"} {
		p.setScheme(scheme)
		if os.Getenv("PARLEY_SCREENSHOTS") != "" {
			for _, width := range []int64{360, 1440} {
				p.resize(width, 800)
				p.snapshot(fmt.Sprintf("keeping-%s-%d-%s", name, width, scheme))
			}
		}
	}
}

func TestFindingAndKeepingInTheUI(t *testing.T) {
	r := newRig(t, setup{})
	r.byHand("claude", "gemini")
	kept := r.room("claude", "gemini")
	doomed := call[orchestrator.Room](r, http.MethodPost, "/rooms", orchestrator.RoomSpec{Name: "<b>Old</b> plan", Members: []orchestrator.MemberSpec{{Site: "grok"}}}).ID
	r.ask(doomed, "Is one Redis node enough?")
	ui := r.openUI(doomed)

	ui.click("#room-more")
	ui.click(`[data-action="archive-room"]`)
	ui.waitFor("#archived a", 1)
	ui.click("#room-more")
	ui.inspect("archived")
	ui.click(`[data-action="delete-room"]`)
	ui.waitForText("#delete-name", "<b>Old</b> plan")
	ui.inspect("delete")
	ui.click(`#delete-dialog [type="submit"]`)
	ui.waitFor("#link-"+kept+"[aria-current]", 1)
	eventually(t, "the deleted room's tab has closed", func() bool { return len(r.chrome.tabs("grok.com")) == 0 })
}
