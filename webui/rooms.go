package webui

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"

	"github.com/parley-chat/parley/orchestrator"
)

func (s *Server) listRooms(r *http.Request) (any, error) {
	archived, err := query(r, "archived", "true or false", strconv.ParseBool)
	rooms := s.hub.Rooms()
	if r.URL.Query().Get("archived") != "" {
		rooms = shelved(rooms, archived)
	}
	return map[string]any{"rooms": rooms}, err
}

// shelved returns the rooms that are archived, or those that are not.
func shelved(rooms []orchestrator.Room, archived bool) []orchestrator.Room {
	return slices.DeleteFunc(slices.Clone(rooms), func(room orchestrator.Room) bool { return room.Archived != archived })
}

func (s *Server) deleteRoom(r *http.Request) (any, error) {
	id := r.PathValue("id")
	return map[string]string{"deleted": id}, cmp.Or(s.hub.DeleteRoom(r.Context(), id), s.forgetTasks(id))
}
