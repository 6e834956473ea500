package client

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/parley-chat/parley/internal/brief"
	"github.com/parley-chat/parley/orchestrator"
)

const roomNameChars = 50

// Question is a message for named members, in a new room or an existing one.
type Question struct {
	// Members holds names in the room, bare sites, or NAME=SITE.
	Members []string
	// RoomID may also be a name that only one room has.
	RoomID string
	Mode   orchestrator.Mode
	Post   orchestrator.Post
	// Choices stay with the members, for later messages too.
	Choices Choices
	// Temporary keeps a new room off the disk.
	Temporary bool
	// Progress, if set, gets the replies as they stand, several times a second.
	Progress func([]orchestrator.Message)
}

// Ask posts a question and waits for its replies. ready is called with the
// members' sites before anything is changed, and can refuse. With Progress, a
// wait that is cut short still returns the round, so that it can be stopped.
func (c *Client) Ask(ctx context.Context, q Question, ready func(sites []string) error) (orchestrator.Round, error) {
	var room orchestrator.Room
	var err error
	if q.RoomID != "" {
		if room, err = c.FindRoom(ctx, q.RoomID); err != nil {
			return orchestrator.Round{}, err
		}
	}
	members, newcomers, err := c.resolve(ctx, room, q.Members)
	if err == nil {
		err = q.Choices.Check(members)
	}
	if q.Choices.Apply(newcomers); err != nil {
		return orchestrator.Round{}, err
	}
	var sites []string
	for _, member := range members {
		q.Post.To, sites = append(q.Post.To, member.Name), append(sites, member.Site)
	}
	if err := ready(sites); err != nil {
		return orchestrator.Round{}, err
	}
	if room, err = c.arrange(ctx, room, q, newcomers); err != nil {
		return orchestrator.Round{}, err
	}
	if q.Progress == nil {
		return Call[orchestrator.Round](ctx, c, http.MethodPost, Path("/rooms/%s/messages?wait=true", room.ID), q.Post)
	}
	round, err := Call[orchestrator.Round](context.WithoutCancel(ctx), c, http.MethodPost, Path("/rooms/%s/messages", room.ID), q.Post)
	if err != nil {
		return round, err
	}
	return round, c.Watch(ctx, round.Replies, q.Progress)
}

func (c *Client) resolve(ctx context.Context, room orchestrator.Room, names []string) (members, newcomers []orchestrator.MemberSpec, err error) {
	sites, err := c.Sites(ctx)
	if err != nil {
		return nil, nil, err
	}
	for _, entry := range names {
		name, siteName, _ := strings.Cut(entry, "=")
		name = strings.TrimSpace(name)
		if member, err := room.Member(name); err == nil {
			members = append(members, orchestrator.MemberSpec{Name: member.Name, Site: member.Site})
			continue
		}
		site, err := FindSite(sites, cmp.Or(siteName, name))
		if _, noMember := room.Member(name); err != nil && siteName == "" && len(room.Members) > 0 {
			return nil, nil, fmt.Errorf("%w Also, %w", noMember, err)
		} else if err != nil {
			return nil, nil, err
		}
		spec := orchestrator.MemberSpec{Name: name, Site: site.Name}
		members, newcomers = append(members, spec), append(newcomers, spec)
		room.Members = append(room.Members, orchestrator.Member{Name: name, Site: site.Name})
	}
	return members, newcomers, nil
}

// FindSite picks a site by name, in any letter case.
func FindSite(sites []Site, name string) (Site, error) {
	if i := slices.IndexFunc(sites, func(site Site) bool { return strings.EqualFold(site.Name, strings.TrimSpace(name)) }); i >= 0 {
		return sites[i], nil
	}
	var names []string
	for _, site := range sites {
		names = append(names, site.Name)
	}
	return Site{}, fmt.Errorf("there is no site called %q: use one of %s", name, strings.Join(names, ", "))
}

// arrange makes the room, or gives an existing one its mode and new members.
func (c *Client) arrange(ctx context.Context, room orchestrator.Room, q Question, newcomers []orchestrator.MemberSpec) (orchestrator.Room, error) {
	if room.ID == "" {
		return Call[orchestrator.Room](ctx, c, http.MethodPost, "/rooms", orchestrator.RoomSpec{Name: roomName(q.Post), Mode: q.Mode, Members: newcomers, Temporary: q.Temporary})
	}
	for _, member := range room.Members {
		if edit := q.Choices.edit(member.Name); edit != (orchestrator.MemberEdit{}) && slices.Contains(q.Post.To, member.Name) {
			if _, err := c.Raw(ctx, http.MethodPatch, Path("/rooms/%s/members/%s", room.ID, member.Name), edit); err != nil {
				return room, err
			}
		}
	}
	for _, member := range newcomers {
		if _, err := c.Raw(ctx, http.MethodPost, Path("/rooms/%s/members", room.ID), member); err != nil {
			return room, err
		}
	}
	if q.Mode == "" {
		return room, nil
	}
	return Call[orchestrator.Room](ctx, c, http.MethodPatch, Path("/rooms/%s", room.ID), orchestrator.RoomEdit{Mode: &q.Mode})
}

func roomName(post orchestrator.Post) string {
	firstLine, _, _ := strings.Cut(strings.TrimSpace(post.Text), "\n")
	if firstLine == "" && len(post.Uploads) > 0 {
		firstLine = post.Uploads[0].Name
	}
	return brief.Clip(Printable(firstLine), roomNameChars)
}

// Printable removes the control characters with which text could drive a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (r < ' ' || (r >= 0x7f && r <= 0x9f)) {
			return -1
		}
		return r
	}, text)
}
