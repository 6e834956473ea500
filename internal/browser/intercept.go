package browser

import (
	"context"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
)

// Intercept pauses each of the part's requests, and each document's response, until the follower
// of the tab has continued, failed or answered it.
func (p *Part) Intercept(ctx context.Context) error {
	command := fetch.Enable
	if p.tab.session.relay != nil {
		// The extension has a narrower command of its own, which shows no headers.
		command.Method = "Parley.interceptRequests"
	}
	patterns := []*fetch.RequestPattern{{URLPattern: "*"}, {ResourceType: network.ResourceTypeDocument, RequestStage: fetch.RequestStageResponse}}
	_, err := SendTo(ctx, p, command, fetch.EnableParams{Patterns: patterns})
	return err
}
