package orchestrator

import (
	"context"
	"slices"
)

// Retry asks for a reply again, under the mode and cut-off it was posted with.
// The reply keeps its ID, and what it held stays in its earlier attempt.
func (h *Hub) Retry(ctx context.Context, id string) (Message, error) {
	return h.withReply(ctx, id, func(r *room, reply Message) error {
		if reply.Status.Running() {
			return Problemf(Conflict, "%s is still answering. Stop the reply before retrying it.", reply.Member)
		}
		return r.tryAgain(r.edit(), reply, false)
	})
}

// tryAgain files the reply's current attempt and queues another.
func (r *room) tryAgain(next *Room, reply Message, ahead bool) error {
	member := next.memberByID(reply.MemberID)
	if member == nil {
		return Problemf(Conflict, "%s has left this room, so cannot answer again.", reply.Member)
	}
	attempts, err := r.attempts(reply)
	if err != nil {
		return err
	}
	again := nextAttempt(reply)
	again.Member, again.Site = member.Name, member.Site
	if err := r.commit(next, Batch{Messages: []Message{again}, Attempts: []Attempt{currentAttempt(reply, attempts)}}); err != nil {
		return err
	}
	if ahead {
		r.enqueue(again, rollOverJob)
	} else {
		r.lane(member.ID).cancel(reply.ID)
		r.enqueue(again, speakJob)
	}
	return nil
}

// currentAttempt has no prompt if the reply ended before it had one.
func currentAttempt(reply Message, attempts []Attempt) Attempt {
	if i := slices.IndexFunc(attempts, func(a Attempt) bool { return a.Number == reply.Attempt }); i >= 0 {
		return attempts[i]
	}
	attempt := Attempt{MessageID: reply.ID, Number: reply.Attempt, CreatedAt: timestamp()}
	attempt.takeOutcome(reply)
	return attempt
}

// nextAttempt is the reply, queued and with nothing of its current outcome.
func nextAttempt(reply Message) Message {
	again := Message{
		ID: reply.ID, RoomID: reply.RoomID, Seq: reply.Seq, Mode: reply.Mode, Pinned: reply.Pinned, CreatedAt: reply.CreatedAt, Runner: reply.Runner,
		Member: reply.Member, MemberID: reply.MemberID, Site: reply.Site, ReplyTo: reply.ReplyTo, Status: Queued, Attempt: reply.Attempt + 1,
	}
	again.State.Brief, again.State.Earlier = reply.State.Brief, reply.State.Earlier
	if reply.Status == Complete {
		again.State.Earlier = withdrawn{Attempt: reply.Attempt, Shared: reply.State.Shared, Informed: reply.State.Informed, CompletedBy: reply.CompletedBy, Site: reply.Site}
	}
	return again
}

// Revertible reports whether [Hub.Revert] has an answer to bring back.
func (m Message) Revertible() bool { return m.State.Earlier.Attempt > 0 && m.Runner == "" }

// Revert brings back the complete answer that a retry replaced, as a new
// attempt. It sends nothing.
func (h *Hub) Revert(ctx context.Context, id string) (Message, error) {
	return h.withReply(ctx, id, func(r *room, reply Message) error {
		attempts, err := r.attempts(reply)
		earlier := reply.State.Earlier
		at := slices.IndexFunc(attempts, func(a Attempt) bool { return a.Number == earlier.Attempt })
		switch {
		case err != nil:
			return err
		case reply.Status.Running():
			return Problemf(Conflict, "%s is still answering. Stop the reply before going back to its earlier answer.", reply.Member)
		case !reply.Revertible() || at < 0:
			return Problemf(Conflict, "This reply has no earlier answer to go back to.")
		}
		next, back, a := r.edit(), nextAttempt(reply), attempts[at]
		back.Text, back.Model, back.Thinking, back.Pictures, back.Artifacts = a.Text, a.Model, a.Thinking, a.Pictures, a.Artifacts
		back.Site, back.State.Informed = earlier.Site, earlier.Informed
		next.end(&back, Complete, earlier.CompletedBy, nil)
		a.Number, a.CreatedAt = back.Attempt, timestamp()
		if err := r.commit(next, Batch{Messages: []Message{back}, Attempts: []Attempt{currentAttempt(reply, attempts), a}}); err != nil {
			return err
		}
		r.lane(reply.MemberID).cancel(reply.ID)
		return nil
	})
}
