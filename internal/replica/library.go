package replica

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"time"
)

// libraryPages are model-written, about the demo's sample design.
var libraryPages = []struct{ path, title, text string }{
	{"/retries", "Retrying a payment safely", "A retried request must carry the same idempotency key as the first. The server stores the key with its answer, and gives that answer again in place of charging twice."},
	{"/backoff", "Back-off and jitter", "Clients that retry in step overload a server that is recovering. Double the wait after each failure, and add a random part to it."},
	{"/queues", "At-least-once queues", "Most queues may deliver a message twice, so a consumer has to recognise work that it has already done."},
}

// StartLibrary serves a few pages on loopback, and a search in SearXNG's form that always finds them.
func StartLibrary() *httptest.Server {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /search", func(w http.ResponseWriter, r *http.Request) {
		var results []map[string]string
		for _, page := range libraryPages {
			opening, _, _ := strings.Cut(page.text, ". ")
			results = append(results, map[string]string{"url": "http://" + r.Host + page.path, "title": page.title, "content": opening})
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"results": results}) // Fails only if the client has gone.
	})
	for _, page := range libraryPages {
		mux.HandleFunc("GET "+page.path, func(w http.ResponseWriter, _ *http.Request) {
			_, _ = fmt.Fprintf(w, "<!doctype html><title>%[1]s</title><article><h1>%[1]s</h1><p>%s</p><p>A scripted demo page.</p></article>", page.title, page.text)
		})
	}
	return httptest.NewServer(mux)
}

var (
	callTag  = regexp.MustCompile(`(?:"tag": "|its tag is )(\w+)`)
	firstHit = regexp.MustCompile(`(?m)^http\S+`)
)

// WithResearch answers a prompt that offers tools by searching, reading the first hit and citing it.
func WithResearch(otherwise Script) Script {
	return func(prompt Prompt) Reply {
		whole := prompt.Whole()
		tag, address := callTag.FindStringSubmatch(whole), firstHit.FindString(whole)
		var text string
		switch call := "```json\n{\"tool\": %q, \"args\": {%q: %q}, \"tag\": %q}\n```"; {
		case tag == nil:
			return otherwise(prompt)
		case strings.Contains(whole, "- web_search("):
			text = "I will look that up.\n\n" + fmt.Sprintf(call, "web_search", "query", "safe payment retries", tag[1])
		case strings.Contains(whole, "Result of web_search:") && address != "":
			text = fmt.Sprintf(call, "fetch_page", "url", address, tag[1])
		case strings.Contains(whole, "Result of fetch_page:") && address != "":
			text = fmt.Sprintf("Send every retry with the **same idempotency key**, so that the server repeats its answer and does not charge twice ([source](%s)).", address) + demoLabel
		default:
			return otherwise(prompt)
		}
		return Reply{Text: text, Chunks: 6, ChunkGap: 60 * time.Millisecond}
	}
}
