// Package browser hands out one kind of tab, whether Chrome was launched or
// attached to.
package browser

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

const callTimeout = 30 * time.Second

var (
	// ErrTabGone says that a tab was closed or has crashed, or its browser has.
	ErrTabGone = errors.New("the tab was closed or crashed")
	// ErrSigningIn says that the profile is in use for signing in.
	ErrSigningIn = errors.New("the sign-in window is still open: quit that browser when you have signed in")
)

// Options say which browser to use.
type Options struct {
	// CDPURL attaches to a running browser; the other fields are then unused.
	CDPURL string
	// Chrome is the program to run. Empty means the first that Find finds.
	Chrome     string
	ProfileDir string
	Headless   bool
	// Flags are extra command-line flags, each as "--name" or "--name=value".
	Flags []string
}

// Browser connects on first use, and again after Chrome has gone.
type Browser struct {
	options Options

	mu      sync.Mutex
	session *session
	signIn  *exec.Cmd
	closed  bool
}

// New returns a Browser that has started nothing yet.
func New(options Options) *Browser { return &Browser{options: options} }

// Check reports a browser that cannot be found or reached, without launching one.
func (b *Browser) Check(ctx context.Context) error {
	if b.options.CDPURL == "" {
		_, err := Find(b.options.Chrome)
		return err
	}
	_, err := b.connect(ctx)
	return err
}

func (b *Browser) connect(ctx context.Context) (*session, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.closed:
		return nil, errors.New("the browser has been shut down")
	case b.signIn != nil:
		return nil, ErrSigningIn
	case b.session != nil && b.session.root.Err() == nil:
		return b.session, nil
	}
	b.disconnect()
	var err error
	if b.options.CDPURL != "" {
		b.session, err = attach(ctx, b.options.CDPURL)
	} else {
		b.session, err = launch(ctx, b.options)
	}
	return b.session, err
}

func (b *Browser) disconnect() {
	if b.session != nil {
		b.session.close()
		b.session = nil
	}
}

// Open makes a blank tab in the background. script is run in the tab's
// isolated world before each document's first Call.
func (b *Browser) Open(ctx context.Context, script string) (*Tab, error) {
	s, err := b.connect(ctx)
	if err != nil {
		return nil, err
	}
	params := target.CreateTargetParams{URL: "about:blank", Background: new(true)}
	created, err := browserCall(ctx, s, target.CreateTarget, params)
	if err != nil && ctx.Err() == nil {
		// With every window closed there is none to put a tab in.
		params.NewWindow = new(true)
		created, err = browserCall(ctx, s, target.CreateTarget, params)
	}
	if err != nil {
		return nil, fmt.Errorf("opening a tab: %w", err)
	}
	tab, err := attachTab(ctx, s, created.TargetID, script)
	if err != nil {
		s.closeTarget(created.TargetID)
	}
	return tab, err
}

// Reattach takes back a tab that Open made earlier, possibly in another
// process. It returns ErrTabGone if the tab no longer exists.
func (b *Browser) Reattach(ctx context.Context, id, script string) (*Tab, error) {
	s, err := b.connect(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := browserCall(ctx, s, target.GetTargetInfo, target.GetTargetInfoParams{TargetID: target.ID(id)}); err != nil {
		return nil, ErrTabGone
	}
	return attachTab(ctx, s, target.ID(id), script)
}

// Close quits a browser that was launched, and only lets go of one attached to.
func (b *Browser) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	b.disconnect()
}

func browserCall[P, R any](ctx context.Context, s *session, command cdp.Command[P, R], params P) (R, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return cdp.Call(ctx, chromedp.FromContext(s.root).Browser, command, params)
}
