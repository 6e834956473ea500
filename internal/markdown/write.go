package markdown

import (
	"iter"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	goldmarktext "github.com/yuin/goldmark/text"
)

var markup = regexp.MustCompile("[\\\\`*\\[\\]<>|#~$]|&#?\\w+;|\\b_|_\\b")

// Plain puts text on one line, where it can be nothing but text.
func Plain(text string) string { return markup.ReplaceAllString(squeeze(text), `\$0`) }

// Contained keeps a message's markdown, but not its power over the rest of a
// document: an open code block is closed, and HTML stays text. A table keeps all its words.
func Contained(source string) string { return CloseFences(escapeStrays(source)) }

// Quoted is Contained, as a block quote.
func Quoted(source string) string { return "> " + strings.ReplaceAll(Contained(source), "\n", "\n> ") }

// Fence makes a code block that code cannot end early.
func Fence(code, language string) string {
	fence := strings.Repeat("`", max(3, longestBackticks(code)+1))
	return fence + language + "\n" + strings.TrimRight(code, "\n") + "\n" + fence
}

// Artifact names a reply's document, with its link if that is a web address, and its text if known.
func Artifact(title, address, text string) string {
	name := Plain(title)
	if link := WebAddress(address); link != "" {
		name = "[" + name + "](<" + link + ">)"
	}
	if text == "" {
		return "**Artifact: " + name + "**"
	}
	return "**Artifact: " + name + "**\n\n" + Fence(text, "")
}

// WebAddress returns an http or https address in a form that is safe to link, or else "".
func WebAddress(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || (parsed.Scheme != "http" && parsed.Scheme != "https") || parsed.Host == "" {
		return ""
	}
	return strings.NewReplacer("<", "%3C", ">", "%3E", " ", "%20", `\`, "%5C").Replace(parsed.String())
}

// escapeStrays makes text of the HTML tags outside code and math, and of the pipes that a table has no column for.
func escapeStrays(source string) string {
	if pathological(source) {
		if strings.Contains(source, "<") {
			return Fence(source, "")
		}
		return source
	}
	document, source := parse(source)
	var escapes []edit
	for node := range descendants(document) {
		var segments []goldmarktext.Segment
		switch node := node.(type) {
		case *ast.RawHTML:
			segments = node.Segments.Sliced(0, node.Segments.Len())
		case *ast.HTMLBlock:
			if segments = slices.Clone(node.Lines().Sliced(0, node.Lines().Len())); node.HasClosure() {
				segments = append(segments, node.ClosureLine)
			}
		}
		for _, segment := range segments {
			if raw := source[segment.Start:segment.Stop]; !harmlessTag.MatchString(raw) {
				for i := range len(raw) {
					if raw[i] == '<' {
						escapes = append(escapes, edit{segment.Start + i, segment.Start + i + 1, "&lt;"})
					}
				}
			}
		}
	}
	return edited(source, escapes)
}

func descendants(root ast.Node) iter.Seq[ast.Node] {
	return func(yield func(ast.Node) bool) {
		_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // Never fails.
			if entering && !yield(node) {
				return ast.WalkStop, nil
			}
			return ast.WalkContinue, nil
		})
	}
}
