package orchestrator

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
)

type attemptKey struct {
	messageID string
	number    int
}

// check reports the first thing in a dump that no hub could have written.
func (d Dump) check() error {
	return cmp.Or(d.checkRoom(), d.checkMessages(), d.checkNotes(), d.checkAttempts(), d.checkAttachments())
}

// IDs end up in addresses and as the IDs of a page's elements.
var idForm = regexp.MustCompile(`^[a-z]_[a-z0-9_]{1,60}$`)

func checkID(kind, prefix, id string) error {
	if !idForm.MatchString(id) || !strings.HasPrefix(id, prefix) {
		return Problemf(Invalid, "%q is not the id of a %s.", clip(id), kind)
	}
	return nil
}

// checkSiteName takes a site that this hub lacks, but nothing that could pass for an address.
func checkSiteName(site string) error {
	if site == "" || strings.ContainsAny(site, `/\?#,%`) {
		return Problemf(Invalid, "%q is not the name of a site.", clip(site))
	}
	return nil
}

func (d Dump) checkRoom() error {
	_, nameError := cleanName("room", d.Room.Name, maxRoomNameChars)
	if err := cmp.Or(checkID("room", "r", d.Room.ID), nameError, checkMode(d.Room.Mode)); err != nil {
		return err
	}
	if len(d.Room.Members) > maxMembers {
		return Problemf(Invalid, "A room can have at most %d members.", maxMembers)
	}
	for i, member := range d.Room.Members {
		earlier := Room{Members: d.Room.Members[:i]}
		_, err := earlier.admit(member)
		if err := cmp.Or(checkID("member", "p", member.ID), checkSiteName(member.Site), err); err != nil {
			return err
		}
		if earlier.memberByID(member.ID) != nil || member.Used < 0 {
			return Problemf(Invalid, "The member %q repeats an id, or has used less than nothing.", member.Name)
		}
	}
	return nil
}

func (d Dump) checkMessages() error {
	seen := map[string]bool{}
	var before, asked Message
	for i, m := range d.Messages {
		err := cmp.Or(checkID("message", "m", m.ID), checkMode(m.Mode), d.checkPlace(m.RoomID, m.Seq, before.Seq))
		state, hasState := d.State.Messages[m.ID]
		switch {
		case err != nil:
		case seen[m.ID]:
			err = Problemf(Invalid, "An earlier one has its id.")
		case d.State.Messages != nil && (!hasState || state.Shared < 0 || state.Clock < state.Shared || state.Clock > math.MaxInt32):
			err = Problemf(Invalid, `Its entry under "state" is missing or out of range.`)
		case m.Member != "":
			err = checkReply(m, asked)
		case m.Status != "":
			err = Problemf(Invalid, "It has a status but no member.")
		default:
			asked = m
		}
		if err != nil {
			return Problemf(Invalid, "In message %d: %v", i+1, err)
		}
		seen[m.ID], before = true, m
	}
	return nil
}

func checkReply(reply, asked Message) error {
	switch {
	case asked.ID == "" || reply.ReplyTo != asked.ID:
		return Problemf(Invalid, "It does not follow the message that it answers.")
	case !reply.Status.Running() && !slices.Contains([]Status{Complete, Partial, Failed, Stopped, WaitingForUser}, reply.Status):
		return Problemf(Invalid, "There is no status called %q.", clip(string(reply.Status)))
	}
	return cmp.Or(checkID("member", "p", reply.MemberID), checkSiteName(reply.Site))
}

func (d Dump) checkPlace(roomID string, seq, previous int64) error {
	switch {
	case roomID != d.Room.ID:
		return Problemf(Invalid, "It belongs to another room.")
	case seq <= previous || seq > math.MaxInt32:
		return Problemf(Invalid, "Its seq, %d, is out of order.", seq)
	}
	return nil
}

func (d Dump) checkNotes() error {
	var previous int64
	for i, note := range d.Notes {
		if err := d.checkPlace(note.RoomID, note.Seq, previous); err != nil {
			return Problemf(Invalid, "In note %d: %v", i+1, err)
		}
		previous = note.Seq
	}
	return nil
}

func (d Dump) checkAttempts() error {
	tries := map[string]int{}
	for _, m := range d.Messages {
		tries[m.ID] = m.Attempt
	}
	seen := map[attemptKey]bool{}
	for i, a := range d.Attempts {
		key := attemptKey{a.MessageID, a.Number}
		if a.Number < 1 || a.Number > tries[a.MessageID] || seen[key] {
			return Problemf(Invalid, "Attempt %d is repeated, or belongs to no reply.", i+1)
		}
		seen[key] = true
	}
	return nil
}

var mediaTypeForm = regexp.MustCompile(`^[\w.+-]{1,100}/[\w.+-]{1,100}$`)

func (d Dump) checkAttachments() error {
	sizes := map[string]int64{}
	for i, blob := range d.Blobs {
		if len(blob.Data) == 0 || newBlob("", blob.Data).SHA256 != blob.SHA256 {
			return Problemf(Invalid, "Blob %d does not match its sha256.", i+1)
		}
		sizes[blob.SHA256] = int64(len(blob.Data))
	}
	var files []Attachment
	for _, m := range d.Messages {
		files = append(files, slices.Concat(m.Uploads, m.Pictures, d.State.Messages[m.ID].QuotedFiles)...)
	}
	for _, a := range d.Attempts {
		files = append(append(files, a.Uploads...), a.Pictures...)
	}
	for _, file := range files {
		if _, err := cleanFileName(file.Name); err != nil {
			return err
		}
		if size, ok := sizes[file.SHA256]; !ok || size != file.Size || !mediaTypeForm.MatchString(file.MediaType) {
			return Problemf(Invalid, "The file %q has no blob of its size, or no media type.", file.Name)
		}
	}
	return nil
}
