package findings

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Position is what an answer says of one finding.
type Position struct {
	ID     string
	Stance Stance
	Reason string
	// Evidence holds the passages that it quotes.
	Evidence []string
	// Text is the part of the answer that it was read from.
	Text string
}

const idList = `F-?\d+(?:[*\s]*(?:,|，|、|/|&|and|和)[*\s]*(?:and\s+)?F-?\d+)*`

var (
	findingID = lazy(`(?i)\bF-?(\d+)\b`)
	// An id opens a statement at the start of a line, or before a colon.
	statementStart = lazy(`(?im)^[\s#>*_|•\[(-]*(?:\d+\\?[.)]\s*)?[*_]*(?:(?:finding|option|on|re|id|关于)[:：]?\s*)?(` + idList + `)\b|[.;。；][ \t]*[*_]*(` + idList + `)[*_]*\s*[:：]`)
	// bracketedTitle follows an id, as in "F1 (Nodes disagree on time): agree".
	bracketedTitle = lazy(`^[\s*_:：|\]–—-]*(\((?:[^()\n]|\([^()\n]*\))*\)|\\?\[[^\]\n]*\]|（[^）\n]*）|【[^】\n]*】|《[^》\n]*》|"[^"\n]*"|“[^”\n]*”|「[^」\n]*」|‘[^\n]*?’\B|'[^\n]*?'\B)`)
	idColumn       = lazy(`(?i)^(id|finding|finding_id|option)$`)
	stanceField    = lazy(`(?i)^(stance|position|vote|verdict|answer|立场|态度)$`)
	reasonField    = lazy(`(?i)reason|why|explanation|理由`)
)

func idsIn(text string) []string {
	var ids []string
	for _, m := range findingID().FindAllStringSubmatch(text, -1) {
		ids = append(ids, "F"+m[1])
	}
	return ids
}

// Reader reads the positions in an answer.
type Reader func(answer string, ids []string) (positions []Position, unused string)

// Positions returns the first clear stance that an answer takes on each of the
// given findings. What it cannot read for certain, it returns as unused.
func Positions(answer string, ids []string) (positions []Position, unused string) {
	return readPositions(answer, ids, stanceOf)
}

// Rebuttals is Positions for authors who were asked to stand by their findings or withdraw them.
func Rebuttals(answer string, ids []string) (positions []Position, unused string) {
	return readPositions(answer, ids, lastWordOf)
}

// stanceReader returns a statement's stance, and the words after it.
type stanceReader func(statement string) (Stance, string)

func readPositions(answer string, ids []string, stanceIn stanceReader) ([]Position, string) {
	var positions []Position
	var rest reading
	ids = slices.Clone(ids)
	add := func(about []string, p Position) {
		before := len(positions)
		for _, id := range about {
			if at := slices.Index(ids, id); at >= 0 && p.Stance != "" {
				p.ID = id
				positions, ids = append(positions, p), slices.Delete(ids, at, at+1)
			}
		}
		if len(positions) == before {
			rest.leave(p.Text)
		}
	}
	if data := scanJSON(answer); data.dominant {
		for _, piece := range data.pieces {
			r := piece.record
			stance, _ := stanceIn(r.get(stanceField))
			item, _ := r.item("")
			text := piece.text + item.Text
			if id := r.get(idColumn); !strings.Contains(text, id) {
				text = id + rowSeparator + text
			}
			add(idsIn(r.get(idColumn)), Position{Stance: stance, Reason: r.get(reasonField), Evidence: quotesOfField(r.get(quoteColumn)), Text: text})
		}
	}
	if len(positions) > 0 {
		return positions, strings.Join(rest.unused, "\n\n")
	}

	rest = reading{}
	starts := statementStart().FindAllStringSubmatchIndex(answer, -1)
	if len(starts) == 0 {
		rest.leave(answer)
	} else {
		rest.leave(answer[:starts[0][0]])
	}
	for i, m := range starts {
		from, idsEnd, end := max(m[2], m[4]), max(m[3], m[5]), len(answer)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		body := withoutTitle(answer[idsEnd:end])
		stance, after := stanceIn(body)
		add(idsIn(answer[from:idsEnd]), Position{Stance: stance, Reason: reasonIn(after), Evidence: evidenceIn(body), Text: strings.TrimSpace(emphasis.Replace(answer[from:end]))})
	}
	return positions, strings.Join(rest.unused, "\n\n")
}

// withoutTitle skips what is bracketed or quoted after an id, unless that is only the stance.
func withoutTitle(statement string) string {
	for {
		m := bracketedTitle().FindStringSubmatch(statement)
		if m == nil {
			return statement
		}
		if inside := strings.TrimFunc(m[1], func(r rune) bool { return !isWordRune(r) }); isOnlyStance(inside) {
			return inside + "." + statement[len(m[0]):]
		}
		statement = statement[len(m[0]):]
	}
}

func reasonIn(words string) string {
	if field := quoteField().FindStringIndex(words); field != nil {
		// The match begins with the character before the field's name.
		_, size := utf8.DecodeRuneInString(words[field[0]:])
		words = words[:field[0]+size]
	}
	return strings.TrimRight(strings.TrimLeft(strings.Join(strings.Fields(emphasis.Replace(words)), " "), " .,:;|–—-。，：；"), " |-")
}
