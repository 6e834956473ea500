package orchestrator

import "slices"

// replay reads back the turns of a conversation whose site keeps none. whole is
// false if some are no longer stored, and the member must then start over.
func (r *room) replay(c conversation) (history []Exchange, whole bool, err error) {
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
		history = append(history, Exchange{Prompt: attempts[i].Prompt, Reply: attempts[i].Text})
	}
	return history, true, nil
}
