package reader

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// replyLabel is what a site puts under each reader's comment.
var replyLabel = regexp.MustCompile(`(?i)^[\s\pP]*(reply|antworten|répondre|responder|rispondi|ответить|回复|回覆|返信)[\s\pP]*$`)

// isHeadline reports a top heading that the page's title repeats.
func isHeadline(n *html.Node, title string) bool {
	if n.Data != "h1" {
		return false
	}
	text := squeeze(textOf(n))
	return strings.Contains(title, text) && 3*len(text) > len(title)
}

// dropNextStories removes the whole articles that a site appends to the one that the title names.
func dropNextStories(body *html.Node, title string) {
	isStory := func(n *html.Node) bool { return n.Data == "article" && len(outermost(n, named("h1"))) == 1 }
	stories := outermost(body, isStory)
	if len(stories) > 1 && isHeadline(find(stories[0], named("h1")), title) && weight(textOf(stories[0])) > 2*leastArticle {
		for _, next := range stories[1:] {
			remove(next)
		}
	}
}

// markDiscussion corrects the hints by place: comments follow something, so what
// comes straight after the headline is the page itself, and unnamed ones can be told by their shape.
// A thread is a page whose own text is the first of its comments.
func (o *outline) markDiscussion(title string, findUnnamed bool) (isThread bool) {
	headline := o.firstBox(func(n *html.Node) bool { return isHeadline(n, title) })
	titled := headline != nil
	if !titled {
		if headline = o.firstBox(named("h1")); headline == nil {
			return false
		}
	}
	lead, opening, end := 0, (*passage)(nil), headline.to
	for ; end < len(o.all) && lead < leastArticle; end++ {
		p := o.all[end]
		if lead += p.size - p.linked; opening == nil && p.isProse() {
			opening = p
		}
	}
	if opening != nil && (o.opensPosts(opening) || o.opensQuestion(end)) {
		return true
	}
	if !titled {
		return false // It may be the site's name, which says nothing of where the page's own text starts.
	}
	// own holds the hint of each kind of box that the page's own text is in.
	own := map[string]hint{}
	if opening != nil {
		for b := opening.box; b != nil; b = b.parent {
			own[kindOf(b)] = max(own[kindOf(b)], b.hint)
		}
	}
	o.root.each(func(b *box) bool {
		switch {
		case b.hint == discussion && own[kindOf(b)] == discussion:
			b.hint, isThread = noHint, isThread || (b.from > opening.place && b.prose > 0)
		case findUnnamed && b.hint == noHint && b.from >= end && o.holdsReplies(b, own):
			b.hint = discussion
		}
		return true
	})
	return isThread
}

func kindOf(b *box) string { return kindOfNode(b.node) }

func kindOfNode(n *html.Node) string {
	first, _, _ := strings.Cut(strings.TrimSpace(attr(n, "class")), " ")
	return n.Data + "." + first
}

// holdsReplies reports a box made of pieces that each offer a reply, and are unlike the page's own text.
func (o *outline) holdsReplies(b *box, own map[string]hint) bool {
	const fewest = 2
	count, size := 0, 0
	for _, child := range b.children {
		if _, alike := own[kindOf(child)]; !alike && child.prose > 0 && slices.ContainsFunc(o.passages(child), offersReply) {
			count, size = count+1, size+child.size
		}
	}
	return count >= fewest && 4*size > 3*b.size
}

func offersReply(p *passage) bool {
	return p.size < leastProse && slices.ContainsFunc(p.texts, func(text *html.Node) bool { return replyLabel.MatchString(text.Data) })
}
