package findings

import (
	"cmp"
	"slices"
	"strings"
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

var (
	// bracketedTitle follows an id, as in "F1 (Nodes disagree on time): agree".
	bracketedTitle = lazy(`^[\s*_:：|\]–—-]*(\((?:[^()\n]|\([^()\n]*\))*\)|\\?\[[^\]\n]*\]|（[^）\n]*）|【[^】\n]*】|《[^》\n]*》|"[^"\n]*"|“[^”\n]*”|「[^」\n]*」|‘[^\n]*?’\B|'[^\n]*?'\B)`)
	idColumn       = named("id", "finding", "finding_id", "option")
	stanceColumn   = named("stance", "position", "vote", "verdict", "answer", "decision", "立场", "态度")
	reasonColumn   = containing("reason", "why", "explanation", "理由")
)

// Reader reads the positions in an answer.
type Reader func(answer string, ids []string) (positions []Position, unused string)

// Positions returns the first clear stance that an answer takes on each of the
// given findings, or its correction. What it cannot read for certain, it returns as unused.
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
	if data := scanData(answer); data.dominant {
		for _, piece := range data.pieces {
			r := piece.record
			stance, _ := stanceIn(r.get(stanceColumn))
			item, _ := r.item("")
			text := piece.text + item.Text
			id := cmp.Or(r.get(idColumn), strings.Join(idsIn(piece.key), ", "))
			if !strings.Contains(text, id) {
				text = id + rowSeparator + text
			}
			add(idsIn(id), Position{Stance: stance, Reason: r.get(reasonColumn), Evidence: quotesOfField(r.get(quoteColumn)), Text: text})
		}
	}
	if len(positions) > 0 {
		return positions, strings.Join(rest.unused, "\n\n")
	}

	rest = reading{}
	statements := statementsIn(answer)
	read := make([]Position, len(statements))
	// firmest is, for each id, the statement that counts.
	firmest := map[string]int{}
	for i, s := range statements {
		body := withoutTitle(s.body)
		stance, after := stanceIn(body)
		if given, _ := stanceIn(s.heading); given != "" && !beginsWithStance(body) {
			stance, after = given, body
		}
		read[i] = Position{Stance: stance, Reason: reasonIn(after), Evidence: evidenceIn(body), Text: strings.TrimSpace(emphasis.Replace(s.text))}
		if s.weight != correcting && s.heading == "" && len(stancesIn(body)) == 0 {
			statements[i].weight = implied
		}
		for _, id := range s.ids {
			if other, taken := firmest[id]; stance != "" && (!taken || statements[i].weight > statements[other].weight) {
				firmest[id] = i
			}
		}
	}
	for i, s := range statements {
		add(slices.DeleteFunc(s.ids, func(id string) bool { return firmest[id] != i }), read[i])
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

func beginsWithStance(statement string) bool {
	statement = strings.TrimLeftFunc(statement, func(r rune) bool { return !isWordRune(r) })
	if end := strings.IndexAny(statement, ".,;\n。，"); end >= 0 {
		statement = statement[:end]
	}
	return isOnlyStance(statement)
}

func reasonIn(words string) string {
	if fields := labelled(words, quoteNames); len(fields) > 0 {
		words = strings.TrimRight(words[:fields[0].name], "*_")
	}
	return strings.TrimRight(strings.TrimLeft(strings.Join(strings.Fields(emphasis.Replace(words)), " "), " .,:;|–—-。，：；"), " |-")
}
