package adapters

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/parley-chat/parley/internal/textfile"
	"github.com/parley-chat/parley/orchestrator"
)

// newAddressPatience is how long a new site may take to move to a conversation's own address.
const newAddressPatience = 3 * time.Second

// NewSite is a chat page to make a site of.
type NewSite struct {
	Name string `json:"name"`
	// URL opens an empty chat.
	URL string `json:"url"`
	// Point has the user click the message box and the reply, as in [Driver.Point].
	Point bool `json:"point"`
}

// addedProfile is the file that AddSite writes.
type addedProfile struct {
	Format          int    `toml:"format"`
	Title           string `toml:"title"`
	NewChat         string `toml:"new_chat"`
	ConversationURL string `toml:"conversation_url,omitempty"`
	OneLine         bool   `toml:"one_line,omitempty"`
}

func (a addedProfile) source() string {
	encoded, _ := toml.Marshal(a) // Strings always encode.
	return string(encoded)
}

// AddSite learns a chat page from one test exchange, and keeps its profile in
// Options.SiteDir. If the exchange fails, nothing is kept and the error says why.
func (d *Driver) AddSite(ctx context.Context, spec NewSite) (orchestrator.Site, Diagnosis, error) {
	file := addedProfile{Format: profileFormat, Title: strings.TrimSpace(spec.Name), NewChat: strings.TrimSpace(spec.URL)}
	name := strings.ToLower(file.Title)
	if err := d.checkNewSite(name, file.NewChat); err != nil {
		return orchestrator.Site{}, Diagnosis{}, err
	}
	p, err := buildProfile(name, file.source())
	if err != nil {
		return orchestrator.Site{}, Diagnosis{}, orchestrator.Problemf(orchestrator.Invalid, "That cannot be a site: %v.", err)
	}
	p.onTrial = true
	trial := d.newSite(p)
	trial.memory.path = ""
	diagnosis, err := trial.examine(ctx, func(x *exchange) (result orchestrator.Result, err error) {
		if spec.Point {
			result, err = x.pointedExchange(ctx)
		} else if err = x.openNewChat(ctx); err == nil {
			result, err = x.deliver(ctx, testPrompt)
		}
		if err == nil {
			file.OneLine = x.oneLine
			file.ConversationURL, result.Notice = x.studyAddresses(ctx)
		}
		if file.OneLine && result.Notice == "" {
			result.Notice = fmt.Sprintf(`Its message box takes one line. To have longer prompts joined into one, add line_break = " / " to sites/%s.toml in the data folder, and restart.`, name)
		}
		return result, err
	})
	if err == nil && diagnosis.Problem != nil {
		err = orchestrator.Problemf(diagnosis.Problem.Code, "%s was not added. %s", p.Title, diagnosis.Problem.Message)
	}
	if err != nil {
		return orchestrator.Site{}, diagnosis, err
	}
	s, err := d.keep(name, file, trial.memory)
	if err != nil {
		return orchestrator.Site{}, diagnosis, orchestrator.Problemf(orchestrator.StoreFailed, "%s answered, but could not be kept: %v.", file.Title, err)
	}
	return s.describe(), diagnosis, nil
}

func (d *Driver) checkNewSite(name, address string) error {
	if err := checkSiteName(name); err != nil {
		return orchestrator.Problemf(orchestrator.Invalid, "%v.", err)
	}
	if !isWebAddress(address) {
		return orchestrator.Problemf(orchestrator.Invalid, "That is not the address of a chat page. Give one that starts with https:// or http://, with no password in it.")
	}
	_, err := os.Stat(filepath.Join(d.options.SiteDir, name+".toml"))
	if _, unknown := d.site(name); unknown == nil || (err == nil && d.options.SiteDir != "") {
		return orchestrator.Problemf(orchestrator.Conflict, "There is already a site called %q. Choose another name, or check that one with `parley doctor %s`.", name, name)
	}
	return nil
}

// keep stores a site that has passed its trial, with what the trial taught.
func (d *Driver) keep(name string, file addedProfile, taught *memory) (*site, error) {
	p, err := buildProfile(name, file.source())
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if slices.ContainsFunc(d.sites, func(other *site) bool { return other.profile.Name == name }) {
		return nil, errors.New("another site has taken its name")
	}
	if dir := d.options.SiteDir; dir != "" {
		if err := cmp.Or(os.MkdirAll(dir, 0o700), textfile.Replace(filepath.Join(dir, name+".toml"), []byte(file.source()))); err != nil {
			return nil, err
		}
	}
	s := d.newSite(p)
	_ = s.memory.change(func(l *learned) { *l, s.memory.sources = taught.current() }) // A failure is logged, and costs only the lesson.
	d.sites = append(d.sites, s)
	return s, nil
}

// studyAddresses finds out whether conversations have addresses of their own,
// and whether the site's address really starts an empty one.
func (x *exchange) studyAddresses(ctx context.Context) (conversationURL, warning string) {
	_, _ = x.await(ctx, newAddressPatience, func(v view, _ time.Duration) (bool, error) { // With none by then, there is none.
		conversationURL = addressPattern(v.URL, x.profile.NewChat)
		return conversationURL != "", nil
	})
	seat, err := x.tabs.take(ctx, x.spareSeat())
	if err != nil {
		return conversationURL, ""
	}
	defer x.Release(x.spareSeat())
	defer x.tabs.give(seat)
	second := x.exchangeIn(seat)
	second.anchor, second.hints = x.anchor, x.hints
	if second.openNewChat(ctx) == nil {
		if v, err := second.look(ctx); err == nil && v.Turn != nil {
			warning = fmt.Sprintf("%s opens on its last conversation and not on an empty one, so its members will see each other's messages there.", x.profile.NewChat)
		}
	}
	return conversationURL, warning
}

var addressToken = regexp.MustCompile(`[\w-]+|[^\w-]+`)

// addressPattern generalises the ids in a conversation's address. It is empty if there are none.
func addressPattern(address, newChat string) string {
	var pattern strings.Builder
	if hostOf(address) != hostOf(newChat) {
		return ""
	}
	known, end := addressToken.FindAllString(newChat, -1), 0
	for _, token := range addressToken.FindAllString(address, -1) {
		isID := !slices.Contains(known, token) && (len(token) >= 16 || (strings.ContainsAny(token, "0123456789") && (len(token) >= 6 || strings.Trim(token, "0123456789") == "")))
		if isID {
			pattern.WriteString(`[\w-]+`)
			end = pattern.Len()
		} else {
			pattern.WriteString(regexp.QuoteMeta(token))
		}
	}
	if end == 0 {
		return ""
	}
	return "^" + pattern.String()[:end]
}
