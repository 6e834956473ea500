package orchestrator

import (
	"cmp"
	"context"
	"strings"
	"time"
)

const maxQueryChars = 200

// Match is a message that a search found.
type Match struct {
	RoomID    string    `json:"room_id"`
	RoomName  string    `json:"room_name"`
	MessageID string    `json:"message_id"`
	Member    string    `json:"member,omitempty"`
	CreatedAt time.Time `json:"created_at"`
	// Text is what matched, and Before and After what surrounds it, all on one line.
	Before string `json:"before"`
	Text   string `json:"text"`
	After  string `json:"after"`
}

// Search finds up to limit messages, in any room, that hold every word of the
// query. It needs a Store that is a [Searcher].
func (h *Hub) Search(ctx context.Context, query string, limit int) ([]Match, error) {
	searcher, ok := h.store.(Searcher)
	switch {
	case !ok:
		return nil, Problemf(Conflict, "This hub's store cannot search.")
	case strings.TrimSpace(query) == "":
		return nil, Problemf(Invalid, "The search is empty. Give some words to look for.")
	case chars(query) > maxQueryChars:
		return nil, Problemf(Invalid, "A search can be at most %d characters, and this one has %d. Shorten it.", maxQueryChars, chars(query))
	}
	found, err := searcher.Search(ctx, query, max(limit, 0))
	if err != nil {
		return nil, cmp.Or(ctx.Err(), error(storeProblem(err)))
	}
	matches := []Match{}
	for _, match := range found {
		if room, err := h.Room(match.RoomID); err == nil {
			match.RoomName = room.Name
			matches = append(matches, match)
		}
	}
	return matches, nil
}
