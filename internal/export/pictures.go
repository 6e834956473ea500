package export

import (
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/parley-chat/parley/internal/filetype"
	"github.com/parley-chat/parley/internal/markdown"
	"github.com/parley-chat/parley/orchestrator"
)

// Embed reads the attachments that wanted accepts into the transcript's Addresses.
func (t *Transcript) Embed(ctx context.Context, hub *orchestrator.Hub, wanted func(orchestrator.Attachment) bool) error {
	t.Addresses = map[string]string{}
	for _, m := range t.Messages {
		for _, file := range slices.Concat(m.Uploads, m.Pictures) {
			if t.Addresses[file.SHA256] != "" || !wanted(file) {
				continue
			}
			data, err := hub.Blob(ctx, t.Room.ID, file.SHA256)
			if err != nil {
				return err
			}
			t.Addresses[file.SHA256] = "data:" + filetype.Inert(data) + ";base64," + base64.StdEncoding.EncodeToString(data)
		}
	}
	return nil
}

// IsPicture reports whether an attachment can be shown as one.
func IsPicture(file orchestrator.Attachment) bool { return filetype.IsRaster(file.MediaType) }

func reference(sha256 string) string { return fmt.Sprintf("[picture-%.12s]", sha256) }

// attachment shows an embedded picture, and names any other file.
func (t Transcript) attachment(label string, file orchestrator.Attachment) string {
	name := t.style.name(file.Name)
	if t.Addresses[file.SHA256] != "" {
		return "![" + name + "]" + reference(file.SHA256)
	}
	return fmt.Sprintf("**%s: %s** (%s)", label, name, filetype.Size(file.Size))
}

// withPictures points a reply's text at the saved pictures rather than at the site, and adds those that it does not show.
func (t Transcript) withPictures(m orchestrator.Message) (parts []string) {
	text := m.Text
	for _, picture := range m.Pictures {
		placed := len(markdown.Pictures{picture.Source: picture.SHA256}.Placed(text)) > 0
		if link := "](" + picture.Source + ")"; placed && t.Addresses[picture.SHA256] != "" && strings.Contains(text, link) {
			text = strings.ReplaceAll(text, link, "]"+reference(picture.SHA256))
		} else {
			parts = append(parts, t.attachment("Picture", picture))
		}
	}
	if text == "" {
		return parts
	}
	return append([]string{t.style.message(m.Member, text)}, parts...)
}

// definitions come last, so that the text above them stays readable.
func (t Transcript) definitions() (lines []string) {
	for _, sha256 := range slices.Sorted(maps.Keys(t.Addresses)) {
		lines = append(lines, reference(sha256)+": "+t.Addresses[sha256])
	}
	return lines
}
