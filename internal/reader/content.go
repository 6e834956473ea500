package reader

import "golang.org/x/net/html"

// mainContent returns the page's main landmark, or failing that its body.
func mainContent(body *html.Node, _ string, _ bool) []*html.Node {
	if main := find(body, isMain); main != nil && !isBlank(main) {
		return []*html.Node{main}
	}
	return []*html.Node{body}
}
