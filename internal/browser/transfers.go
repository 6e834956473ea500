package browser

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/network"
)

// Transfers are the requests in which a page sends data, such as a file.
type Transfers struct {
	// Stop ends the watching.
	Stop func()

	mu   sync.Mutex
	open map[network.RequestID]bool
}

// WatchTransfers watches the requests begun from now on, except those that ignore accepts.
func (t *Tab) WatchTransfers(ignore func(url string) bool) *Transfers {
	w := &Transfers{open: map[network.RequestID]bool{}}
	w.Stop = t.Listen(func(event any) {
		w.mu.Lock()
		defer w.mu.Unlock()
		switch event := event.(type) {
		case *network.EventRequestWillBeSent:
			scripted := event.Type == network.ResourceTypeFetch || event.Type == network.ResourceTypeXHR
			if scripted && event.Request.Method != http.MethodGet && !ignore(event.Request.URL) {
				w.open[event.RequestID] = true
			}
		case *network.EventLoadingFinished:
			delete(w.open, event.RequestID)
		case *network.EventLoadingFailed:
			delete(w.open, event.RequestID)
		}
	})
	return w
}

// Open reports whether any has yet to end.
func (w *Transfers) Open() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.open) > 0
}

// ChooserOpened reports whether CatchFileChooser has a chooser waiting.
func (t *Tab) ChooserOpened() bool { return len(t.chooser) > 0 }

// rememberedImages bounds how many of a tab's images can be read back.
const rememberedImages = 500

// imageRequests holds the request that loaded each image.
type imageRequests struct {
	mu    sync.Mutex
	byURL map[string]network.RequestID
	order []string
}

func (r *imageRequests) observe(event any) {
	request, ok := event.(*network.EventRequestWillBeSent)
	if !ok || request.Type != network.ResourceTypeImage || strings.HasPrefix(request.Request.URL, "data:") {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byURL == nil {
		r.byURL = map[string]network.RequestID{}
	}
	if _, known := r.byURL[request.Request.URL]; !known {
		r.order = append(r.order, request.Request.URL)
	}
	if r.byURL[request.Request.URL] = request.RequestID; len(r.order) > rememberedImages {
		delete(r.byURL, r.order[0])
		r.order = r.order[1:]
	}
}

// LoadedImage returns the bytes of an image that the page has loaded, from the
// browser's own record. It makes no request.
func (t *Tab) LoadedImage(ctx context.Context, url string) ([]byte, error) {
	url, _, _ = strings.Cut(url, "#")
	t.traffic.images.mu.Lock()
	id, known := t.traffic.images.byURL[url]
	t.traffic.images.mu.Unlock()
	if !known {
		return nil, errors.New("the page was not seen to load that image")
	}
	response, err := call(ctx, t, network.GetResponseBody, network.GetResponseBodyParams{RequestID: id})
	return response.Body, err
}

// StepSlider moves the slider that has the focus by one step.
func (t *Tab) StepSlider(ctx context.Context, up bool) error {
	if up {
		return t.press(ctx, "ArrowRight", 39)
	}
	return t.press(ctx, "ArrowLeft", 37)
}
