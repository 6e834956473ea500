package findings

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Stance is whether a member holds a finding to be real.
type Stance string

// The stances.
const (
	Agree    Stance = "agree"
	Disagree Stance = "disagree"
	Unsure   Stance = "unsure"
)

// Position is what an answer says of one finding.
type Position struct {
	ID               string
	Stance           Stance
	Reason, Evidence string
	// Text is the part of the answer that it was read from.
	Text string
}

const idList = `F-?\d+(?:[*\s]*(?:,|，|、|/|&|and|和)[*\s]*(?:and\s+)?F-?\d+)*`

var (
	findingID = regexp.MustCompile(`(?i)\bF-?(\d+)\b`)
	// An id opens a statement at the start of a line, or before a colon.
	statementStart = regexp.MustCompile(`(?im)^[\s#>*_|•\[(-]*(?:\d+\\?[.)]\s*)?[*_]*(?:(?:finding|option|on|re|id|关于)[:：]?\s*)?(` + idList + `)\b|[.;。；][ \t]*[*_]*(` + idList + `)[*_]*\s*[:：]`)
	// Longer phrases come first, so that "do not agree" is not read as "agree".
	stanceWord = regexp.MustCompile(`(?i)(?P<unsure>\b(?:unsure|uncertain|not sure|undecided|abstain|partly agree|partially agree|cannot tell)\b|不确定|部分同意|弃权|存疑)` +
		`|(?P<disagree>\b(?:disagreed?|(?:do not|don[’']t|cannot|can[’']t|no longer) agree|not (?:a )?real|withdrawn?|retract)\b|不同意|不认同|不赞成|反对|不成立|撤回)` +
		`|(?P<agree>\b(?:agreed?|stand by|concur)\b|同意|认同|赞成|坚持)`)
	// These mean a stance only as the first word.
	openingWord = regexp.MustCompile(`(?i)^[^\pL✅❌]*(?:(?:vote|verdict|stance|position)[^\pL]+)?(?:(?P<unsure>maybe\b)|(?P<disagree>(?:no|false|invalid|reject(?:ed)?|against)\s*(?:[^\pL\s]|$)|❌|否)|(?P<agree>(?:yes|true|valid|real|confirmed|accept(?:ed)?|support)\s*(?:[^\pL\s]|$)|✅|成立))`)
	idColumn    = regexp.MustCompile(`(?i)^(id|finding|finding_id|option)$`)
	stanceField = regexp.MustCompile(`(?i)^(stance|position|vote|verdict|answer|立场|态度)$`)
	reasonField = regexp.MustCompile(`(?i)reason|why|explanation|理由`)
	groupWords  = regexp.MustCompile(`(?i)^(?:[^\pL]|and|group|same|as|are|is|the|和|与|组)*$`)
)

func idsIn(text string) []string {
	var ids []string
	for _, m := range findingID.FindAllStringSubmatch(text, -1) {
		ids = append(ids, "F"+m[1])
	}
	return ids
}

// Positions returns the first clear stance that an answer takes on each of the
// given findings. What it cannot read for certain, it leaves out.
func Positions(answer string, ids []string) []Position {
	var positions []Position
	add := func(about []string, p Position) {
		for _, id := range about {
			if p.ID = id; p.Stance != "" && slices.Contains(ids, id) && !slices.ContainsFunc(positions, func(earlier Position) bool { return earlier.ID == id }) {
				positions = append(positions, p)
			}
		}
	}
	for _, r := range recordsInJSON(answer) {
		stance, _ := stanceOf(r.get(stanceField))
		item, _ := r.item("")
		add(idsIn(r.get(idColumn)), Position{Stance: stance, Reason: r.get(reasonField), Evidence: bareQuote(r.get(quoteColumn)), Text: item.Text})
	}

	starts := statementStart.FindAllStringSubmatchIndex(answer, -1)
	for i, m := range starts {
		from, idsEnd, end := max(m[2], m[4]), max(m[3], m[5]), len(answer)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		body := answer[idsEnd:end]
		stance, after := stanceOf(body)
		p := Position{Stance: stance, Evidence: quoteIn(body), Text: strings.TrimSpace(emphasis.Replace(answer[from:end]))}
		if field := quoteField.FindStringIndex(after); field != nil {
			// The match begins with the character before the field's name.
			_, size := utf8.DecodeRuneInString(after[field[0]:])
			after = after[:field[0]+size]
		}
		p.Reason = strings.TrimRight(strings.TrimLeft(strings.Join(strings.Fields(emphasis.Replace(after)), " "), " .,:;|–—-。，：；"), " |-")
		add(idsIn(answer[from:idsEnd]), p)
	}
	return positions
}

// stanceOf returns a statement's stance, and the words after it.
func stanceOf(statement string) (Stance, string) {
	for _, pattern := range []*regexp.Regexp{openingWord, stanceWord} {
		m := pattern.FindStringSubmatchIndex(statement)
		for group, name := range pattern.SubexpNames() {
			if m != nil && name != "" && m[2*group] >= 0 {
				return Stance(name), statement[m[1]:]
			}
		}
	}
	return "", statement
}

var (
	bracketed = regexp.MustCompile(`\[[^\[\]]*\]`)
	comment   = regexp.MustCompile(`(?i)(F\d+[*\s]*)(?:[(（:：]|\s[–—-]\s).*`)
)

// Groups returns the groups of the given ids that an answer proposes: lines, or
// JSON arrays, that hold ids and little else. A sentence that merely names two
// findings is not a group.
func Groups(answer string, ids []string) [][]string {
	var groups [][]string
	candidates := bracketed.FindAllString(answer, -1)
	for text := range strings.Lines(bracketed.ReplaceAllString(answer, "")) {
		_, afterLabel, labelled := strings.Cut(text, ":")
		if first := findingID.FindStringIndex(text); labelled && first != nil && first[0] > len(text)-len(afterLabel)-1 {
			text = afterLabel
		}
		candidates = append(candidates, comment.ReplaceAllString(text, "$1"))
	}
	for _, candidate := range candidates {
		group := slices.Compact(slices.SortedFunc(slices.Values(idsIn(candidate)), func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }))
		known := !slices.ContainsFunc(group, func(id string) bool { return !slices.Contains(ids, id) })
		if len(group) > 1 && known && !strings.ContainsAny(candidate, "≠!") && groupWords.MatchString(findingID.ReplaceAllString(candidate, "")) {
			groups = append(groups, group)
		}
	}
	return groups
}
