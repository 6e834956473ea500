package browser

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
)

// SignIn opens urls for the user to sign in, and returns a channel that gets
// the outcome once they have quit that browser.
//
// Google refuses to sign in a browser launched for debugging, so the driven
// Chrome is closed and an ordinary one opens on the same profile. The next tab
// that is asked for launches the driven one again. A browser that was attached
// to is the user's own, and only gets new tabs.
func (b *Browser) SignIn(ctx context.Context, urls []string) (<-chan error, error) {
	done := make(chan error, 1)
	if b.options.CDPURL != "" {
		done <- nil
		return done, b.openForUser(ctx, urls)
	}
	path, err := Find(b.options.Chrome)
	if err != nil {
		return nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.signIn != nil {
		return nil, ErrSigningIn
	}
	b.disconnect()
	cmd := exec.CommandContext(context.WithoutCancel(ctx), path, append(profileFlags(b.options), urls...)...)
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("starting %s: %w", path, err)
	}
	b.signIn = cmd
	go func() {
		err := cmd.Wait()
		b.mu.Lock()
		b.signIn = nil
		b.mu.Unlock()
		switch {
		case err != nil && !HasDisplay():
			err = errors.New("there is no display for the sign-in window: run this on a desktop")
		case err != nil:
			err = fmt.Errorf("%s ended badly: %w", path, err)
		}
		done <- err
	}()
	return done, nil
}

func (b *Browser) openForUser(ctx context.Context, urls []string) error {
	for _, url := range urls {
		tab, err := b.Open(ctx, "")
		if err != nil {
			return err
		}
		err = errors.Join(tab.Navigate(ctx, url), tab.Front(ctx))
		tab.Detach()
		if err != nil {
			return err
		}
	}
	return nil
}
