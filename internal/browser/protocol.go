package browser

import (
	"context"

	"github.com/chromedp/cdproto/cdp"
)

// Send runs a protocol command in a tab. The extension passes on only those in its allowed.js.
func Send[P, R any](ctx context.Context, t *Tab, command cdp.Command[P, R], params P) (R, error) {
	defer t.drawAfter(slowCall, slowLinger)()
	return call(ctx, t, command, params)
}

// Listen passes the tab's protocol events to listener, which must not block, until stop is called.
func (t *Tab) Listen(listener func(event any)) (stop func()) {
	t.listeners.Store(&listener, nil)
	return func() { t.listeners.Delete(&listener) }
}

func (t *Tab) tellListeners(event any) {
	for key := range t.listeners.Range {
		if listener, ok := key.(*func(any)); ok {
			(*listener)(event)
		}
	}
}
