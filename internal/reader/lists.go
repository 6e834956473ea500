package reader

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/html"
)

var (
	ingredientNouns   = set("ingredient ingredients")
	ingredientHeading = regexp.MustCompile(`(?i)^(ingr[eé]dient(s|es|i)|zutaten|ингредиенты|食材|用料|材料)[\s\pP]*$`)
	entryNumber       = regexp.MustCompile(`^\s*#?\d{1,3}[.)、:]`)
)

func isList(n *html.Node) bool { return n.Data == "ul" || n.Data == "ol" }

// headingOver is the heading that comes straight before b, or nil.
func (o *outline) headingOver(b *box) *box {
	if b.from == 0 || headingLevel(o.all[b.from-1].box.node) == 0 {
		return nil
	}
	return o.all[b.from-1].box
}

// isWrittenList tells a list of things under a heading from a list of other pages: its links are names, with words beside them.
func (o *outline) isWrittenList(b *box) bool {
	const longestName = 25
	if !isList(b.node) || len(b.children) < 2 || o.headingOver(b) == nil {
		return false
	}
	worded := 0
	for _, item := range b.children {
		if item.linked > longestName || find(item.node, func(n *html.Node) bool { return n.Data == "time" || hintOf(n) != noHint }) != nil {
			return false
		}
		if hasUnlinkedWord(item.node) {
			worded++
		}
	}
	return 2*worded >= len(b.children)
}

func hasUnlinkedWord(n *html.Node) bool {
	for child := range n.ChildNodes() {
		if (child.Type == html.TextNode && strings.ContainsFunc(child.Data, unicode.IsLetter)) || (child.Data != "a" && hasUnlinkedWord(child)) {
			return true
		}
	}
	return false
}

// ingredients is a recipe's list of them, or nil.
func (o *outline) ingredients() (found *box) {
	o.root.each(func(b *box) bool {
		if found == nil && isList(b.node) && len(b.children) > 1 && b.linked < b.size {
			heading := o.headingOver(b)
			if isCalled(b.node, ingredientNouns) || isCalled(b.parent.node, ingredientNouns) || isCalled(b.children[0].node, ingredientNouns) ||
				(heading != nil && ingredientHeading.MatchString(squeeze(textOf(heading.node)))) {
				found = b
			}
		}
		return found == nil && (b.hint == teasers || !o.isBeside(b))
	})
	return found
}

// areEntries tells the cards of a listicle from teasers: they are most of the page's prose, and are numbered or counted in its title.
func (o *outline) areEntries(list *box, cards []*box, title string) bool {
	if 2*list.prose <= o.root.prose {
		return false
	}
	counted := slices.Contains(strings.FieldsFunc(title, func(r rune) bool { return !unicode.IsDigit(r) }), strconv.Itoa(len(cards)))
	return !slices.ContainsFunc(cards, func(card *box) bool {
		return card.prose == 0 || (!counted && !entryNumber.MatchString(textOf(card.node)))
	})
}

// headsEntry reports a heading, linked or not, that names one of several like parts of the article.
func (a *article) headsEntry(b *box) bool {
	if b.size == 0 || b.to > a.last || headingLevel(a.all[b.from].box.node) == 0 || a.all[b.from].box.size != b.size {
		return false
	}
	if entry := b.parent; entry != a.body && b.from-entry.from < 2 && a.hasLikeEntry(entry) {
		return true
	}
	return entryNumber.MatchString(textOf(b.node))
}

// hasLikeEntry looks only at the nearest siblings, which allows for an advertisement between two entries.
func (a *article) hasLikeEntry(entry *box) bool {
	const reach = 3
	siblings := entry.parent.children
	at, _ := slices.BinarySearchFunc(siblings, entry.from, func(b *box, from int) int { return b.from - from })
	return slices.ContainsFunc(siblings[max(at-reach, 0):min(at+reach+1, len(siblings))], func(other *box) bool {
		return other != entry && other.core > 0 && kindOf(other) == kindOf(entry) &&
			slices.ContainsFunc(a.passages(other)[:min(other.to-other.from, 2)], func(p *passage) bool { return headingLevel(p.box.node) > 0 })
	})
}
