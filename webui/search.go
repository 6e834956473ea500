package webui

import (
	"cmp"
	"net/http"

	"github.com/parley-chat/parley/orchestrator"
)

const (
	usualMatches = 50
	maxMatches   = 1000
)

func (s *Server) search(r *http.Request) (any, error) {
	given, err := count(r, "limit")
	if err != nil {
		return nil, err
	}
	limit := cmp.Or(int(given), usualMatches)
	if limit > maxMatches {
		return nil, orchestrator.Problemf(orchestrator.Invalid, "A search returns at most %d matches. Lower the limit, or add a word.", maxMatches)
	}
	matches, err := s.hub.Search(r.Context(), r.URL.Query().Get("q"), limit+1)
	return map[string]any{"matches": matches[:min(len(matches), limit)], "more": len(matches) > limit}, err
}
