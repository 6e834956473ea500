package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/parley-chat/parley/internal/brief"
	"github.com/parley-chat/parley/internal/operator/monitor"
	"github.com/parley-chat/parley/internal/pilot"
	"github.com/parley-chat/parley/internal/reader"
	"github.com/parley-chat/parley/orchestrator"
)

const (
	leastInterval = 10 * time.Second
	// lateValueTries gives a page that fills in its value by script some time.
	lateValueTries = 3
)

// AddMonitor starts a monitor that the user has asked for.
func (e *Engine) AddMonitor(ctx context.Context, roomID string, spec monitor.Spec) (_ monitor.Monitor, err error) {
	room, err := e.Hub.Room(roomID)
	if room.Temporary {
		err = errTemporary
	}
	if err == nil {
		spec, err = spec.Checked(leastInterval)
	}
	if err == nil && spec.Selector != "" {
		// Reading an empty page tries the selector as a check would.
		if _, bad := reader.FromHTML([]byte("<p>"), "text/html", "", reader.Options{Selector: spec.Selector}); errors.Is(bad, reader.ErrBadSelector) {
			err = orchestrator.Problemf(orchestrator.Invalid, "The monitor cannot be added: %v.", bad)
		}
	}
	if err == nil {
		spec.URL, err = e.checkAddress(ctx, spec.URL)
	}
	if err != nil {
		return monitor.Monitor{}, err
	}
	return e.Monitors.Add(roomID, spec)
}

// readMonitored uses a fresh tab that can send nothing, and no member.
func (e *Engine) readMonitored(ctx context.Context, spec monitor.Spec) (reading monitor.Reading, err error) {
	hands, err := e.Open(ctx, pilot.TabInfo{}, pilot.Options{CheckHost: e.reach(spec.URL), ReadOnly: true})
	if err != nil {
		return reading, err
	}
	defer hands.Close()
	action := pilot.Action{Verb: pilot.Navigate, URL: spec.URL, FromUser: true}
	for range lateValueTries {
		result, failure := hands.Do(ctx, action)
		if failure != nil {
			return reading, failure
		}
		if result.Wall != "" {
			return reading, monitor.ErrSignedOut
		}
		if reading, err = readValue(ctx, hands, spec); err == nil {
			break
		}
		if len(result.Refused) > 0 {
			err = fmt.Errorf("%w, and the page wanted to %s, which a monitor may not", err, brief.Clip(result.Refused[0].String(), maxLineChars))
		}
		action = pilot.Action{Verb: pilot.Wait}
	}
	return reading, err
}

func readValue(ctx context.Context, hands Hands, spec monitor.Spec) (monitor.Reading, error) {
	page, err := hands.Read(ctx, reader.Options{Selector: spec.Selector, Whole: spec.Selector == "", MaxChars: reader.Uncut})
	if err != nil {
		return monitor.Reading{}, err
	}
	text, err := monitor.Locate(page.Content, spec.Label)
	return monitor.Reading{Text: text, Language: hands.Language(ctx)}, err
}

func (t *task) proposeMonitor(ctx context.Context, o order) (outcome, error) {
	limit := func(name string) *float64 {
		if given, isNumber := o.Args[name].(float64); isNumber {
			return &given
		} else if written, found := monitor.Number(o.Text(name), ""); found {
			return &written
		}
		return nil
	}
	spec := monitor.Spec{
		Name: t.line(o.Text("name")), URL: t.saved.Page, Label: o.Text("label"), Selector: o.Text("selector"), Every: o.Text("every"),
		Below: limit("below"), Above: limit("above"), Change: limit("change"),
	}
	reading, err := readValue(ctx, t.hands, spec)
	if err != nil {
		return failure(ctx, err)
	}
	value, _ := monitor.Number(reading.Text, reading.Language)
	if cmp.Or(spec.Below, spec.Above, spec.Change) == nil {
		spec.Below = &value
	}
	if spec, err = spec.Checked(leastInterval); err != nil {
		return outcome{words: err.Error(), failed: true}, nil //nolint:nilerr // The member can put it right.
	}
	detail := fmt.Sprintf("%s\n%s is %s now.\nChecked every %s, to tell you when it %s.", spec.URL, spec.Name, monitor.Show(value), spec.Every, spec.Rule())
	choice, err := t.choose(ctx, orchestrator.Question{Kind: KindMonitor, Text: "Start this monitor?", Detail: detail, Choices: []string{choiceYes, choiceNo}})
	if choice != choiceYes {
		return outcome{words: "The user did not confirm it, so there is no monitor.", failed: true}, err
	}
	if _, err := t.engine.AddMonitor(ctx, t.run.Reply.RoomID, spec); err != nil {
		return outcome{words: err.Error(), failed: true}, nil //nolint:nilerr // The member can pass it on.
	}
	return outcome{words: fmt.Sprintf("The monitor is set up, and checks while Parley's server runs. The value is %s now.", monitor.Show(value)), fresh: true}, nil
}
