package reader

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"golang.org/x/net/html"

	"github.com/parley-chat/parley/internal/browser"
)

//go:embed snapshot.js
var snapshotScript string

// closedMark is on a frame that its parent's script could not look into, and numbers it.
const closedMark = " closed"

// snapshot is snapshot.js's Snapshot.
type snapshot struct {
	URL, Title, Base, Type, Tree, Problem string
	Selected, Article                     bool
}

// FromTab reads a tab's page as it is now. The tab's own script does not matter.
func FromTab(ctx context.Context, tab *browser.Tab, options Options) (Page, error) {
	if err := options.Check(); err != nil {
		return Page{}, err
	}
	top, err := enterTop(ctx, tab)
	if err != nil {
		return Page{}, err
	}
	v, selected, err := top.view(ctx, options, 0)
	if err != nil {
		return Page{}, err
	}
	if selected {
		options.Selector, options.Whole = "", true
	}
	result, err := v.read(options)
	result.Selected = selected
	return result, err
}

// world is the reader's own isolated world in one frame.
type world struct {
	tab *browser.Tab
	id  runtime.ExecutionContextID
}

func enterTop(ctx context.Context, tab *browser.Tab) (world, error) {
	frames, err := browser.Send(ctx, tab, page.GetFrameTree, cdp.Empty{})
	if err != nil {
		return world{}, err
	}
	return enter(ctx, tab, frames.FrameTree.Frame.ID)
}

func enter(ctx context.Context, tab *browser.Tab, frame cdp.FrameID) (world, error) {
	created, err := browser.Send(ctx, tab, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: frame, WorldName: "parley-reader"})
	if err != nil {
		return world{}, err
	}
	w := world{tab, created.ExecutionContextID}
	_, err = w.evaluate(ctx, snapshotScript+";0", true)
	return w, err
}

func (w world) evaluate(ctx context.Context, expression string, byValue bool) (*runtime.RemoteObject, error) {
	answer, err := browser.Send(ctx, w.tab, runtime.Evaluate, runtime.EvaluateParams{Expression: expression, ContextID: w.id, ReturnByValue: &byValue, AwaitPromise: new(true)})
	if err != nil {
		return nil, err
	}
	if answer.ExceptionDetails != nil {
		return nil, fmt.Errorf("the page could not be read: %s", answer.ExceptionDetails.Text)
	}
	return answer.Result, nil
}

// call runs one of snapshot.js's functions.
func (w world) call(ctx context.Context, result any, name string, args ...any) error {
	encoded, err := json.Marshal(append([]any{}, args...))
	if err != nil {
		return err
	}
	answer, err := w.evaluate(ctx, fmt.Sprintf("parleyReader.%s(...%s)", name, encoded), true)
	if err != nil {
		return err
	}
	return json.Unmarshal(answer.Value, result)
}

func (w world) view(ctx context.Context, options Options, depth int) (v view, selected bool, err error) {
	var seen snapshot
	switch err := w.call(ctx, &seen, "snapshot", options.Selector, options.Selection); {
	case err != nil:
		return view{}, false, err
	case seen.Problem != "":
		return view{}, false, fmt.Errorf("%q %w", options.Selector, ErrBadSelector)
	case !isTextType(seen.Type):
		return view{}, false, fmt.Errorf("%w, but %s", ErrNotAPage, seen.Type)
	case len(seen.Tree) > MaxBytes:
		return view{}, false, ErrTooLarge
	}
	v = view{url: seen.URL, title: seen.Title, base: webBase(nil, seen.Base), body: parseTree(seen.Tree), claimsArticle: seen.Article}
	return v, seen.Selected, nil
}

func parseTree(tree string) *html.Node {
	root := element("div")
	parent := root
	for record := range strings.SplitSeq(tree, "\x1e") {
		switch {
		case record == "":
		case record[0] == '\'':
			parent.AppendChild(textNode(record[1:]))
		case record[0] == '<':
			fields := strings.Split(record[1:], "\x1f")
			child := element(fields[0])
			for i := 1; i+1 < len(fields); i += 2 {
				mark(child, fields[i], fields[i+1])
			}
			parent.AppendChild(child)
			parent = child
		default:
			parent = cmp.Or(parent.Parent, root)
		}
	}
	body := root.FirstChild
	if body == nil || body.Data != "body" {
		return root
	}
	remove(body)
	return body
}
