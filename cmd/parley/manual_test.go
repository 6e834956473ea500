package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

var (
	manualLink    = regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`)
	manualCode    = regexp.MustCompile("(?s)```.*?```|`[^`\n]*\\]\\([^`\n]*`")
	manualHeading = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchors  = regexp.MustCompile(`[^\w -]`)
)

func manualPage(t *testing.T, path string) string {
	t.Helper()
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return manualCode.ReplaceAllString(string(page), "")
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, page := range append(pages, "../../README.md", "../../CONTRIBUTING.md") {
		for _, link := range manualLink.FindAllStringSubmatch(manualPage(t, page), -1) {
			target, anchor := page, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			_, err := os.Stat(target)
			if err != nil || anchor != "" && !slices.ContainsFunc(manualHeading.FindAllStringSubmatch(manualPage(t, target), -1), func(heading []string) bool {
				return strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-") == anchor
			}) {
				t.Errorf("%s has the broken link %s", page, link[0][1:])
			}
		}
	}
}

func TestTheManualListsEveryCommand(t *testing.T) {
	page := strings.NewReplacer("[", "", "]", "").Replace(manualPage(t, "../../docs/cli.md"))
	eachCommand(new(cli).root(), func(command *cobra.Command) {
		words := strings.Fields(command.CommandPath())
		if len(words) < 2 || words[1] == "help" {
			return
		}
		if !regexp.MustCompile(`parley ` + words[1] + `\b.*` + strings.Join(words[2:], " ")).MatchString(page) {
			t.Errorf("docs/cli.md does not list %s", command.CommandPath())
		}
	})
}
