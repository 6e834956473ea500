package e2e

import (
	"fmt"
	"net/http"
	"os"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/parley-chat/parley/internal/flow"
	"github.com/parley-chat/parley/internal/replica"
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

	first := r.ask(kept, "支付系统的设计 needs <img src=x> a second look")
	answer := call[orchestrator.Message](r, http.MethodPost, "/messages/"+first[0].ID+"/paste", map[string]string{"text": richReply + "\n\n这个设计会重复扣款。"})
	for i := range 21 {
		r.post(kept, fmt.Sprint("Filler ", i))
	}
	ui.click(`[href="#new"]`)
	ui.waitFor(`[data-form="room"]`, 1)
	ui.click("#open-search")
	ui.typeText("设计")
	ui.waitFor("#search-results mark", 2)
	ui.waitForText("#search-results", "<img src=x>")
	ui.inspect("search")
	ui.press("ArrowDown", 40)
	ui.press("ArrowDown", 40)
	ui.press("Enter", 13)
	ui.waitFor("#"+answer.ID+":focus", 1)
	if top := evaluate[float64](ui, `document.activeElement.getBoundingClientRect().top`); top < 0 || top > 300 {
		t.Errorf("the message that was found is at %v px", top)
	}
	ui.inspect("landed")

	// A review, through a file and back, and then as a page of its own.
	r.sites.SetScript(replica.DemoScript)
	review := call[flow.Report](r, http.MethodPost, "/runs?wait=true", flow.Request{
		Text: replica.SampleDesign, Rounds: new(0), Members: []orchestrator.MemberSpec{{Site: "grok"}, {Site: "deepseek", Name: "Critic", Persona: "Find fault."}},
	}).RoomID
	saved := map[string]string{}
	for _, format := range []string{"json", "html"} {
		saved[format] = r.file("review."+format, string(must(r.api.Raw(t.Context(), http.MethodGet, "/rooms/"+review+"/export?format="+format, nil))))
	}
	call[any](r, http.MethodDelete, "/rooms/"+review, nil)
	ui.click(`[href="#new"]`)
	ui.waitFor(`[data-action="import-room"]`, 1)
	ui.do(chromedp.SetUploadFiles("#import-file", []string{saved["html"]}))
	ui.waitForText("#import-error", "review.html: This is not a room's JSON export")
	ui.inspect("new")
	ui.do(chromedp.SetUploadFiles("#import-file", []string{saved["json"]}))
	ui.waitFor(".matrix", 1)
	ui.inspect("report")

	exported := openPage(t, r.chrome, "file://"+saved["html"])
	exported.click("details.card summary")
	exported.inspect("exported")
	exported.mu.Lock()
	defer exported.mu.Unlock()
	if len(exported.requests) != 1 {
		t.Errorf("the exported page asked for %v", exported.requests)
	}
}
