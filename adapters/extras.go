package adapters

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/parley-chat/parley/orchestrator"
)

const (
	mostPictures     = 12
	mostPictureBytes = 20 << 20
	// allPictureBytes bounds one reply's pictures together.
	allPictureBytes = 50 << 20
	// picturePatience is how long a finished reply's pictures may take to load.
	picturePatience = 15 * time.Second
)

var (
	// pictureKinds are those that can be shown safely. Any other is redrawn as a PNG.
	pictureKinds = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}
	// thinkingLabel is a panel's heading or clock, which is not part of the thinking.
	thinkingLabel = regexp.MustCompile(`(?im)^\W*(((show|hide) )?(thinking|thoughts?|thought process|reasoning|working|worked)( for [\w .]{1,24})?|(正在|已)?(深度)?思考中?(（[^）]*）)?|显示思路)[ .…*]*$\n*`)
)

// extras is what page/main.js reports of a reply besides its text.
type extras struct {
	Model    string
	Thoughts []string
	Pictures []shownPicture
	Cards    []card
}

type shownPicture struct {
	// Address names it on the page, and URL is what was loaded.
	Address, URL, HTML string
	Loaded, Loading    bool
}

// addExtras completes a result with what came beside its text. The reply stands even if they cannot be read.
func (x *exchange) addExtras(ctx context.Context, result *orchestrator.Result) {
	result.Model = x.model
	var found extras
	for began := time.Now(); ; {
		found = extras{}
		if x.tab().Call(ctx, &found, "extras", x.anchor) != nil {
			return
		}
		loading := slices.ContainsFunc(found.Pictures, func(p shownPicture) bool { return p.Loading })
		if !loading || time.Since(began) >= picturePatience || sleep(ctx, 2*menuStillness) != nil {
			break
		}
	}
	x.include(ctx, found, result)
}

func (x *exchange) include(ctx context.Context, found extras, result *orchestrator.Result) {
	result.Model = cmp.Or(found.Model, x.model)
	if len(found.Thoughts) > 0 {
		result.Thinking = withoutTag(strings.TrimSpace(thinkingLabel.ReplaceAllString(x.profile.liveMarkdown(found.Thoughts...), "")), x.anchor.Tag)
	}
	x.addPictures(ctx, found.Pictures, result)
	result.Artifacts = x.artifacts(ctx, found.Cards)
}

func (x *exchange) addPictures(ctx context.Context, shown []shownPicture, result *orchestrator.Result) {
	seen, room, missed := map[string]bool{}, allPictureBytes, 0
	for _, picture := range shown {
		written := x.profile.liveMarkdown(picture.HTML)
		target := linkTarget.FindStringSubmatch(written)
		if target == nil || seen[target[1]] {
			continue
		}
		source := target[1]
		if seen[source] = true; !strings.Contains(result.Text, "]("+source) {
			result.Text += "\n\n" + written
		}
		var data []byte
		if picture.Loaded && len(result.Pictures) < mostPictures {
			data = x.pictureBytes(ctx, picture)
		}
		if len(data) == 0 || len(data) > min(room, mostPictureBytes) {
			missed++
			continue
		}
		room -= len(data)
		result.Pictures = append(result.Pictures, orchestrator.Picture{Source: source, MediaType: http.DetectContentType(data), Data: data})
	}
	if missed > 0 {
		result.Notice = strings.TrimSpace(fmt.Sprintf("%s Parley could not save %d of the pictures in %s's reply. It keeps up to %d that the page has loaded, of %d MB each. Open its tab to see them.",
			result.Notice, missed, x.profile.Title, mostPictures, mostPictureBytes>>20))
	}
}

// pictureBytes asks the browser for what it already has, and never the site.
func (x *exchange) pictureBytes(ctx context.Context, picture shownPicture) []byte {
	usable := func(data []byte) bool { return slices.Contains(pictureKinds, http.DetectContentType(data)) }
	if data, err := x.tab().LoadedImage(ctx, picture.URL); err == nil && usable(data) {
		return data
	}
	for _, redraw := range []bool{false, true} {
		var address string
		if x.tab().Call(ctx, &address, "pictureData", x.anchor, picture.Address, redraw, mostPictureBytes) != nil {
			return nil
		}
		_, encoded, _ := strings.Cut(address, ";base64,")
		if data, err := base64.StdEncoding.DecodeString(encoded); err == nil && usable(data) {
			return data
		}
	}
	return nil
}
