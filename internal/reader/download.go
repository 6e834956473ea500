package reader

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"github.com/parley-chat/parley/internal/browser"
)

var (
	showable = regexp.MustCompile(`^(text/|image/|video/|audio/|multipart/|application/(pdf|(.*\+)?(json|xml)|(x-)?(java|ecma)script)|$)`)
	// savedText is the text that Chrome leaves to other programs.
	savedText = regexp.MustCompile(`^text/(x-)?(csv|tsv|(comma|tab)-separated-values|v?calendar|vcard|vcf|directory|rtf|ldif|qif|ofx|ms-|vnd\.sun)`)
)

// IsDownload reports a paused response that Chrome would save rather than show.
func IsDownload(response *fetch.EventRequestPaused) bool {
	return response.ResponseStatusCode/100 == 2 && slices.ContainsFunc(response.ResponseHeaders, func(header *fetch.HeaderEntry) bool {
		name, value := strings.ToLower(header.Name), strings.ToLower(strings.TrimSpace(header.Value))
		return (name == "content-disposition" && strings.HasPrefix(value, "attachment")) ||
			(name == "content-type" && (!showable.MatchString(value) || savedText.MatchString(value)))
	})
}

// refuseDownloads keeps a tab's navigations from saving files. The tab's requests wait for ever after stop, so close it then.
func refuseDownloads(ctx context.Context, tab *browser.Tab) (stop func(), err error) {
	stop = tab.Listen(func(event any) {
		paused, ok := event.(*fetch.EventRequestPaused)
		if !ok {
			return
		}
		// An error means that the page has given up on the request.
		go func() {
			if IsDownload(paused) {
				_, _ = browser.Send(ctx, tab, fetch.FailRequest, fetch.FailRequestParams{RequestID: paused.RequestID, ErrorReason: network.ErrorReasonAborted})
			} else {
				_, _ = browser.Send(ctx, tab, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: paused.RequestID})
			}
		}()
	})
	return stop, tab.Top().Intercept(ctx)
}
