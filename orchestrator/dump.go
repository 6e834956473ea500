package orchestrator

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
)

// Dump is all that a room holds, for another hub to restore. It leaves out the
// site conversations, which belong to one browser and one person's accounts.
type Dump struct {
	Room     Room      `json:"room"`
	Messages []Message `json:"messages"`
	Notes    []Note    `json:"notes"`
	Attempts []Attempt `json:"attempts"`
	// Blobs holds the bytes of the uploads and pictures.
	Blobs []Blob `json:"blobs,omitempty"`
	// Flow is what SaveFlow stored, if anything.
	Flow json.RawMessage `json:"flow,omitempty"`
	// State says who may be told what. Without it, Restore works that out from the messages.
	State dumpState `json:"state"`
}

type dumpState struct {
	LastAddressed []string                `json:"last_addressed,omitempty"`
	Messages      map[string]messageState `json:"messages"`
}

// Dump returns a room as it stands at one moment.
func (h *Hub) Dump(ctx context.Context, roomID string) (Dump, error) {
	d := Dump{Messages: []Message{}, Attempts: []Attempt{}, State: dumpState{Messages: map[string]messageState{}}}
	err := h.inRoom(ctx, roomID, func(r *room) error {
		d.Room, d.State.LastAddressed = r.snapshot(), r.State.LastAddressed
		d.Room.Temporary = false // Whoever dumps a room means to keep it.
		messages, err := h.store.Messages(ctx, Query{RoomID: roomID})
		if err != nil {
			return storeProblem(err)
		}
		for _, m := range messages {
			if ahead, ok := r.live[m.ID]; ok {
				m = ahead
			}
			attempts, err := r.attempts(m)
			if err != nil {
				return err
			}
			m.State.Turn = turn{}
			d.Messages, d.Attempts, d.State.Messages[m.ID] = append(d.Messages, m), append(d.Attempts, attempts...), m.State
		}
		if r.Flow.Name != "" {
			if d.Flow, err = h.FlowState(ctx, roomID); err != nil {
				return err
			}
		}
		d.Blobs = slices.Clone(r.unsavedBlobs)
		d.Notes, err = h.Notes(ctx, roomID)
		return err
	})
	if blobs, ok := h.store.(BlobStore); ok && err == nil {
		stored, err := blobs.Blobs(ctx, roomID)
		if err != nil {
			return d, storeProblem(err)
		}
		d.Blobs = append(stored, d.Blobs...)
	}
	return d, err
}

// restoring keeps two restores from both finding an ID free.
var restoring sync.Mutex

// Restore adds a dumped room under its own IDs. It sends nothing: replies that
// were under way are stopped, and each member's next turn starts a new conversation.
func (h *Hub) Restore(ctx context.Context, d Dump) (Room, error) {
	if err := d.check(); err != nil {
		return Room{}, Problemf(Invalid, "This export is damaged: %v Export the room again.", err)
	}
	if _, able := h.store.(BlobStore); !able && len(d.Blobs) > 0 {
		return Room{}, errNoBlobs
	}
	restoring.Lock()
	defer restoring.Unlock()
	if err := h.checkUnused(ctx, d); err != nil {
		return Room{}, err
	}
	batch := d.batch()
	if err := h.store.Save(ctx, batch); err != nil {
		return Room{}, storeProblem(err)
	}
	h.startRoom(batch.Rooms[0].clone())
	h.announce(Change{RoomID: d.Room.ID})
	return batch.Rooms[0], nil
}

func (h *Hub) checkUnused(ctx context.Context, d Dump) error {
	if twin, err := h.Room(d.Room.ID); err == nil {
		return Problemf(Conflict, "This room is already here, as %q (%s). To replace it with the file, delete it first.", twin.Name, twin.ID)
	}
	for _, m := range d.Messages {
		twins, err := h.store.Messages(ctx, Query{ID: m.ID})
		if err != nil {
			return storeProblem(err)
		}
		if len(twins) > 0 {
			return Problemf(Conflict, "The message %s is already here, in the room %s. Delete that room first, or use another data folder.", m.ID, twins[0].RoomID)
		}
	}
	return nil
}

func (d Dump) batch() Batch {
	restored := d.Room.clone()
	restored.State, restored.Temporary = roomState{LastAddressed: d.State.LastAddressed}, false
	states := d.State.Messages
	if states == nil {
		states = d.inferStates()
	}
	deliveries := map[attemptKey]string{}
	for _, a := range d.Attempts {
		deliveries[attemptKey{a.MessageID, a.Number}] = a.Delivery
	}
	batch := Batch{Notes: d.Notes, Attempts: d.Attempts}
	for _, m := range d.Messages {
		m.State = states[m.ID]
		// Like a prompt copied by hand, it has no page to open or read again.
		m.State.Turn = turn{Delivery: deliveries[attemptKey{m.ID, m.Attempt}], ByHand: true}
		if m.Status.Running() {
			restored.end(&m, Stopped, "", nil)
			m.Notice = joinSentences(m.Notice, "This reply was still under way when the room was exported.")
		}
		restored.State.Clock = max(restored.State.Clock, m.Seq, m.State.Clock)
		batch.Messages = append(batch.Messages, m)
	}
	for _, blob := range d.Blobs {
		blob.RoomID = restored.ID
		batch.Blobs = append(batch.Blobs, blob)
	}
	for _, note := range d.Notes {
		restored.State.Clock = max(restored.State.Clock, note.Seq)
	}
	if d.Flow == nil {
		restored.Flow = FlowStatus{}
	} else {
		batch.Flows = map[string][]byte{restored.ID: d.Flow}
	}
	batch.Rooms = []Room{restored}
	return batch
}

// inferStates takes every collaborative reply for one that may repeat the others.
func (d Dump) inferStates() map[string]messageState {
	states := map[string]messageState{}
	for _, m := range d.Messages {
		state := messageState{Informed: m.Mode == Collaborative && (m.Member != "" || d.Room.Flow.Name != "")}
		if m.Member == "" || m.Status == Complete {
			state.Shared, state.Clock = m.Seq, m.Seq
		}
		if asked, ok := states[m.ReplyTo]; ok {
			asked.To = append(asked.To, m.MemberID)
			states[m.ReplyTo] = asked
		}
		states[m.ID] = state
	}
	return states
}
