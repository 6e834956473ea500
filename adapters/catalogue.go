package adapters

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/parley-chat/parley/internal/textfile"
)

//go:embed sites/*.toml
var siteFiles embed.FS

const (
	profileFormat = 1
	// defaultMaxChars is for a site whose limit is not known. Longer text goes as a file or in parts.
	defaultMaxChars = 30_000
	maxProfileBytes = 1 << 20
)

// builtInFiles are the built-in profiles as written, which the tests prove valid.
var builtInFiles = sync.OnceValue(func() map[string]string {
	sources := map[string]string{}
	entries, _ := siteFiles.ReadDir("sites") // Embedded files always read.
	for _, entry := range entries {
		source, _ := siteFiles.ReadFile("sites/" + entry.Name())
		sources[strings.TrimSuffix(entry.Name(), ".toml")] = string(source)
	}
	return sources
})

// profiles are the built-in ones, with no override.
var profiles = sync.OnceValue(func() []*profile {
	var loaded []*profile
	for name := range builtInFiles() {
		if name == "common" {
			continue
		}
		p, err := buildProfile(name, "")
		if err != nil {
			panic(fmt.Errorf("sites/%s.toml, %w", name, err))
		}
		loaded = append(loaded, p)
	}
	slices.SortFunc(loaded, func(a, b *profile) int { return cmp.Compare(a.Order, b.Order) })
	return loaded
})

// loadProfiles adds the files in dir to the built-in profiles. A bad file is
// left out, since one mistake must not stop every site.
func loadProfiles(dir string) (loaded []*profile, failures []error) {
	loaded = slices.Clone(profiles())
	entries, err := os.ReadDir(dir)
	if err != nil && dir != "" && !errors.Is(err, fs.ErrNotExist) {
		return loaded, []error{err}
	}
	for _, entry := range entries {
		name, isProfile := strings.CutSuffix(strings.ToLower(entry.Name()), ".toml")
		if !isProfile || entry.IsDir() || strings.HasPrefix(name, ".") {
			continue
		}
		p, err := loadProfile(filepath.Join(dir, entry.Name()), name)
		if i := slices.IndexFunc(loaded, func(other *profile) bool { return other.Name == name }); err != nil {
			failures = append(failures, err)
		} else if i >= 0 {
			loaded[i] = p
		} else {
			loaded = append(loaded, p)
		}
	}
	return loaded, failures
}

func loadProfile(path, name string) (*profile, error) {
	if err := checkSiteName(name); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if info, err := os.Stat(path); err == nil && info.Size() > maxProfileBytes {
		return nil, fmt.Errorf("%s: a profile can be 1 MB at most", path)
	}
	source, err := textfile.Load(path)
	if err != nil {
		return nil, err
	}
	p, err := buildProfile(name, source)
	if err != nil {
		return nil, fmt.Errorf("%s, %w", path, err)
	}
	return p, nil
}

// buildProfile lays the user's file over the built-in one, and that over what
// holds on every site. Settings are replaced; layouts and notices come first.
func buildProfile(name, own string) (*profile, error) {
	builtIn, isBuiltIn := builtInFiles()[name]
	p := &profile{Name: name, Title: name, MaxChars: defaultMaxChars, builtIn: isBuiltIn}
	for _, source := range []string{builtInFiles()["common"], builtIn, own} {
		below := *p
		p.Layouts, p.Notices = nil, nil
		if err := decodeProfile(source, p); err != nil {
			return nil, err
		}
		switch {
		case !strings.EqualFold(p.Name, name):
			return nil, atLine(source, "name", "the site is called %q here, but %q by the file's name", p.Name, name)
		case below.NewChat != "" && hostOf(p.NewChat) != hostOf(below.NewChat):
			// Consent was given for the real host.
			return nil, atLine(source, "new_chat", "an override cannot move %s to another host; add that as a site with a name of its own", below.Title)
		}
		p.Name, p.Layouts, p.Notices = name, append(p.Layouts, below.Layouts...), append(p.Notices, below.Notices...)
	}
	if p.NewChat == "" {
		return nil, atLine(own, "", `a new site needs new_chat, the address of an empty chat, as in new_chat = "https://chat.example.com/"`)
	}
	return p, p.compile()
}

func hostOf(address string) string {
	if parsed, err := url.Parse(address); err == nil {
		return strings.ToLower(parsed.Host)
	}
	return ""
}
