package replica

import (
	"embed"
	"fmt"
	"strings"
	"time"
)

// Each file holds a site's two model-written replies: alone, then in debate.
//
//go:embed demo/chat/*.md
var demoReplies embed.FS

const (
	demoLabel       = "\n\n*Scripted demo reply.*"
	demoReviewLabel = "*Scripted demo reply, about the sample design.*\n\n"
)

// DemoScript answers any prompt with a review of the demo's sample design.
func DemoScript(prompt Prompt) Reply {
	whole := prompt.Whole()
	if strings.Contains(prompt.Text, "Reply only with OK.") {
		return Reply{Text: "OK"}
	}
	if text, ok := ReviewAnswer(prompt); ok {
		return Reply{Text: demoReviewLabel + text, Chunks: 12, ChunkGap: 60 * time.Millisecond}
	}
	script, err := demoReplies.ReadFile("demo/chat/" + prompt.Site + ".md")
	if err != nil {
		return Reply{Ending: Errored}
	}
	text, debate, _ := strings.Cut(string(script), "<!-- debate -->")
	if strings.Contains(whole, "in a group chat with other assistants") {
		text = debate
	}
	for _, file := range prompt.Files {
		if file.Text == "" {
			text += fmt.Sprintf("\n\nThis stand-in received a file of %d bytes (%s), and has not read it.", len(file.Data), file.MediaType)
		}
	}
	return Reply{
		Text: strings.TrimSpace(text) + demoLabel, Chunks: 24, ChunkGap: 60 * time.Millisecond,
		Thinking: []string{"Reading the design"}, ThinkFor: time.Duration(len(text)%7) * 150 * time.Millisecond,
	}
}
