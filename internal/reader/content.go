package reader

import (
	"slices"

	"golang.org/x/net/html"
)

// mainContent prunes a page to its article or, if it is not one, to all but the site around it.
// bare also leaves out what only accompanies an article's text: its headline, captions and lone links.
func (v view) mainContent(title string, bare bool) []*html.Node {
	if v.claim == storyClaim {
		for _, paragraph := range outermost(v.body, named("p")) {
			dropHoverCards(paragraph)
		}
		dropNextStories(v.body, title)
	}
	o := newOutline(v.body)
	if isThread := o.markDiscussion(title, v.claim == storyClaim || bare); isThread {
		return o.withoutSite()
	}
	o.markTeasers(title)
	o.poll(title)
	o.weighCore()
	if a := o.article(v.claim, bare); a != nil {
		return a.parts(title)
	}
	return o.withoutSite()
}

// weighCore totals the agreed prose, then again without any that a hint puts aside.
func (o *outline) weighCore() {
	var total func(b *box, believe bool) int
	whole := 0
	total = func(b *box, believe bool) int {
		if believe && b.hint != noHint && (2*b.core <= whole || b.hint == teasers || b.isMinor()) {
			b.each(func(inner *box) bool { inner.core = 0; return true })
			return 0
		}
		b.core = 0
		for _, p := range b.own {
			if p.isAgreedProse() {
				b.core += p.size
			}
		}
		for _, child := range b.children {
			b.core += total(child, believe)
		}
		return b.core
	}
	whole = total(o.root, false)
	total(o.root, true)
}

// isMinor reports a little prose beside much other text, as an author's note is beside a poem.
func (b *box) isMinor() bool {
	return b.core < 2*leastArticle && 2*b.size < b.parent.size-b.parent.linked && b.parent.prose == b.prose
}

// markTeasers finds runs of short pieces that each begin with a link to somewhere else.
func (o *outline) markTeasers(title string) {
	const fewest = 3
	o.root.each(func(b *box) bool {
		var cards []*box
		size := 0
		for _, child := range b.children {
			if o.isTeaser(child) {
				cards, size = append(cards, child), size+child.size
			}
		}
		if len(cards) >= fewest && 4*size > 3*b.size && b.hint <= caption && b != o.root && (!authored[b.node.Data] || !b.parent.hasParagraphs) &&
			!isFootnote(b.node) && !isFootnote(b.parent.node) && !o.isWrittenList(b) && !o.areEntries(b, cards, title) {
			b.hint = teasers
		}
		return b.hint != teasers
	})
}

func (o *outline) isTeaser(b *box) bool {
	const leastHeadline, longest = 15, 10 * leastProse
	inside := o.passages(b)
	return b.size < longest && b.node.Data != "p" && b.node.Data != "tr" &&
		slices.ContainsFunc(inside[:min(len(inside), 3)], func(p *passage) bool { return p.opensWithLink && p.linked >= leastHeadline })
}

// landmark is the page's main element, if it has exactly one with something in it.
func (o *outline) landmark() *box {
	var found []*box
	o.root.each(func(b *box) bool {
		if isMain(b.node) && b.size+b.fields > 0 {
			found = append(found, b)
		}
		return !isMain(b.node)
	})
	if len(found) != 1 {
		return o.root
	}
	return found[0]
}

// withoutSite reads an app, a form, a listing or a short page: everything but the site's own furniture.
func (o *outline) withoutSite() []*html.Node {
	scope := o.landmark()
	var site []*box
	size := 0
	scope.each(func(b *box) bool {
		if b == scope || !isSite(b, scope == o.root) || (b.fields > 1 && 2*b.fields > scope.fields) || 2*b.prose > max(scope.prose, 20*leastProse) ||
			find(b.node, named("h1")) != nil {
			return true
		}
		site, size = append(site, b), size+b.size
		return false
	})
	if size < scope.size || scope.fields > 0 {
		for _, b := range site {
			remove(b.node)
		}
	}
	var parts []*html.Node
	if headline := find(o.root.node, named("h1")); headline != nil && find(scope.node, named("h1")) == nil && find(headline, named("a")) == nil {
		parts = append(parts, headline)
	}
	parts = append(parts, scope.node)
	// An open dialog is what the user is looking at.
	o.root.each(func(b *box) bool {
		if isDialog(b.node) && b != scope && b.hint != furniture {
			parts = append(parts, b.node)
		}
		return b != scope && !isDialog(b.node)
	})
	return parts
}

// isSite tells the site's header or footer from that of a card or a form.
func isSite(b *box, outsideMain bool) bool {
	topLevel := outsideMain
	for above := b.parent; above != nil && topLevel; above = above.parent {
		tag := above.node.Data
		topLevel = tag != "article" && tag != "section" && tag != "form" && tag != "li" && tag != "dialog"
	}
	switch tag := b.node.Data; {
	case tag == "aside" || tag == "footer":
		return topLevel
	case tag == "header":
		return topLevel && b.mostlyLinks()
	case b.hint == aside:
		return topLevel && b.mostlyLinks() && hintIn(attr(b.node, "class")+" "+attr(b.node, "id"), sideWords) != noHint
	}
	return b.hint == furniture && (b.fields == 0 || topLevel)
}
