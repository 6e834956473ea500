package reader

import (
	"strings"

	"golang.org/x/net/html"
)

// leastProse is the weight of a sentence or so.
const leastProse = 60

// passage is a run of inline content between two block boundaries: a paragraph, however it is marked up.
type passage struct {
	box   *box
	texts []*html.Node
	// size is its weight, of which linked is in links.
	size, linked  int
	opensWithLink bool
	// place is its index in the outline.
	place int
	// votes counts the extractors that kept it.
	votes int
}

func (p *passage) mostlyLinks() bool { return 2*p.linked > p.size }
func (p *passage) isProse() bool     { return p.size >= leastProse && !p.mostlyLinks() }

func (p *passage) isAgreedProse() bool { return p.votes >= majority && p.isProse() }

// box is a block element, or an inline one that has a part to play.
type box struct {
	node     *html.Node
	parent   *box
	children []*box
	// own are the passages directly in it. Those at any depth are all[from:to] of the outline.
	own      []*passage
	from, to int
	// These are totals, at any depth.
	size, linked, prose, fields int
	// core is the weight of the prose that is agreed to be the article.
	core int
	hint hint
	// hasParagraphs says that it holds a p of prose directly.
	hasParagraphs bool
}

func (b *box) mostlyLinks() bool { return 2*b.linked > b.size }

// each visits b and, while visit says so, the boxes inside it.
func (b *box) each(visit func(*box) bool) {
	if visit(b) {
		for _, child := range b.children {
			child.each(visit)
		}
	}
}

func (b *box) holds(inner *box) bool {
	for ; inner != nil; inner = inner.parent {
		if inner == b {
			return true
		}
	}
	return false
}

// outline is a page measured as boxes and passages.
type outline struct {
	root  *box
	all   []*passage
	nodes int
	// open is the passage that more text would join.
	open *passage
}

func newOutline(body *html.Node) *outline {
	o := &outline{root: &box{node: body}}
	o.fill(o.root, false)
	return o
}

func (o *outline) fill(b *box, inLink bool) {
	b.from, o.open = len(o.all), nil
	o.measure(b.node, b, inLink)
	b.to, o.open = len(o.all), nil
	for _, p := range b.own {
		b.size, b.linked = b.size+p.size, b.linked+p.linked
		if p.isProse() {
			b.prose += p.size
		}
	}
	for _, child := range b.children {
		b.hasParagraphs = b.hasParagraphs || (child.node.Data == "p" && child.prose > 0)
		b.size, b.linked, b.prose, b.fields = b.size+child.size, b.linked+child.linked, b.prose+child.prose, b.fields+child.fields
	}
}

func (o *outline) measure(parent *html.Node, b *box, inLink bool) {
	for n := parent.FirstChild; n != nil; n = n.NextSibling {
		o.nodes++
		switch {
		case n.Type == html.TextNode:
			o.addText(n, b, inLink)
		case isField(n):
			b.fields++
		case n.Data == "svg" || n.Data == "button":
		default:
			link := inLink || (n.Data == "a" && has(n, "href") && !strings.HasPrefix(attr(n, "href"), "mailto:") && !isAnchor(n))
			hint := hintOf(n)
			// A word in a sentence is part of it, whatever its class says.
			if !isBlock(n) && (hint == noHint || (o.open != nil && hint != caption)) {
				o.measure(n, b, link)
				continue
			}
			child := &box{node: n, parent: b, hint: hint}
			b.children = append(b.children, child)
			o.fill(child, link)
		}
	}
}

// isAnchor reports a heading's link to itself.
func isAnchor(link *html.Node) bool {
	return headingLevel(link.Parent) > 0 && strings.HasPrefix(attr(link, "href"), "#")
}

func (o *outline) addText(n *html.Node, b *box, inLink bool) {
	size := weight(n.Data)
	if size == 0 || (size < 8 && strings.TrimSpace(n.Data) == "") {
		return
	}
	if o.open == nil {
		o.open = &passage{box: b, place: len(o.all), opensWithLink: inLink}
		b.own, o.all = append(b.own, o.open), append(o.all, o.open)
	}
	o.open.texts = append(o.open.texts, n)
	o.open.size += size
	// An address that is spelled out is there to be read.
	if inLink && !strings.HasPrefix(n.Data, "http") && !strings.HasPrefix(n.Data, "www.") {
		o.open.linked += size
	}
}

func (o *outline) passages(b *box) []*passage { return o.all[b.from:b.to] }

// firstBox returns the first box whose element matches, or nil.
func (o *outline) firstBox(matches func(*html.Node) bool) (found *box) {
	o.root.each(func(b *box) bool {
		if found == nil && matches(b.node) {
			found = b
		}
		return found == nil
	})
	return found
}
