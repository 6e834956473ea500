package findings

import (
	"slices"
	"strings"
)

var fenceLine = lazy("(?m)^[ \t]*```\\w*[ \t]*$")

// dataAnswer is an answer read as JSON or YAML.
type dataAnswer struct {
	pieces []dataPiece
	// dominant says that most of the answer is data. A sample inside a finding is not.
	dominant bool
}

// dataPiece is a record, with the key that it was listed under, or else other text.
type dataPiece struct {
	record    record
	key, text string
}

// scanData reads an answer as JSON or YAML.
func scanData(answer string) dataAnswer {
	if data := scanYAML(answer); data.dominant {
		return data
	}
	return scanJSON(answer)
}

func (a *dataAnswer) addText(text string) {
	if strings.Contains(text, "```") {
		text = fenceLine().ReplaceAllString(text, "")
	}
	a.pieces = append(a.pieces, dataPiece{text: strings.TrimLeft(text, ", \n")})
}

func (a dataAnswer) read(skipAsides bool) reading {
	var r reading
	for _, piece := range a.pieces {
		item, ok := piece.record.item(severityOfHeading(piece.key))
		switch {
		case piece.record == nil:
			r.leave(piece.text)
		case !ok:
			r.leave(item.Text)
		case isPraise(piece.key), skipAsides && isSummary(piece.key):
			r.leave(piece.key + ": " + item.Text)
			r.skipped = true
		default:
			r.add(item, line{})
		}
	}
	return r
}

// listsFindings reports JSON that is plainly meant as findings, however much prose is around it.
func (a dataAnswer) listsFindings() bool {
	return slices.ContainsFunc(a.pieces, func(p dataPiece) bool { return p.record.titled() && p.record.get(severityColumn) != "" })
}
