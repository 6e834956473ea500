package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func (r *rig) writeProject() {
	for name, text := range map[string]string{"main.go": "package main\n", "main_test.go": "TESTS", ".env": "PASSWORD=1", ".gitignore": "*.log", "a.log": "LOGGED"} {
		must(0, os.WriteFile(filepath.Join(r.work, name), []byte(text), 0o600))
	}
}

// rehearseThenSend checks that a dry run changes nothing, and shows exactly what a's first prompt then is.
func (r *rig) rehearseThenSend(args ...string) (prompt string) {
	rooms, _ := r.run(0, "rooms", "--json")
	before := len(r.server.Requests())
	stdout, stderr := r.run(0, append(args, "--dry-run", "--json")...)
	r.expect(stderr, "Left out .env: it looks like a secret.", "Left out a.log: git ignores it.")
	var planned struct{ Prompts []plannedPrompt }
	must(0, json.Unmarshal([]byte(stdout), &planned))
	if after, _ := r.run(0, "rooms", "--json"); after != rooms || len(r.server.Requests()) != before {
		r.Errorf("the dry run sent something, or left the rooms as %s", after)
	}
	r.run(0, args...)
	prompt = r.server.Requests()[before].Prompt()
	if len(planned.Prompts) != 1 || planned.Prompts[0].Prompt != prompt {
		r.Errorf("the dry run showed %+v, but it sent:\n%s", planned, prompt)
	}
	r.expect(prompt, "(file main.go, as material)\n1| package main\n")
	for _, word := range []string{"TESTS", "PASSWORD", "LOGGED"} {
		if strings.Contains(prompt, word) {
			r.Errorf("%s was sent", word)
		}
	}
	return prompt
}

func TestADryRunOfAReviewOfCode(t *testing.T) {
	r := newRig(t)
	r.writeProject()
	r.rehearseThenSend("review", ".", "!*_test.go", "--members", "a", "--rounds", "0")
}

func TestADryRunInARoom(t *testing.T) {
	r := newRig(t)
	r.writeProject()
	_, stderr := r.run(0, "ask", "--members", "a,b", "Hello")
	_, room, _ := strings.Cut(strings.TrimSpace(stderr), "--room ")
	r.expect(r.rehearseThenSend("ask", "--room", room, "--mode", "collaborative", "--members", "a", "--file", "*", "--file", "!*_test.go", "And this?"), "b has answered")

	must(0, os.WriteFile(filepath.Join(r.work, "long.md"), []byte(strings.Repeat("x", 100_001)), 0o600))
	stdout, stderr := r.run(exitIncomplete, "ask", "--dry-run", "--members", "a,claude", "--file", "long.md", "Hi")
	r.expect(stdout, "## claude (100")
	r.expect(stderr, "a would fail (too_long)", "claude would fail (not_allowed)")
}

func TestAnAgentSendsFiles(t *testing.T) {
	a := newAgent(t)
	a.writeProject()
	a.expect(a.call("ask", input{"members": []string{"a"}, "text": "Well?", "files": []string{"."}}), "a has answered", "Left out .env")
	a.expect(a.server.Requests()[0].Prompt(), "1| package main")
	a.expect(a.call("review", input{"files": []string{".env"}}), "failed=true", "Left out .env", "no file is left")
}

func TestADryRunSaysWhyAProfileIsIgnored(t *testing.T) {
	r := newRig(t)
	must(0, os.Mkdir(filepath.Join(r.data, "sites"), 0o700))
	must(0, os.WriteFile(filepath.Join(r.data, "sites", "team.toml"), []byte("format = 1\ntitle = “Team”\n"), 0o600))
	_, stderr := r.run(1, "ask", "--dry-run", "--members", "team", "Hi")
	r.expect(stderr, "team.toml", "line 2: U+201C")
}
