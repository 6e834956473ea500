// Package monitor checks pages on a schedule, and says when a number on one has crossed a threshold or moved.
package monitor

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/parley-chat/parley/orchestrator"
)

const (
	defaultInterval = time.Hour
	// failuresToReport lets a passing fault, such as a laptop that has just woken, go unsaid.
	failuresToReport = 3
)

// ErrSignedOut is what a check returns at a sign-in page or a human check.
var ErrSignedOut = errors.New("the page asks for a sign-in or a human check")

// Spec is what the user asks to have watched.
type Spec struct {
	Name string `json:"name"`
	URL  string `json:"url"`
	// Selector is CSS for the element with the value, and Label the text before it. One is enough.
	Selector string `json:"selector,omitempty"`
	Label    string `json:"label,omitempty"`
	// Every is the time between checks, such as "30m".
	Every  string   `json:"every"`
	Below  *float64 `json:"below,omitempty"`
	Above  *float64 `json:"above,omitempty"`
	Change *float64 `json:"change,omitempty"`
}

// Monitor is a Spec with what its checks have found.
type Monitor struct {
	ID     string `json:"id"`
	RoomID string `json:"room_id"`
	Spec
	// Value is the last one read.
	Value     *float64  `json:"value,omitempty"`
	CheckedAt time.Time `json:"checked_at,omitzero"`
	// Problem says why the last check read nothing, and Reported which kind of problem the room was told of.
	Problem  string `json:"problem,omitempty"`
	Failures int    `json:"failures,omitempty"`
	Reported string `json:"reported,omitempty"`
	// Alert is the last thing posted to the room.
	Alert string `json:"alert,omitempty"`
}

// Reading is the text of the watched element, and the language of its page.
type Reading struct{ Text, Language string }

// Checked fills in the defaults, or says what is wrong.
func (s Spec) Checked(leastInterval time.Duration) (Spec, error) {
	s.Name = strings.Join(strings.Fields(cmp.Or(strings.TrimSpace(s.Name), s.Label, "The value")), " ")
	s.Every = strings.ToLower(strings.ReplaceAll(cmp.Or(s.Every, "1h"), " ", ""))
	problem := ""
	switch every, err := parseInterval(s.Every); {
	case len(s.Name)+len(s.Label)+len(s.Selector)+len(s.URL) > 8000:
		problem = "A monitor's name, address, selector and label can be at most 8,000 bytes together."
	case strings.TrimSpace(s.Selector+s.Label) == "":
		problem = `A monitor needs a "label" (the text before the value) or a CSS "selector".`
	case s.Below == nil && s.Above == nil && s.Change == nil:
		problem = `A monitor needs a number in "below", "above" or "change".`
	case s.Change != nil && *s.Change <= 0:
		problem = `A monitor's "change" must be more than 0.`
	case err != nil:
		problem = fmt.Sprintf(`%.40q is not an interval. Write it as "15m", "2h" or "1d".`, s.Every)
	case every < leastInterval:
		problem = fmt.Sprintf("A monitor can check at most once in %v.", leastInterval)
	default:
		return s, nil
	}
	return s, orchestrator.Problemf(orchestrator.Invalid, "%s", problem)
}

func parseInterval(text string) (time.Duration, error) {
	if days, ok := strings.CutSuffix(text, "d"); ok {
		count, err := strconv.ParseUint(days, 10, 12)
		return time.Duration(count) * 24 * time.Hour, err
	}
	return time.ParseDuration(text)
}

// Rule says in words when the monitor posts.
func (s Spec) Rule() string {
	var parts []string
	for i, limit := range []*float64{s.Below, s.Above, s.Change} {
		if limit != nil {
			parts = append(parts, []string{"falls below ", "rises above ", "moves by "}[i]+Show(*limit))
		}
	}
	return strings.Join(parts, " or ")
}

// Show writes a number plainly.
func Show(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

func (m Monitor) due() time.Time {
	every, err := parseInterval(m.Every)
	if err != nil || every <= 0 {
		every = defaultInterval
	}
	return m.CheckedAt.Add(every)
}

// after returns the monitor once it has been checked, and what to post, if anything.
func (m Monitor) after(now time.Time, reading Reading, err error) (_ Monitor, alert string) {
	m.CheckedAt = now
	value, found := Number(reading.Text, reading.Language)
	if err == nil && !found {
		err = fmt.Errorf("there is no number in %.60q", reading.Text)
	}
	if err != nil {
		m.Problem, m.Failures = err.Error(), m.Failures+1
		switch signedOut := errors.Is(err, ErrSignedOut); {
		case signedOut && m.Reported != "signed_out":
			m.Reported, alert = "signed_out", fmt.Sprintf("%s cannot be checked: %v. Sign in again, and the checks carry on.", m.Name, err)
		case m.Failures >= failuresToReport && m.Reported == "":
			m.Reported, alert = "unreadable", fmt.Sprintf("%s could not be read %d times running: %v.", m.Name, m.Failures, err)
		}
	} else {
		alert = m.news(value)
		m.Value, m.Problem, m.Failures, m.Reported = &value, "", 0, ""
	}
	if alert != "" {
		alert = "Monitor: " + alert + " " + m.URL
		m.Alert = alert
	}
	return m, alert
}

func (m Monitor) news(value float64) string {
	switch first := m.Value == nil; {
	case m.Below != nil && value < *m.Below && (first || *m.Value >= *m.Below):
		return fmt.Sprintf("%s is %s, below %s.", m.Name, Show(value), Show(*m.Below))
	case m.Above != nil && value > *m.Above && (first || *m.Value <= *m.Above):
		return fmt.Sprintf("%s is %s, above %s.", m.Name, Show(value), Show(*m.Above))
	case m.Change != nil && !first && math.Abs(value-*m.Value) >= *m.Change*(1-1e-9): // 0.3 - 0.2 is a little less than 0.1.
		return fmt.Sprintf("%s has moved from %s to %s.", m.Name, Show(*m.Value), Show(value))
	}
	return ""
}
