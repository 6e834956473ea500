package app

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"time"

	"github.com/parley-chat/parley/internal/client"
)

const lockRetryInterval = 100 * time.Millisecond

// Connection is a command's way to Parley: the server on the folder, or else
// one inside this process that listens nowhere.
type Connection struct {
	*client.Client
	options Options
	// local is nil when a server is running.
	local *app
}

// Connect waits its turn if another command is working alone on the folder.
func Connect(ctx context.Context, options Options) (*Connection, error) {
	for tries := 0; ; tries++ {
		local, err := open(ctx, options)
		if err == nil {
			return &Connection{Client: client.New("http://localhost", local.token, inProcess{local.web}), options: options, local: local}, nil
		}
		if !errors.Is(err, ErrInUse) {
			return nil, err
		}
		if info, ok := options.Folder.serverInfo(); ok {
			// No proxy: the token goes nowhere but loopback.
			return &Connection{Client: client.New(info.URL, info.Token, &http.Transport{})}, nil
		}
		if tries == 10 {
			options.say("Waiting for another parley command on %s to finish…", options.Folder)
		}
		select {
		case <-time.After(lockRetryInterval):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// ReadyToSend is for a command that is about to post to the given sites. Working
// alone, it checks that there is a browser and picks up unfinished replies.
func (c *Connection) ReadyToSend(ctx context.Context, sites []string) error {
	if c.local == nil {
		return nil
	}
	automated := slices.ContainsFunc(sites, func(name string) bool {
		site, _ := c.local.hub.Site(name)
		automate, _ := c.local.hub.Consent(name)
		return automate && !site.API
	})
	if automated && !c.options.attaches() {
		if err := c.local.driver.Check(ctx); err != nil {
			return err
		}
		c.options.explainExtension()
	}
	return c.local.resume(ctx)
}

// Close shuts down what Connect started, if anything.
func (c *Connection) Close() error {
	if c.local == nil {
		return nil
	}
	return c.local.close()
}

type inProcess struct{ handler http.Handler }

func (t inProcess) RoundTrip(request *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	t.handler.ServeHTTP(recorder, request)
	return recorder.Result(), request.Context().Err()
}
