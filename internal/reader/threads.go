package reader

import (
	"regexp"
	"strings"

	"golang.org/x/net/html"
)

var (
	posterNouns   = set("user username author poster member profile postprofile")
	profileLink   = regexp.MustCompile(`(?i)/(u|users?|members?|profiles?|people)[/.]|\buid[=-]`)
	questionNouns = set("question")
	answerNouns   = set("answer")
)

// opensPosts reports a passage in one of a run of posts, each with its poster and its text in the same kinds of box.
// A story is not, since it holds its own headline or differs in build from the comments under it.
func (o *outline) opensPosts(opening *passage) bool {
	const deepest = 8
	for b := opening.box; b != nil; b = b.parent {
		if b.hint == discussion {
			return false
		}
	}
	text := opening.box
	for text.parent != nil && !has(text.node, "class") {
		text = text.parent
	}
	for depth, post := 0, text.parent; depth < deepest && post != nil && post != o.root && !hasOwnHeadline(post.node); depth, post = depth+1, post.parent {
		poster := find(post.node, func(n *html.Node) bool { return n != post.node && namesPoster(n) })
		if poster == nil {
			continue
		}
		replies, prose := 0, post.prose
		for _, other := range post.parent.children {
			if other != post && other.hint == post.hint && kindOf(other) == kindOf(post) && isReply(other.node, poster, text.node) {
				replies, prose = replies+1, prose+other.prose
			}
		}
		if replies > 0 && 2*prose > o.root.prose {
			return true
		}
	}
	return false
}

// hasOwnHeadline tells a story or a teaser from a post, whose heading leads only to itself or its poster.
func hasOwnHeadline(post *html.Node) bool {
	return find(post, func(n *html.Node) bool {
		return n.Data == "h1" || (headingLevel(n) > 0 && find(n, func(link *html.Node) bool {
			return has(link, "href") && !strings.Contains(attr(link, "href"), "#") && !namesPoster(link)
		}) != nil)
	}) != nil
}

func namesPoster(n *html.Node) bool {
	return isCalled(n, posterNouns) || (n.Data == "a" && profileLink.MatchString(attr(n, "href")))
}

// isReply compares a post with the parts of the first. One with a headline of its own is another story.
func isReply(post, poster, text *html.Node) bool {
	return find(post, func(n *html.Node) bool { return kindOfNode(n) == kindOfNode(poster) && namesPoster(n) }) != nil &&
		find(post, func(n *html.Node) bool { return kindOfNode(n) == kindOfNode(text) }) != nil &&
		find(post, named("h2")) == nil && !hasOwnHeadline(post)
}

// opensQuestion reports a page that is mostly one question, asked before the passage at end, and what people said to it.
// An interview has many questions, and an advice column one answer.
func (o *outline) opensQuestion(end int) bool {
	var question *box
	questions, answers, prose, commented := 0, 0, 0, false
	o.root.each(func(b *box) bool {
		switch {
		case len(b.children) == 0 || b.prose == 0 || o.isBeside(b):
			return false
		case isCalled(b.node, questionNouns):
			question, questions = b, questions+1
		case question != nil && isCalled(b.node, answerNouns):
			answers++
		default:
			return true
		}
		prose += b.prose
		b.each(func(inner *box) bool { commented = commented || inner.hint == discussion; return !commented })
		return false
	})
	return questions == 1 && question.from < end && 2*prose > o.root.prose && (answers > 1 || commented)
}
