package reader

import (
	"regexp"
	"strings"

	"golang.org/x/net/html"
)

var (
	footnoteRoles = set("doc-footnote doc-endnote doc-endnotes doc-bibliography")
	footnoteNouns = set("footnote footnotes endnotes references")
	noteRoles     = set("note doc-notice doc-tip doc-example")
	noteNouns     = set("note sidenote admonition warning caution danger important deprecated")
	noteLabel     = regexp.MustCompile(`(?i)^\s*((note|warning|caution|danger|important|tip)\s*[:!]|(注意|警告|提示|注)\s*[:：])`)
	// frameWords name how a note is drawn, so they do not count against it.
	frameWords = strings.NewReplacer("aside", "", "banner", "", "footer", "")
)

func isFootnote(n *html.Node) bool {
	return footnoteRoles[attr(n, "role")] || isCalled(n, footnoteNouns)
}

// isNote reports a warning, a remark or a footnote: set apart from the text, but written by its author.
func isNote(n *html.Node) bool {
	named := isFootnote(n) || noteRoles[attr(n, "role")] || isCalled(n, noteNouns) ||
		(n.Data == "aside" && (noteLabel.MatchString(textOf(n)) || noteLabel.MatchString(attr(n, "aria-label")+":")))
	return named && hintIn(frameWords.Replace(attr(n, "class")+" "+attr(n, "id")), wordHints) == noHint && find(n, isField) == nil
}
