package orchestrator

import "context"

// Tell puts a note in a room for the user, and brings the room to the top of their list. No member is told of it.
func (h *Hub) Tell(ctx context.Context, roomID, text string) error {
	_, err := h.changeRoom(ctx, roomID, func(next *Room) (string, error) {
		next.UpdatedAt, next.Archived = timestamp(), false
		return text, checkText(text)
	})
	if err == nil {
		h.announce(Change{RoomID: roomID, Told: true})
	}
	return err
}
