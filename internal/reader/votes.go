package reader

import (
	"strings"
	"sync"

	readability "codeberg.org/readeck/go-readability/v2"
	distiller "github.com/markusmobius/go-domdistiller"
	"golang.org/x/net/html"
)

const (
	// Past these the libraries take too long, and density decides alone.
	mostNodesToPoll  = 9000
	mostWeightToPoll = 200_000
	// firstLabel starts a private-use plane. Each text that a library is given carries one character from it.
	firstLabel = 0xf0000
	majority   = 2
)

// extractors each return the part of a document that they take for its article, or nil.
var extractors = []func(document *html.Node) *html.Node{
	func(document *html.Node) *html.Node {
		parser := readability.NewParser()
		article, _ := parser.ParseAndMutate(document, nil) // A failure is a vote for nothing.
		return article.Node
	},
	func(document *html.Node) *html.Node {
		if result, err := distiller.Apply(document, &distiller.Options{SkipPagination: true}); err == nil {
			return result.Node
		}
		return nil
	},
}

// poll has Readability, DOM Distiller and densest each vote for the passages that it would keep.
// What the libraries return has lost much of the page's structure, so only their choice is used.
func (o *outline) poll(title string) {
	share := majority
	if o.nodes <= mostNodesToPoll && o.root.size <= mostWeightToPoll {
		share = 1
		o.pollExtractors(title)
	}
	o.densest().each(func(b *box) bool {
		if o.isBeside(b) {
			return false
		}
		for _, p := range b.own {
			if !p.mostlyLinks() {
				p.votes += share
			}
		}
		return true
	})
}

func (o *outline) pollExtractors(title string) {
	labels := map[*html.Node]rune{}
	for _, p := range o.all {
		for _, text := range p.texts {
			labels[text] = firstLabel + rune(len(labels))
		}
	}
	// Comments and teasers are what most often draws a library away from a short article.
	omitted := map[*html.Node]bool{}
	o.root.each(func(b *box) bool {
		if (b.hint == discussion || b.hint == teasers) && o.isBeside(b) {
			omitted[b.node] = true
		}
		return !omitted[b.node]
	})
	ballots := make([]map[rune]bool, len(extractors))
	var running sync.WaitGroup
	for i, extract := range extractors {
		running.Go(func() {
			defer func() { _ = recover() }() // A library that cannot cope with a page abstains.
			ballots[i] = labelsIn(extract(labelled(o.root.node, title, labels, omitted)))
		})
	}
	running.Wait()
	for _, p := range o.all {
		for _, ballot := range ballots {
			kept := 0
			for _, text := range p.texts {
				if ballot[labels[text]] {
					kept += weight(text.Data)
				}
			}
			if 2*kept > p.size {
				p.votes++
			}
		}
	}
}

// labelled makes a document of a copy of body.
func labelled(body *html.Node, title string, labels map[*html.Node]rune, omitted map[*html.Node]bool) *html.Node {
	var clone func(n *html.Node) *html.Node
	clone = func(n *html.Node) *html.Node {
		twin := &html.Node{Type: n.Type, Data: n.Data, DataAtom: n.DataAtom}
		for _, a := range n.Attr {
			if !strings.HasPrefix(a.Key, " ") && a.Key != "style" && a.Key != "aria-hidden" {
				twin.Attr = append(twin.Attr, a)
			}
		}
		if label, ok := labels[n]; ok {
			words := strings.TrimLeft(n.Data, " \t\n")
			twin.Data = n.Data[:len(n.Data)-len(words)] + string(label) + words
		}
		for child := range n.ChildNodes() {
			if !omitted[child] {
				twin.AppendChild(clone(child))
			}
		}
		return twin
	}
	document, root, head, name := &html.Node{Type: html.DocumentNode}, element("html"), element("head"), element("title")
	name.AppendChild(textNode(title))
	head.AppendChild(name)
	root.AppendChild(head)
	root.AppendChild(clone(body))
	document.AppendChild(root)
	return document
}

func labelsIn(article *html.Node) map[rune]bool {
	found := map[rune]bool{}
	for _, r := range textOf(article) {
		if r >= firstLabel {
			found[r] = true
		}
	}
	return found
}

// densest finds the box in which prose most outweighs everything else.
func (o *outline) densest() *box {
	best, bestScore := o.root, 0
	var score func(b *box, discount int) int
	score = func(b *box, discount int) int {
		beside := o.isBeside(b)
		if beside {
			discount *= 4
		}
		total := 0
		for _, p := range b.own {
			switch {
			case p.isProse():
				total += p.size - p.linked
			case p.mostlyLinks():
				total -= 2 * p.size
			}
		}
		for _, child := range b.children {
			total += score(child, min(discount, 16))
		}
		// A wider box has to add something worth having.
		if adjusted := total / discount; adjusted > bestScore && (!b.holds(best) || adjusted > bestScore+bestScore/8) {
			best, bestScore = b, adjusted
		}
		if beside {
			return min(total, 0) / 4
		}
		return total
	}
	score(o.root, 1)
	return best
}

// isBeside believes a hint, except on a box so large that it must be laying out the page.
func (o *outline) isBeside(b *box) bool {
	switch b.hint {
	case noHint:
		return false
	case discussion, teasers:
		return find(b.node, named("h1")) == nil
	default:
		return 2*b.prose <= o.root.prose && (b.prose < 10*leastProse || find(b.node, named("h1")) == nil)
	}
}
