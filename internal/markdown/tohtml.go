package markdown

import (
	"regexp"
	"strings"
	"sync"

	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
)

// Past these, parsing can take far more than linear time, so the text is shown plain.
const (
	maxNesting        = 64
	maxParagraphMarks = 4000
	maxEscapedPipes   = 10_000
)

// ToHTML renders untrusted markdown as HTML that runs nothing and loads nothing.
func ToHTML(source string) string { return Pictures(nil).ToHTML(source) }

var nestingMarkers = regexp.MustCompile(`^(?:[ \t]*(?:>|[-*+][ \t]|\d+[.)][ \t]))*`)

func pathological(source string) bool {
	marks := 0
	for line := range strings.Lines(source) {
		if strings.TrimSpace(line) == "" {
			marks = 0
		}
		markers := nestingMarkers.FindString(line)
		if markers != "" && !strings.Contains(markers, ">") || strings.HasPrefix(line, "|") {
			marks = 0 // A list item or a table row is parsed on its own.
		}
		for _, mark := range []string{"[", "*", "_", "`", "$", "<", "~", `\(`} {
			marks += strings.Count(line, mark)
		}
		if len(strings.Fields(markers))+strings.Count(markers, ">") > maxNesting || marks > maxParagraphMarks {
			return true
		}
	}
	return strings.Count(source, `\|`) > maxEscapedPipes
}

var newRenderer = sync.OnceValue(func() goldmark.Markdown {
	return goldmark.New(
		goldmark.WithExtensions(
			extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
			extension.Linkify, extension.TaskList, extension.Footnote,
		),
		goldmark.WithParserOptions(
			parser.WithBlockParsers(util.Prioritized(mathBlockParser{}, 650), util.Prioritized(latexBlockParser{}, 650)),
			parser.WithParagraphTransformers(util.Prioritized(strayPipeFinder{}, 150)),
			parser.WithInlineParsers(
				util.Prioritized(mathInlineParser{}, 150),
				util.Prioritized(latexInlineParser{}, 150),
				util.Prioritized(cjkBoldParser{parser.NewEmphasisParser()}, 450),
				util.Prioritized(strikeParser{extension.NewStrikethroughParser()}, 500),
			),
		),
		goldmark.WithRendererOptions(
			goldmarkhtml.WithHardWraps(),
			renderer.WithNodeRenderers(util.Prioritized(nodeRenderer{}, 100), util.Prioritized(extension.NewStrikethroughHTMLRenderer(), 500)),
		),
	)
})

var newSanitizer = sync.OnceValue(func() *bluemonday.Policy {
	policy := bluemonday.NewPolicy()
	policy.AllowElements("p", "br", "hr", "h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "li", "blockquote", "pre", "code",
		"em", "strong", "del", "sup", "sub", "span", "div", "table", "thead", "tbody", "tr", "th", "td")
	policy.AllowAttrs("start").Matching(bluemonday.Integer).OnElements("ol")
	policy.AllowAttrs("align").Matching(regexp.MustCompile(`^(left|center|right)$`)).OnElements("th", "td")
	policy.AllowAttrs("class").Matching(regexp.MustCompile(`^(md-[a-z-]+|hl-[a-z0-9]+|footnotes)$`)).OnElements("span", "div", "pre", "a")
	policy.AllowAttrs("type").Matching(regexp.MustCompile(`^checkbox$`)).OnElements("input")
	policy.AllowAttrs("checked", "disabled").OnElements("input")

	policy.AllowAttrs(pictureAttribute).Matching(regexp.MustCompile(`^[0-9a-f]{64}$`)).OnElements("img")
	policy.AllowAttrs("alt").OnElements("img")

	policy.AllowAttrs("href").OnElements("a")
	policy.AllowURLSchemes("http", "https", "mailto")
	policy.RequireNoReferrerOnLinks(true)
	policy.AddTargetBlankToFullyQualifiedLinks(true)

	mathML := strings.Fields("math semantics annotation mrow mi mn mo ms mtext mspace msub msup msubsup mfrac msqrt mroot " +
		"mover munder munderover mtable mtr mtd mstyle mpadded mphantom menclose merror mmultiscripts mprescripts none")
	policy.AllowNoAttrs().OnElements(mathML...)
	policy.AllowAttrs(strings.Fields("display displaystyle mathvariant stretchy fence form largeop movablelimits accent accentunder " +
		"linethickness columnalign rowalign columnspacing rowspacing width lspace rspace scriptlevel minsize maxsize notation")...).
		Matching(regexp.MustCompile(`^[\w .%-]{1,40}$`)).OnElements(mathML...)
	return policy
})
