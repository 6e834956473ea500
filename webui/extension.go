package webui

import "net/http"

// Extension is how things stand with the browser extension.
type Extension struct {
	// State is "absent", "connected", "outdated" or "cancelled".
	State string `json:"state"`
	// Browser is the one that the server drives: "auto", "extension", "managed", "inspect" or "attached".
	Browser string `json:"browser,omitempty"`
	// Folder is what the user loads in Chrome.
	Folder string `json:"folder,omitempty"`
	// Origin is the extension's, and the only one that may frame the UI.
	Origin string `json:"origin,omitempty"`
	// Problem says what is wrong when the state is "outdated" or "cancelled".
	Problem string `json:"problem,omitempty"`
}

const (
	extensionAbsent    = "absent"
	extensionOutdated  = "outdated"
	extensionCancelled = "cancelled"
)

// SetExtension updates every open page. Until it is called, the UI offers no extension and nothing may frame it.
func (s *Server) SetExtension(extension Extension) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.extension = extension
	s.redrawFrames()
}

func (s *Server) currentExtension() Extension {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.extension
}

func (e Extension) sentence() string {
	if e.Problem == "" {
		return ""
	}
	return capitalised(e.Problem) + "."
}

func (e Extension) required() bool { return e.Browser == "extension" }

// offered reports whether loading the extension would change which browser is used.
func (e Extension) offered() bool { return e.required() || e.Browser == "auto" }

// ownBrowser reports whether a new conversation would go in a browser that the user runs.
func (e Extension) ownBrowser() bool {
	return e.required() || e.Browser == "inspect" || e.Browser == "attached" || (e.offered() && e.State != extensionAbsent)
}

// browserRoutes are those by which the user asks for the browser to be used.
var browserRoutes = []string{
	"POST /rooms/{id}/messages", "POST /messages/{id}/retry", "POST /messages/{id}/resync", "POST /messages/{id}/show",
	"POST /tasks", "POST /tasks/{id}/resume", "POST /monitors/{id}/check",
	"POST /login", "POST /preflight", "POST /runs", "POST /rooms/{id}/resume",
	"POST /doctor", "POST /sites", "POST /sites/{site}/point",
	"POST /read", "POST /tabs/{id}/read", "POST /tabs/{id}/screenshot", "POST /messages/{id}/answer",
}

func (s *Server) resuming(next endpoint) endpoint {
	return func(r *http.Request) (any, error) {
		if s.options.Resume != nil {
			s.options.Resume()
		}
		return next(r)
	}
}
