package browser

import (
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
)

// Focus emulation lets a hidden tab make frames, but once three have gone
// undrawn Chrome allows it one a second, and scripts, input and animations wait
// for the next. A screencast has them drawn. That takes processor time, so it
// runs only while a tab is keeping Parley waiting.
const (
	// On a busy machine many calls are slow for want of a processor, and drawing slows them more.
	slowCall   = 100 * time.Millisecond
	slowLinger = 100 * time.Millisecond
	// A page that writes on animation frames looks still for most of each second.
	stillPage   = 500 * time.Millisecond
	stillLinger = 2 * time.Second
)

type drawing struct {
	mu      sync.Mutex
	holders int
}

// AwaitingChange has the tab drawn if it stays still, until shortly after done is called.
func (t *Tab) AwaitingChange() (done func()) { return t.drawAfter(stillPage, stillLinger) }

func (t *Tab) drawAfter(patience, linger time.Duration) (done func()) {
	ended := make(chan struct{})
	timer := time.AfterFunc(patience, func() {
		t.holdDrawing(1)
		<-ended
		select {
		case <-time.After(linger):
			t.holdDrawing(-1)
		case <-t.Gone():
		}
	})
	return func() {
		timer.Stop()
		close(ended)
	}
}

// holdDrawing ignores failures, which cost only speed.
func (t *Tab) holdDrawing(change int) {
	d := &t.drawing
	d.mu.Lock()
	defer d.mu.Unlock()
	switch d.holders += change; {
	case d.holders == 0:
		_ = do(t.ctx, t, page.StopScreencast, cdp.Empty{})
	case d.holders == 1 && change > 0:
		// Too sparse to deliver any picture.
		_ = do(t.ctx, t, page.StartScreencast, page.StartScreencastParams{MaxWidth: 16, MaxHeight: 16, EveryNthFrame: 1 << 30})
	}
}
