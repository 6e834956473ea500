package markdown

import (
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
// document: an open code block is closed, and HTML stays text.
func Contained(source string) string { return CloseFences(escapeHTML(source)) }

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

// escapeHTML makes text of the HTML tags in markdown, outside code and math.
func escapeHTML(source string) string {
	if !strings.Contains(source, "<") {
		return source
	}
	if pathological(source) {
		return Fence(source, "")
	}
	var starts []int
	document := newRenderer().Parser().Parse(goldmarktext.NewReader([]byte(source)))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // Never fails.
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
			if raw := source[segment.Start:segment.Stop]; entering && !harmlessTag.MatchString(raw) {
				for i := range len(raw) {
					if raw[i] == '<' {
						starts = append(starts, segment.Start+i)
					}
				}
			}
		}
		return ast.WalkContinue, nil
	})
	slices.Sort(starts)
	var out strings.Builder
	from := 0
	for _, start := range slices.Compact(starts) {
		out.WriteString(source[from:start] + "&lt;")
		from = start + 1
	}
	return out.String() + source[from:]
}
