package adapters

import (
	"embed"
	"encoding/json"
	"sync"

	"github.com/parley-chat/parley/internal/browser"
	"github.com/parley-chat/parley/internal/secretfield"
)

//go:embed page/*.js
var pageFiles embed.FS

func link(names ...string) string { return browser.Link(pageFiles, names...) }

var (
	pageModules = sync.OnceValue(func() string {
		return secretfield.Script() + link("tree", "dom", "labels", "looks", "selectors", "one-line", "generic-composer", "generic-prompt", "embeds", "outline", "passages", "runs", "choose", "generic-answer",
			"toolbar", "learn", "turn", "notices", "cut-off", "signs", "markup", "blocks", "composer", "upload-state", "upload", "picker", "extras", "artifacts", "point", "skeleton", "main")
	})
	trapCopy = sync.OnceValue(func() string { return "(step) => {" + link("clipboard") + "\nreturn trapCopy(step)}" })
)

// script is the page script, set up for this site.
func (p *profile) script() string {
	settings, _ := json.Marshal(map[string]any{ // Strings always encode.
		"parts": p.parts, "keyAttributes": append([]string{}, p.KeyAttributes...), "literalAttribute": p.LiteralAttribute, "oneLine": p.OneLine, "onTrial": p.onTrial,
		"mathAttributes": append([]string{}, p.MathAttributes...), "models": append([]string{}, p.Models...), "modelAttributes": append([]string{}, p.ModelAttributes...),
	})
	return pageModules() + "\ninstall(" + string(settings) + ");"
}
