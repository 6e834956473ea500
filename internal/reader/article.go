package reader

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// leastArticle is the weight of agreed prose below which a page is not treated as an article.
const leastArticle = 300

// article is the pruning of a page that has one.
type article struct {
	*outline
	// body holds the article's prose, and scope whatever else may belong to it.
	body, scope *box
	// first and last are the places of its first and last agreed prose.
	first, last int
	// start is the place after its headline, or else first.
	start int
	// strict is for a story on a busy site, where whatever is in doubt is clutter.
	// Elsewhere, as in a manual or a product's page, it is more likely to be content.
	strict bool
	bare   bool
	// These are false for a gallery or a photo diary, whose captions are its text.
	dropsCaptions, guessesCaptions bool
}

// article returns nil for a page that is not one.
func (o *outline) article(says claim, bare bool) *article {
	claimed := says == storyClaim
	if o.root.core < leastArticle && (!claimed || o.root.core < leastArticle/2) {
		return nil
	}
	a := &article{outline: o, body: o.root, scope: o.landmark(), bare: bare}
	for !isGrid(a.body) {
		at := slices.IndexFunc(a.body.children, func(b *box) bool { return 100*b.core >= 92*o.root.core && len(b.children) > 0 })
		if at < 0 {
			break
		}
		a.body = a.body.children[at]
	}
	if !a.scope.holds(a.body) {
		a.scope = o.root
	}
	if !claimed && a.isListing() {
		return nil
	}
	a.first = -1
	for i, p := range o.passages(a.body) {
		if p.isAgreedProse() && p.box.core > 0 {
			if a.last = a.body.from + i; a.first < 0 {
				a.first = a.last
			}
		}
	}
	a.strict = claimed || (says != recordClaim && a.isUnclaimedStory())
	if list := o.ingredients(); a.strict && list != nil {
		a.strict, a.scope = false, a.recipe(list)
	}
	if !a.strict {
		a.body = a.scope
	}
	if a.strict && bare {
		marked, unmarked := a.captionWeights()
		a.dropsCaptions, a.guessesCaptions = 2*marked < a.body.size, 6*unmarked < a.body.size
	}
	return a
}

// recipe is the box that holds both a recipe's prose and its ingredients. Its short lines are the point, so it is read as a manual is.
func (a *article) recipe(ingredients *box) *box {
	shared := a.body
	for !shared.holds(ingredients) {
		shared = shared.parent
	}
	for b := shared; b != nil; b = b.parent {
		if b.node.Data == "article" {
			return b
		}
	}
	return shared
}

// isGrid reports a table of values, which is kept whole so that each stays under its own column.
func isGrid(b *box) bool {
	return b.node.Data == "table" && holdsData(b.node) &&
		!slices.ContainsFunc(outermost(b.node, isCell), func(cell *html.Node) bool { return 2*weight(textOf(cell)) > b.size && laysOut(cell) })
}

// isUnclaimedStory reports a page that does not say it is an article, but is built like one on a busy site.
func (a *article) isUnclaimedStory() bool {
	// A reference gives its terms anchors, and has examples.
	if find(a.body.node, func(n *html.Node) bool { return n.Data == "dt" && has(n, "id") }) != nil && find(a.body.node, named("pre")) != nil {
		return false
	}
	// Only a site with many pages has this weight of links, or this many nodes, around its text.
	const busyLinks, busyNodes = 300, 800
	busy := a.root.linked-a.body.linked >= busyLinks || (a.nodes > busyNodes && a.body != a.root)
	long, agreed := a.root.core >= 4*leastArticle, 2*a.root.core > a.plainProse()
	if a.scope == a.root {
		return busy && (long || agreed)
	}
	// The page has marked its own content, so only a reading of the bare text looks closer.
	return a.bare && busy && long && agreed
}

func (a *article) captionWeights() (marked, unmarked int) {
	a.body.each(func(b *box) bool {
		for i, child := range b.children {
			if child.hint == caption {
				marked += child.size
			} else if isUnmarkedCaption(child, b.children[max(i-1, 0)]) {
				unmarked += child.size
			}
		}
		return b.core > 0
	})
	return marked, unmarked
}

// plainProse is the weight of the prose that no hint puts aside.
func (o *outline) plainProse() int {
	prose := o.root.prose
	o.root.each(func(b *box) bool {
		beside := o.isBeside(b)
		if beside {
			prose -= b.prose
		}
		return !beside
	})
	return prose
}

// isListing notices a page whose prose only introduces its teasers.
func (a *article) isListing() bool {
	size := 0
	a.scope.each(func(b *box) bool {
		if b.hint == teasers {
			size += b.prose
		}
		return b.hint == noHint
	})
	return size > a.root.core && a.root.core < 3*leastArticle
}

func (a *article) parts(title string) []*html.Node {
	var parts []*html.Node
	headline := a.headline(title)
	if a.start = a.first; headline != nil {
		a.start = headline.to
	}
	if headline != nil && (a.strict || !a.body.holds(headline)) {
		if remove(headline.node); !a.bare || !a.strict {
			parts = append(parts, headline.node)
		}
	}
	a.prune(a.body)
	var heading *box
	a.scope.each(func(b *box) bool {
		isLede := !a.bare && headline != nil && b.from >= headline.to && b.to <= a.body.from && len(b.children) == 0 && b.prose > 0 && a.all[b.from].votes > 0
		switch {
		case b == a.body:
			parts, heading = append(parts, b.node), nil
		case b.holds(a.body):
			return true
		case b.hint != noHint || b == headline:
		case isLede:
			parts = append(parts, b.node)
		case headingLevel(b.node) > 0:
			heading = b
		case a.near(b) && b.fields == 0 && (a.isExhibit(b) || (b.from >= a.body.to && isFootnote(b.node))):
			if heading != nil && b.from-heading.to < 2 {
				parts = append(parts, heading.node)
			}
			parts, heading = append(parts, b.node), nil
		default:
			return true
		}
		return false
	})
	return parts
}

// near reports a box that is no more than a few passages from the body.
func (a *article) near(b *box) bool {
	const few = 4
	return b.from <= a.body.to+few && b.to >= a.body.from-few
}

// headline is the heading before the article's prose that the title repeats, or else the last top one.
func (a *article) headline(title string) (found *box) {
	inTitle := false
	a.root.each(func(b *box) bool {
		level := headingLevel(b.node)
		if (level > 0 || len(b.children) == 0) && b.size > 0 && b.from <= a.first && b.size < 5*leastProse && !b.holds(a.body) {
			text := squeeze(textOf(b.node))
			if repeated := strings.Contains(title, text) && 2*len(text) > len(title); repeated && (level > 0 || a.body.holds(b)) {
				found, inTitle = b, true
			} else if level == 1 && !inTitle {
				found = b
			}
		}
		return level == 0 && b.from <= a.first
	})
	return found
}

// isExhibit reports code, a table, a list of terms, a form or a frame. Extractors lose these, and a page that has one means it to be read.
func (a *article) isExhibit(b *box) bool {
	switch n := b.node; n.Data {
	case "pre":
		return true
	case "table":
		return holdsData(n) && (!a.strict || (!b.mostlyLinks() && find(n, named("th")) != nil))
	case "dl":
		return len(outermost(n, named("dt"))) > 1 && 4*b.linked < b.size && find(n, named("img")) == nil
	case "form", "fieldset":
		return !a.strict || (!a.bare && a.body.holds(b))
	default:
		return has(n, frameMark) && !b.mostlyLinks()
	}
}
