package orchestrator

import (
	"context"
	"slices"
)

// replay reads back the turns of a conversation whose site keeps none. whole is
// false if some are no longer stored, and the member must then start over.
func (r *room) replay(c conversation) (history []Attempt, whole bool, err error) {
	for _, turn := range c.Turns {
		reply, err := r.message(turn.MessageID)
		if err != nil && asProblem(err).Code == NotFound {
			return nil, false, nil
		} else if err != nil {
			return nil, false, err
		}
		attempts, err := r.attempts(reply)
		i := slices.IndexFunc(attempts, func(a Attempt) bool { return a.Number == turn.Number })
		if i < 0 {
			return nil, false, err
		}
		history = append(history, attempts[i])
	}
	return history, true, nil
}

// digests lists the SHA-256 of every upload that went with the attempts.
func digests(attempts ...Attempt) (all []string) {
	for _, attempt := range attempts {
		for _, file := range attempt.Uploads {
			all = append(all, file.SHA256)
		}
	}
	return all
}

// speaking returns the call to a speaker. It reads the files only then, so that the room does not wait for them.
func (h *Hub) speaking(roomID string, speaker Speaker, request Request, files []Attachment, history []Attempt) speakFunc {
	return func(ctx context.Context, emit Emit) (_ Result, err error) {
		if request.Uploads, err = h.load(ctx, roomID, files); err != nil {
			return Result{}, err
		}
		for _, attempt := range history {
			uploads, err := h.load(ctx, roomID, attempt.Uploads)
			if err != nil {
				return Result{}, err
			}
			request.History = append(request.History, Exchange{Prompt: attempt.Prompt, Reply: attempt.Text, Uploads: uploads})
		}
		return speaker.Speak(ctx, request, emit)
	}
}
