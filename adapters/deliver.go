package adapters

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/parley-chat/parley/internal/textfile"
	"github.com/parley-chat/parley/orchestrator"
)

const (
	// partFrame is room for a part's opening and closing lines.
	partFrame = 400
	// leastPart and mostParts keep a composer that takes almost nothing from using up the quota.
	leastPart = 1000
	mostParts = 70
)

// rejected says that the composer would not hold a text exactly. Nothing was sent.
type rejected struct {
	// cutAt is the length that the composer kept, if it only cut the text short.
	cutAt int
}

func (*rejected) Error() string { return "the composer would not hold the text" }

// deliver gets a prompt to the site whole: typed, or else as a file, or else in parts.
func (x *exchange) deliver(ctx context.Context, prompt string) (orchestrator.Result, error) {
	text := x.keepingItsEnd(textfile.NormalizeLineEnds(prompt))
	limit := x.profile.MaxChars
	if units(text) <= limit {
		err := x.send(ctx, text, "Typed into the message box", x.attaching(ctx))
		refusal, refused := errors.AsType[*rejected](err)
		if !refused {
			return x.thenFollow(ctx, err)
		}
		if limit = refusal.cutAt; limit == 0 {
			limit = units(text) // It was rewritten, not cut, and only a file gets round that.
		}
	}

	name := "parley-" + strings.ToLower(rand.Text()[:6]) + ".txt"
	cover := fmt.Sprintf("My whole message is in the attached file %s. Read all of it, and answer as if I had typed it here.", name)
	x.overhead += utf8.RuneCountInString(cover)
	err := x.send(ctx, cover, "Attached as "+name, x.attaching(ctx, orchestrator.Upload{Name: name, MediaType: "text/plain", Data: []byte(prompt)}))
	if _, refused := errors.AsType[*rejected](err); !refused {
		return x.thenFollow(ctx, err)
	}

	if !x.typeable(text) {
		return orchestrator.Result{}, x.profile.tooManyLines()
	}
	if parts := split(text, limit-partFrame); limit < units(text) && limit-partFrame >= leastPart && len(parts) <= mostParts {
		return x.deliverParts(ctx, parts)
	}
	return orchestrator.Result{}, x.notAccepted()
}

func (x *exchange) thenFollow(ctx context.Context, sendError error) (orchestrator.Result, error) {
	if sendError != nil {
		return orchestrator.Result{}, sendError
	}
	return x.follow(ctx, true)
}

func (x *exchange) notAccepted() error {
	return orchestrator.Problemf(orchestrator.NotAccepted,
		"%s would not take this message unchanged, so it was not sent. Open its tab to see why, then retry or paste by hand.", x.profile.Title)
}

// deliverParts sends numbered parts. Only the reply to the last is the answer.
// Files go with the first, so that a refusal comes before anything is sent.
func (x *exchange) deliverParts(ctx context.Context, parts []string) (result orchestrator.Result, err error) {
	for i, part := range parts {
		last := i == len(parts)-1
		instruction := "More follows, so do not answer yet. Reply only with OK."
		if last {
			instruction = "This is the last part. Answer the whole message now."
		}
		text := fmt.Sprintf("Part %d of %d of one long message. %s\n\n%s\n(End of part %d.)", i+1, len(parts), instruction, part, i+1)
		x.overhead += utf8.RuneCountInString(text) - utf8.RuneCountInString(part)
		x.bookmark.Unfinished = !last
		err := x.send(ctx, text, fmt.Sprintf("Typed in %d numbered parts", len(parts)), x.attaching(ctx))
		if _, refused := errors.AsType[*rejected](err); refused {
			err = x.notAccepted()
		}
		if err != nil || last {
			return x.thenFollow(ctx, err)
		}
		x.uploads = nil
		if result, err = x.follow(ctx, false); err != nil {
			return orchestrator.Result{}, err
		}
		x.overhead += utf8.RuneCountInString(result.Text)
		if err := x.open(ctx, orchestrator.Request{Continues: true, Bookmark: x.bookmark}); err != nil {
			return orchestrator.Result{}, err
		}
		if err := x.choose(ctx); err != nil {
			return orchestrator.Result{}, err
		}
	}
	return result, nil
}

// units measures text as a page does, in UTF-16 code units.
func units(text string) int {
	count := 0
	for _, r := range text {
		count += utf16.RuneLen(r)
	}
	return count
}

// split cuts text into pieces of at most size units, after a line end where
// the second half of a piece has one. The pieces add up to the text.
func split(text string, size int) []string {
	size = max(size, 2)
	var pieces []string
	for text != "" {
		end, count := len(text), 0
		for i, r := range text {
			if count += utf16.RuneLen(r); count > size {
				end = i
				break
			}
		}
		if line := strings.LastIndexByte(text[:end], '\n'); end < len(text) && line > end/2 {
			end = line + 1
		}
		pieces, text = append(pieces, text[:end]), text[end:]
	}
	return pieces
}
