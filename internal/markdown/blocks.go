package markdown

import (
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	goldmarktext "github.com/yuin/goldmark/text"
)

var (
	fenceLine   = regexp.MustCompile("^([ \t>]*(?:(?:[-*+]|\\d+[.)]) +)?)(`{3,}|~{3,}|\\$\\$)(.*)")
	continuing  = regexp.MustCompile(`^([ \t]|[-*+][ \t]|\d+[.)][ \t])`)
	definitions = regexp.MustCompile(`(?m)^\[[^\]\n]+\]:`)
)

// fences follows the fenced blocks of a text, line by line.
type fences struct{ prefix, mark string }

// step takes the next line, and returns the info string's place if the line opens a block.
func (f *fences) step(line string) (info int, opens bool) {
	if !strings.ContainsAny(line, "`~$") {
		return 0, false
	}
	found := fenceLine.FindStringSubmatch(line)
	if found == nil {
		return 0, false
	}
	prefix, mark, rest := found[1], found[2], strings.TrimSpace(found[3])
	switch {
	case f.mark != "":
		if strings.HasPrefix(mark, f.mark) && rest == "" && len(prefix) < len(f.prefix)+4 {
			f.mark = ""
		}
	case mark == "$$" && rest != "", mark[0] == '`' && strings.Contains(rest, "`"):
	default:
		f.prefix, f.mark = prefix, mark
		return len(prefix) + len(mark), true
	}
	return 0, false
}

// Blocks splits markdown into pieces that render the same alone as together,
// so that a growing text need only have its last piece rendered again.
func Blocks(source string) []string {
	if strings.Contains(source, "]:") && definitions.MatchString(source) {
		return []string{source} // Footnotes and link definitions reach across blocks.
	}
	var (
		blocks     []string
		open       fences
		start, end int
		afterBlank bool
	)
	for line := range strings.Lines(source) {
		blank := strings.TrimSpace(line) == ""
		if afterBlank && !blank && open.mark == "" && !continuing.MatchString(line) {
			blocks, start = append(blocks, source[start:end]), end
		}
		open.step(line)
		afterBlank, end = blank, end+len(line)
	}
	return append(blocks, source[start:])
}

// CloseFences ends a code block that a cut-off text leaves open, so that it
// does not swallow what is written after it.
func CloseFences(source string) string {
	var open fences
	for line := range strings.Lines(source) {
		open.step(line)
	}
	if open.mark == "" {
		return source
	}
	return strings.TrimSuffix(source, "\n") + "\n" + notQuoteMark.ReplaceAllString(open.prefix, " ") + open.mark
}

// MapLines rewrites each line outside fenced blocks with prose, and the info
// string of each opening fence with info.
func MapLines(source string, prose, info func(string) string) string {
	var (
		out  strings.Builder
		open fences
	)
	for line := range strings.Lines(source) {
		inside := open.mark != ""
		if at, opens := open.step(line); opens {
			line = line[:at] + info(line[at:])
		} else if !inside {
			line = prose(line)
		}
		out.WriteString(line)
	}
	return out.String()
}

// Fence makes a code block that code cannot end early.
func Fence(code, language string) string {
	fence := strings.Repeat("`", max(3, longestBackticks(code)+1))
	return fence + language + "\n" + strings.TrimRight(code, "\n") + "\n" + fence
}

// EscapeHTML makes text of the HTML tags in markdown, outside code and math.
func EscapeHTML(source string) string {
	if !strings.Contains(source, "<") {
		return source
	}
	if pathological(source) {
		return Fence(source, "")
	}
	var starts []int
	document := newRenderer().Parser().Parse(goldmarktext.NewReader([]byte(source)))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // Never fails.
		var segments []goldmarktext.Segment
		switch node := node.(type) {
		case *ast.RawHTML:
			segments = node.Segments.Sliced(0, node.Segments.Len())
		case *ast.HTMLBlock:
			if segments = slices.Clone(node.Lines().Sliced(0, node.Lines().Len())); node.HasClosure() {
				segments = append(segments, node.ClosureLine)
			}
		}
		for _, segment := range segments {
			if raw := source[segment.Start:segment.Stop]; entering && !harmlessTag.MatchString(raw) {
				for i := range len(raw) {
					if raw[i] == '<' {
						starts = append(starts, segment.Start+i)
					}
				}
			}
		}
		return ast.WalkContinue, nil
	})
	slices.Sort(starts)
	var out strings.Builder
	from := 0
	for _, start := range slices.Compact(starts) {
		out.WriteString(source[from:start] + "&lt;")
		from = start + 1
	}
	return out.String() + source[from:]
}
