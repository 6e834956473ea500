package adapters

import (
	"context"
	"strings"
	"time"

	"github.com/parley-chat/parley/orchestrator"
)

const (
	// mostOpened bounds how many of a reply's cards are pressed. The rest are only named.
	mostOpened        = 6
	panelPatience     = 1500 * time.Millisecond
	linkPatience      = 5 * time.Second
	mostArtifactBytes = 2 << 20
)

// content is a document as HTML, or as Text where the page shows its markdown.
type content struct{ HTML, Text string }

// card stands in a reply for a document.
type card struct {
	content
	Title string
	// Opens says that pressing it shows the document in a panel, and downloads nothing.
	Opens bool
}

type panel struct {
	content
	ID string
	// Stale says that it showed the same before the prompt was sent, and Titled that it has the card's title.
	Stale, Titled, Busy bool
}

// artifacts names each card, with its text where the page shows it.
func (x *exchange) artifacts(ctx context.Context, cards []card) (artifacts []orchestrator.Artifact) {
	var unread []int
	for i, c := range cards {
		if c.Opens && i < mostOpened && !x.readPanel(ctx, &cards[i], len(cards) == 1) {
			unread = append(unread, i)
		}
	}
	// A panel that was open from the start can be told to be a card's once another has taken its place.
	if len(unread) == 1 && len(cards) > 1 {
		x.readPanel(ctx, &cards[unread[0]], false)
	}
	if len(cards) > 0 && x.sent && x.seat.url == "" && x.profile.givesAddresses() {
		// Some sites give a new conversation its address late. With none, the artifact goes without a link.
		_, _ = x.await(ctx, linkPatience, func(view, time.Duration) (bool, error) { return x.seat.url != "", nil })
	}
	for _, c := range cards {
		text := strings.TrimSpace(c.Text)
		if c.HTML != "" {
			text = x.profile.liveMarkdown(c.HTML)
		}
		if len(text) > mostArtifactBytes {
			text = ""
		}
		artifacts = append(artifacts, orchestrator.Artifact{Title: c.Title, Text: text, URL: x.seat.url})
	}
	return artifacts
}

// readPanel takes the open panel's text only when something shows that it is this card's.
func (x *exchange) readPanel(ctx context.Context, c *card, only bool) bool {
	look := func() (p panel) {
		_ = x.tab().Call(ctx, &p, "panelState", c.Title) // A panel that cannot be read is as good as none.
		return p
	}
	before := look()
	if before.ID != "" && !before.Stale && !before.Busy && (before.Titled || only) {
		c.content = before.content
		return true
	}
	if pressed, _ := x.clickAt(ctx, "cardPoint", x.anchor, c.Title); !pressed {
		return false
	}
	now := before
	for began := time.Now(); time.Since(began) < panelPatience && sleep(ctx, 2*menuStillness) == nil; {
		last := now
		if now = look(); now.ID != "" && now.ID != before.ID && now.ID == last.ID && !now.Busy {
			break
		}
	}
	if now.ID == "" || now.Busy || (now.ID == before.ID && !now.Titled) {
		return false
	}
	c.content = now.content
	return true
}
