package orchestrator

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var mentionable = []Member{{Name: "Claude"}, {Name: "Claude 2"}, {Name: "Devil's Advocate"}, {Name: "架构师"}, {Name: "架构"}, {Name: "Émile"}, {Name: "C++"}}

func mentionedNames(text string) string {
	var names []string
	for _, member := range mentioned(text, mentionable) {
		names = append(names, member.Name)
	}
	if len(names) == len(mentionable) {
		return "everyone"
	}
	return strings.Join(names, "|")
}

func TestMentions(t *testing.T) {
	for text, want := range map[string]string{
		"@CLAUDE, hi":                      "Claude",
		"@claude 2 hi":                     "Claude 2",
		"@claude 25 times":                 "Claude",
		"@claudette @allen @claude-x":      "",
		"(@devil's advocate)":              "Devil's Advocate",
		"请＠架构师看看":                          "架构师",
		"请@claude看看":                       "Claude",
		"＠Ｃｌａｕｄｅ":                          "Claude",
		"@E\u0301mile":                     "Émile",
		"@éMILE@c++":                       "Émile|C++",
		"**@claude**'s turn":               "Claude",
		"Done.@claude":                     "Claude",
		"@All":                             "everyone",
		"＠所有人请看":                           "everyone",
		"me@claude.ai 张三@claude.ai a@all":  "",
		"https://example.com/@claude":      "",
		"`@claude` and ``a ` @all``":       "",
		"a lone ` then @claude":            "Claude",
		"`\n\n@claude `":                   "Claude",
		"```\n@all\n```\n@claude":          "Claude",
		"````\n```\n@all\n````":            "",
		"~~~\r\n@all\r\n~~~\r\n@claude":    "Claude",
		"```go\n@all":                      "",
		"- ```\n  @all\n  ```":             "",
		"```@all``` @claude":               "Claude",
		"Look:\n\n    @all\n\n@claude":     "Claude",
		"1. First\n\n    @claude does it.": "Claude",
	} {
		if got := mentionedNames(text); got != want {
			t.Errorf("%q mentions %q, want %q", text, got, want)
		}
	}
}

// A text built from mentions and from decoys mentions exactly those meant.
func TestMentionsAmongDecoys(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var text strings.Builder
		var meant []Member
		for range rapid.IntRange(0, 8).Draw(t, "pieces") {
			member := rapid.SampledFrom(mentionable).Draw(t, "member")
			recase := rapid.SampledFrom([]func(string) string{strings.ToUpper, strings.ToLower, strings.Clone}).Draw(t, "case")
			mention := rapid.SampledFrom([]string{"@", "＠"}).Draw(t, "at") + recase(member.Name)
			frame := rapid.SampledFrom([]string{"_", "(_)", "请_，", "`_`", "``x`_``", "\n```\n_\n```\n", "\n~~~js\n_\n~~~\n", "user_.com"}).Draw(t, "frame")
			if !strings.ContainsAny(frame, "`~u") {
				meant = append(meant, member)
			}
			text.WriteString(strings.Replace(frame, "_", mention, 1) + rapid.SampledFrom([]string{" and ", "\n", "\n\n", ", "}).Draw(t, "gap"))
		}
		got := mentioned(text.String(), mentionable)
		for _, member := range mentionable {
			if slices.Contains(got, member) != slices.Contains(meant, member) {
				t.Fatalf("%q mentions %v, want %v", text.String(), got, meant)
			}
		}
	})
}

func FuzzMentions(f *testing.F) {
	for _, seed := range []string{"@claude `@all`", "＠架构师\n```\n@all", "a@b.c @C++", "> - ~~~\r@all\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := mentionedNames(text); got != "" && !strings.ContainsAny(text, "@＠") {
			t.Errorf("%q mentions %s with no @", text, got)
		}
		if !slices.Contains(mentioned("@Émile\n\n"+text, mentionable), Member{Name: "Émile"}) {
			t.Errorf("%q hides a mention that comes before it", text)
		}
		fence := strings.Repeat("`", strings.Count(text, "`")+3)
		if got := mentionedNames(fence + "\n" + text + "\n" + fence); got != "" {
			t.Errorf("%q mentions %s from inside a code block", text, got)
		}
	})
}
