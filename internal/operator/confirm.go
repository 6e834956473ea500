package operator

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/parley-chat/parley/internal/brief"
	"github.com/parley-chat/parley/internal/pilot"
	"github.com/parley-chat/parley/orchestrator"
)

// maxHolds is how many confirmations one step may ask for. The rest are refused, so that a page cannot wear the user down.
const maxHolds = 10

// submission is something that the user confirmed. It is on disk before it leaves.
type submission struct {
	// Place digests where it went, and Content that with its values.
	Place   string `json:"place"`
	Content string `json:"content"`
	// URL is set unless loading it again would be harmless.
	URL   string `json:"url,omitempty"`
	Words string `json:"words"`
	// Left says that it is known to have gone.
	Left bool `json:"left,omitempty"`
	// Reads marks a request that seems only to read, and Past one from before the task was run afresh.
	Reads bool `json:"reads,omitempty"`
	Past  bool `json:"past,omitempty"`
	// inherited marks one from an earlier process or attempt, which the member may not remember.
	inherited bool
}

// volatileField matches what changes whenever a form is loaded.
var volatileField = regexp.MustCompile(`(?i)csrf|xsrf|token|nonce|viewstate|eventvalidation|timestamp|idempoten|^_?ts?$`)

func submissionOf(hold pilot.Hold) submission {
	address := withoutQuery(hold.URL)
	place := fmt.Sprint(hold.Kind, " ", hold.Method, " ", address)
	content := []string{place, hold.URL, hold.Label}
	if hold.Method == "GET" && len(hold.Fields) > 0 {
		content[1] = "" // The fields are its query.
	}
	for _, field := range hold.Fields {
		if !volatileField.MatchString(field.Name) {
			content = append(content, field.Name, field.Value)
		}
	}
	sum := func(parts ...string) string {
		return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))[:24]
	}
	s := submission{Place: sum(place), Content: sum(content...), Words: brief.Clip(hold.String(), maxLineChars)}
	s.Reads = hold.Site != "" || hold.Kind == pilot.HoldComposed || hold.Kind == pilot.HoldLeak
	if hold.Kind != pilot.HoldLabel && hold.Site == "" {
		s.URL = hold.URL
	}
	return s
}

func withoutQuery(address string) string {
	address, _, _ = strings.Cut(address, "#")
	address, _, _ = strings.Cut(address, "?")
	return address
}

func (s submission) leadsTo(address string) bool {
	address, _, _ = strings.Cut(address, "#")
	own, _, _ := strings.Cut(s.URL, "#")
	return own == address
}

func (s submission) String() string {
	if s.Left {
		return s.Words
	}
	return s.Words + " (cut off as it left: check whether it arrived)"
}

// Why a hold did not go, as the user reads it.
const (
	refusedUnasked = "Parley refused it, and nothing was sent."
	refusedByUser  = "The user did not confirm it, so nothing was sent."
	sentBefore     = "This was already sent before the task was interrupted, so Parley did not send it again."
)

// refusalInstructions add what only the member needs to hear.
var refusalInstructions = map[string]string{refusedByUser: noOtherWayInstruction, sentBefore: goOnInstruction}

const (
	noOtherWayInstruction = "Do not try it another way."
	goOnInstruction       = "Go on from there, or answer."
)

// settle has the user decide on everything that is held, and returns what to tell the member with the last result.
// approved, if given, is a request that the user has just been shown in full, and is not asked about twice.
func (t *task) settle(ctx context.Context, result pilot.Result, approved ...pilot.Hold) (did outcome, _ pilot.Result, err error) {
	var lines, words []string
	var pressed pilot.Hold
	for asked := 0; len(t.hands.Holds()) > 0; asked++ {
		if asked > 10*maxHolds {
			return did, result, orchestrator.Problemf(orchestrator.Interrupted, "The task was stopped, because the page keeps trying to send things.")
		}
		hold := t.hands.Holds()[0]
		refusal := refusedUnasked
		if len(approved) > 0 && approved[0].Method == hold.Method && approved[0].URL == hold.URL {
			refusal, approved = "", nil
		} else if asked < maxHolds && len(t.unheard) == 0 {
			if refusal, err = t.confirm(ctx, hold, pressed, result.PopUp); err != nil {
				return did, result, err
			}
		}
		var after pilot.Result
		if pressed = (pilot.Hold{}); refusal == "" {
			after, err = t.approve(ctx, hold)
			pressed = hold
		} else {
			after, err = t.hands.Refuse(ctx, hold.ID)
			if did.failed, did.refused = true, true; refusal != sentBefore {
				after.Notes = append(after.Notes, brief.Clip(fmt.Sprintf("Permission to %s was refused.", hold), maxLineChars))
			}
		}
		if err != nil {
			if _, err := failure(ctx, err); err != nil {
				return did, result, err
			}
			after.Notes, did.failed = []string{err.Error()}, true
		} else if said := cmp.Or(refusal, "The user confirmed it, and it went ahead."); !slices.Contains(lines, said) {
			lines, did.changed = append(lines, said), did.changed || refusal == ""
			words = append(words, strings.TrimSpace(said+" "+refusalInstructions[said]))
		}
		after.Target, after.Notes = cmp.Or(result.Target, after.Target), append(result.Notes, after.Notes...)
		if after.Change.None() {
			after.Change = result.Change
		}
		result = after
	}
	result.Holds, did.line, did.words = nil, strings.Join(lines, " "), strings.Join(words, " ")
	return did, result, nil
}

// confirm returns why a hold may not go, or "" if it may. before is what the user confirmed just now, if anything,
// and popUp the words of the pop-up that was acted in.
func (t *task) confirm(ctx context.Context, hold, before pilot.Hold, popUp string) (refusal string, err error) {
	if t.readable[hold.Site] {
		return "", nil
	}
	question := orchestrator.Question{Kind: KindConfirm, Text: holdQuestions[hold.Kind], Detail: t.mask(holdDetail(hold)), Choices: []string{choiceYes, choiceNo}}
	question.Text = cmp.Or(question.Text, holdQuestions[pilot.HoldRequest])
	this, usual, repeats := submissionOf(hold), question.Text, false
	for _, earlier := range t.saved.Submissions {
		switch same := earlier.Content == this.Content; {
		case earlier.Reads && (!same || !earlier.inherited):
		case same && earlier.inherited && !earlier.Past && !earlier.Reads:
			return sentBefore, nil
		case same:
			question.Text, question.Choices[0] = "This task has already sent exactly this. Send it a second time?", choiceAgain
			repeats = repeats || !earlier.Past
		case earlier.Place == this.Place && earlier.inherited && !earlier.Past && question.Choices[0] == choiceYes:
			question.Text = "Before it was interrupted, this task sent something to the same address. Send this as well?"
		}
	}
	if before.Covers(hold) && question.Text == usual {
		t.noteDecided(this.Place)
		t.answers = append(t.answers, t.mask(paragraphs("That confirmation covered this request.", holdDetail(hold))))
		return "", nil
	}
	if hold.Site != "" {
		question.Choices = slices.Insert(question.Choices, 1, choiceReads)
	}
	if popUp != "" {
		question.Text = fromPopUp + " " + question.Text
		question.Detail += "\n(pop-up): " + t.line(popUp)
	}
	if !repeats {
		t.noteAsking(this, before)
	}
	choice, err := t.choose(ctx, question)
	if err == nil {
		t.noteDecided(this.Place)
	}
	switch choice {
	case choiceReads:
		t.hands.AllowReads(hold.Site)
		t.readable[hold.Site] = true
	case choiceYes, choiceAgain:
	default:
		refusal = refusedByUser
	}
	return refusal, err
}

// approve lets a hold go, once the disk says that it may have.
func (t *task) approve(ctx context.Context, hold pilot.Hold) (pilot.Result, error) {
	// These send nothing of their own.
	if hold.Kind == pilot.HoldDomain || hold.Kind == pilot.HoldDialog {
		return t.hands.Approve(ctx, hold.ID)
	}
	record := submissionOf(hold)
	record.Words = t.mask(record.Words)
	t.saved.Submissions = append(t.saved.Submissions, record)
	if err := t.folder.save(checkpointFile, &t.saved); err != nil {
		return pilot.Result{}, err
	}
	result, err := t.hands.Approve(ctx, hold.ID)
	last := len(t.saved.Submissions) - 1
	if t.saved.Submissions[last].Left = err == nil; errors.Is(err, pilot.ErrNotSent) {
		t.saved.Submissions = t.saved.Submissions[:last]
	}
	return result, err
}

const fromPopUp = "This follows an action in a pop-up."

var holdQuestions = map[pilot.HoldKind]string{
	pilot.HoldForm:     "Submit this form?",
	pilot.HoldRequest:  "Let the page send this request?",
	pilot.HoldDomain:   "Go to this other site?",
	pilot.HoldComposed: "Open this address? The member composed it, and it carries data.",
	pilot.HoldLeak:     "Let the page contact this other host? The request may carry what was typed or shown.",
	pilot.HoldLabel:    "Press this?",
	pilot.HoldDialog:   "Answer OK to the page's question?",
	pilot.HoldMessage:  "Let the page send this message?",
}

// holdDetail gives each value a line. A value's own further lines are indented, so that it cannot pose as another.
func holdDetail(hold pilot.Hold) string {
	lines := []string{strings.TrimSpace(hold.Method + " " + hold.URL)}
	if hold.Label != "" {
		lines = append(lines, "“"+strings.Join(strings.Fields(hold.Label), " ")+"”")
	}
	indent := strings.NewReplacer("\r\n", "\n    ", "\n", "\n    ", "\r", "\n    ")
	for _, field := range hold.Fields {
		line := strings.Join(strings.Fields(field.Name), " ") + ": " + indent.Replace(field.Value)
		if field.Label != "" {
			line += " (“" + strings.Join(strings.Fields(field.Label), " ") + "”)"
		}
		lines = append(lines, line)
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
