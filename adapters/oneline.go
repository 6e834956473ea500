package adapters

import (
	"strings"
	"unicode"

	"github.com/parley-chat/parley/orchestrator"
)

// typeable reports whether the composer can be given a text's line ends, as they are or as the profile spells them.
func (x *exchange) typeable(text string) bool {
	return !x.oneLine || x.profile.LineBreak != "" || !strings.Contains(text, "\n")
}

// underLine puts text under a first line, or beside it in a box that has only one.
func (x *exchange) underLine(first, text string) string {
	if !x.oneLine {
		return first + "\n" + text
	}
	return first + " " + strings.ReplaceAll(text, "\n", x.profile.LineBreak)
}

// keepingItsEnd guards the end of a text, which sites trim. A line end there is not worth refusing a message for.
func (x *exchange) keepingItsEnd(text string) string {
	switch trimmed := strings.TrimRightFunc(text, unicode.IsSpace); {
	case x.oneLine:
		return trimmed
	case trimmed != text:
		return text + "\n(End of message.)"
	}
	return text
}

func (p *profile) tooManyLines() error {
	return orchestrator.Problemf(orchestrator.NotAccepted,
		`%s's message box takes one line, and this prompt has several, so it was not sent. A persona, files and others' replies add lines too. To have them joined, add line_break = " / " to sites/%s.toml in the data folder, and restart.`,
		p.Title, p.Name)
}
