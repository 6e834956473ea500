package orchestrator

import "context"

// Tell puts an alert in a room for the user, and brings the room to the top of their list. No member is told of it.
func (h *Hub) Tell(ctx context.Context, roomID, text string) error {
	if err := checkText(text); err != nil {
		return err
	}
	err := h.inRoom(ctx, roomID, func(r *room) error {
		next := r.edit()
		next.UpdatedAt, next.Archived = timestamp(), false
		note := next.note(text)
		note.Alert = true
		return r.commit(next, Batch{Notes: []Note{note}})
	})
	if err == nil {
		h.announce(Change{RoomID: roomID, Told: true})
	}
	return err
}
