package pilot

import (
	"context"
	"errors"

	"github.com/parley-chat/parley/internal/browser"
)

// Pilot works in the tabs of one task. Its methods take turns, except Holds, AllowReads and Close.
type Pilot struct{}

// Open starts in a blank tab of its own. Go to the first page with Action.FromUser set.
func Open(ctx context.Context, b *browser.Browser, options Options) (*Pilot, error) {
	return nil, errors.ErrUnsupported
}

// Adopt starts in the tab that id names. Unless own is set the tab is the user's, and is never closed.
func Adopt(ctx context.Context, b *browser.Browser, id string, own bool, options Options) (*Pilot, error) {
	return nil, errors.ErrUnsupported
}

// Snapshot reads the current tab.
func (p *Pilot) Snapshot(ctx context.Context, view View) (Snapshot, error) {
	return Snapshot{}, errors.ErrUnsupported
}

// Do acts, and waits for the page to settle or for something to be held. Errors are written for a model.
func (p *Pilot) Do(ctx context.Context, action Action) (Result, error) {
	return Result{}, errors.ErrUnsupported
}

// Holds lists what is waiting, including what a timer sent after its action had returned.
func (p *Pilot) Holds() []Hold { return nil }

// Approve lets one hold go, once. The result may have further holds.
func (p *Pilot) Approve(ctx context.Context, id string) (Result, error) {
	return Result{}, errors.ErrUnsupported
}

// Refuse drops one hold for good.
func (p *Pilot) Refuse(ctx context.Context, id string) (Result, error) {
	return Result{}, errors.ErrUnsupported
}

// AllowReads stops asking about requests to a Hold's Site that only read. What is held already stays held.
func (p *Pilot) AllowReads(site string) {}

// Trust takes the addresses in the user's own words as theirs, so that going there needs no confirmation.
func (p *Pilot) Trust(words string) {}

// Extract reads the main table or repeated records, or else the text. ref may be empty.
func (p *Pilot) Extract(ctx context.Context, ref string) (Extraction, error) {
	return Extraction{}, errors.ErrUnsupported
}

// Screenshot returns a PNG of the view, with passwords and card numbers covered.
func (p *Pilot) Screenshot(ctx context.Context) ([]byte, error) { return nil, errors.ErrUnsupported }

// RunScript runs a script that the user has approved, and returns its value as JSON. What it sends is held as usual.
func (p *Pilot) RunScript(ctx context.Context, script string) (string, Result, error) {
	return "", Result{}, errors.ErrUnsupported
}

// Yield refuses what is held and leaves the tabs to the user, to sign in say, until the next action. show brings the tab to the front.
func (p *Pilot) Yield(ctx context.Context, show bool) error { return errors.ErrUnsupported }

// Tabs lists the task's tabs.
func (p *Pilot) Tabs() []TabInfo { return nil }

// Mask hides card numbers, and the passwords that the Pilot has seen, in text from elsewhere.
func (p *Pilot) Mask(text string) string { return text }

// Close refuses what is held, closes the Pilot's own tabs and lets go of the user's.
func (p *Pilot) Close() {}

// Leave is Close, but leaves every tab open.
func (p *Pilot) Leave() {}
