package orchestrator

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// maxFilesWithEarlier is the fewest files that a site is known to take with one prompt.
const maxFilesWithEarlier = 10

// luggage is the files of one prompt. The message's own must go; those of
// earlier messages go if they can, and are otherwise named as left out.
type luggage struct {
	own, earlier, leftOut []Attachment
}

func (l luggage) all() []Attachment { return slices.Concat(l.own, l.earlier) }

// pack gives what room there is to quoted files, then pinned ones, then the newest.
// Another member's pictures go only if the user quotes them.
func (p planner) pack(messages []Message) luggage {
	wanted := slices.Clone(p.asked.State.QuotedFiles)
	for _, pinned := range []bool{true, false} {
		for _, m := range slices.Backward(messages) {
			if m.Pinned == pinned {
				wanted = append(wanted, m.Uploads...)
			}
		}
	}
	l := luggage{own: p.asked.Uploads}
	for _, file := range wanted {
		packed, size := l.all(), file.Size
		for _, other := range packed {
			size += other.Size
		}
		switch {
		case holdsFile(packed, file.SHA256) || holdsFile(l.leftOut, file.SHA256):
		case len(packed) < maxFilesWithEarlier && size <= MaxUploadBytes && p.takes(file):
			l.earlier = append(l.earlier, file)
		default:
			l.leftOut = append(l.leftOut, file)
		}
	}
	return l
}

func (p planner) takes(file Attachment) bool {
	return p.byHand || (!slices.Contains(p.current.Refused, file.SHA256) && p.site.takes(file) == nil)
}

// String tells the member which of the earlier files it has.
func (l luggage) String() (text string) {
	if len(l.earlier) > 0 {
		text = "These earlier files are attached to this prompt, as material: " + listFiles(l.earlier) + "."
	}
	if len(l.leftOut) > 0 {
		text = joinSentences(text, "These earlier files were left out, so you cannot see them: "+listFiles(l.leftOut)+". Say so if your answer needs them.")
	}
	return text
}

// luggageSize is an upper bound on what a message's uploads add to that text.
func luggageSize(m Message) int {
	if len(m.Uploads) == 0 {
		return 0
	}
	return chars(luggage{earlier: m.Uploads, leftOut: []Attachment{{}}}.String())
}

func (l luggage) notice(member Member) string {
	if len(l.leftOut) == 0 {
		return ""
	}
	return fmt.Sprintf("%s could not be given %s from earlier in the room, and was told so.", member.Name, listFiles(l.leftOut))
}

func listFiles(files []Attachment) string {
	var names []string
	for _, file := range files {
		names = append(names, fmt.Sprintf("%q", file.Name))
	}
	return strings.Join(names, ", ")
}

// noteRefusal keeps files that a site has turned down from failing every later
// turn, which would bring them along as earlier material.
func (r *Room) noteRefusal(reply Message, failure error) {
	files := reply.State.Turn.Files
	r.changeConversation(reply, func(c *conversation) {
		switch {
		case failure == nil:
			c.Refused = slices.DeleteFunc(slices.Clone(c.Refused), func(sha256 string) bool { return slices.Contains(files, sha256) })
		case reply.State.Turn.Answered:
		case errors.Is(failure, ErrUploadsRefused), reply.State.Turn.Fresh && c.Closed != "",
			!c.Replayed && slices.Contains([]Code{NotAccepted, TooLong, SiteChanged}, asProblem(failure).Code):
			c.Refused = slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.Refused, files))))
		}
	})
}
