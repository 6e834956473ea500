package findings

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// maxFailures bounds the work on text that only looks like JSON.
const maxFailures = 500

var (
	trailingComma = lazy(`,(\s*[\]}])`)
	listKey       = lazy(`"([^"]+)"\s*:\s*\[\s*$`)
	looseKey      = lazy(`(?:^\{|,|\n|["”] )\s*(?:["'“]([\pL_ ]{1,30})["'”]\s*:\s*|(\w{1,30})\s*:\s*["'“])`)
	objectEnd     = lazy("\\{\\s*[\"'“\\w]+[\"'”]?\\s*:|\\}\\s*(?:[,\\]\n]|$)|\n```")
	pageEscapes   = strings.NewReplacer(`\_`, "_", `\[`, "[", `\]`, "]", `\*`, "*", "\\`", "`", `\<`, "<")
)

// scanJSON reads an array, an object that holds arrays, or one object after
// another, with or without a fence, whole or broken.
func scanJSON(answer string) dataAnswer {
	if !strings.ContainsAny(answer, "[{") {
		return dataAnswer{}
	}
	text := trailingComma().ReplaceAllString(answer, "$1")
	if !strings.Contains(text, "```") && (strings.Contains(text, `\_`) || strings.Contains(text, `\[`)) {
		// Unfenced JSON comes back from a page with markdown's escapes in it.
		text = pageEscapes.Replace(text)
	}
	var a dataAnswer
	// Everything before placed is in a piece. key is that of a broken list.
	key, placed, taken := "", 0, 0
	for at, failures := 0, 0; failures < maxFailures; {
		start := jsonStart(text[at:])
		if start < 0 {
			break
		}
		at += start
		key = cmp.Or(listKeyIn(text[max(placed, at-80):at]), key)
		var value any
		if decoder := json.NewDecoder(strings.NewReader(text[at:])); decoder.Decode(&value) == nil {
			size := int(decoder.InputOffset())
			a.addText(text[placed:at])
			a.pieces = append(a.pieces, piecesOf(value, cmp.Or(listKeyIn(text[max(placed, at-80):at]+"["), key))...)
			at, placed, taken = at+size, at+size, taken+size
			continue
		}
		failures++
		// What is salvaged stays in the other text too, since the reading is a guess.
		if r, size := salvage(text[at:]); r != nil {
			a.pieces = append(a.pieces, dataPiece{record: r, key: key})
			at, taken = at+size, taken+size
		} else {
			at++
		}
	}
	a.addText(text[placed:])
	a.dominant = taken*2 >= len(text)
	return a
}

// jsonStart finds a bracket that begins a line, or follows a colon or a comma.
func jsonStart(text string) int {
	opens := true
	for at, r := range text {
		if opens && (r == '[' || r == '{') {
			return at
		}
		opens = strings.ContainsRune("\n:：,", r) || (opens && (r == ' ' || r == '\t'))
	}
	return -1
}

// listKeyIn returns the key of the list that a text ends by opening, inside a broken object.
func listKeyIn(text string) string {
	if !strings.Contains(text, ":") {
		return ""
	}
	if m := listKey().FindStringSubmatch(text); m != nil {
		return m[1]
	}
	return ""
}

// salvage reads the named values of an object that is malformed or cut off, if one of them is a title.
func salvage(text string) (r record, size int) {
	if text[0] != '{' {
		return nil, 0
	}
	if end := objectEnd().FindStringIndex(text[1:]); end != nil {
		text = text[:1+end[0]]
	}
	keys := looseKey().FindAllStringSubmatchIndex(text, -1)
	for i, m := range keys {
		end := len(text)
		if i+1 < len(keys) {
			end = keys[i+1][0]
		}
		name, value := text[max(m[2], m[4]):max(m[3], m[5])], strings.Trim(text[m[1]:end], "\"'“”, \t\n")
		if value == "[" && isGroup(name) {
			return nil, 0 // It is the wrapper, and its title is the answer's.
		}
		r = r.with(name, strings.NewReplacer(`\"`, `"`, `\n`, " ").Replace(value))
	}
	if !r.titled() {
		return nil, 0
	}
	return r, len(text)
}

func piecesOf(value any, key string) []dataPiece {
	switch value := value.(type) {
	case string:
		return []dataPiece{{record: record{}.with("", value), key: key}}
	case []any:
		var pieces []dataPiece
		for _, element := range value {
			pieces = append(pieces, piecesOf(element, key)...)
		}
		return pieces
	case map[string]any:
		return piecesOfObject(value, key)
	}
	return []dataPiece{{text: textOf(key, value)}}
}

// piecesOfObject tells a finding from a wrapper around findings.
func piecesOfObject(object map[string]any, key string) []dataPiece {
	var own record
	var inner []dataPiece
	nests, wraps := false, false
	for _, name := range slices.Sorted(maps.Keys(object)) {
		value := object[name]
		own = own.with(name, textOf(name, value))
		list, isList := value.([]any)
		_, isObject := value.(map[string]any)
		namesGroup := isList && len(list) > 0 && (isGroup(name) || isTopic(name))
		switch {
		case isObject || namesGroup || (isList && slices.ContainsFunc(list, isJSONObject)):
			innerKey := name
			if isAside(key) {
				innerKey = key
			}
			pieces := piecesOf(value, innerKey)
			nests, inner = true, append(inner, pieces...)
			wraps = wraps || (isList && slices.ContainsFunc(pieces, func(p dataPiece) bool { return p.record.titled() && !isAside(name) })) || (namesGroup && object["severity"] == nil)
		case value != nil && own[len(own)-1].value != "":
			inner = append(inner, dataPiece{text: name + ": " + own[len(own)-1].value})
		}
	}
	if nests && (wraps || (!own.titled() && own.get(severityColumn)+own.get(quoteColumn) == "")) {
		return inner
	}
	return []dataPiece{{record: own, key: key}}
}

func isJSONObject(value any) bool {
	_, ok := value.(map[string]any)
	return ok
}

func textOf(name string, value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case []any:
		var texts []string
		for _, element := range value {
			if text, isText := element.(string); isText && quoteColumn(name) {
				texts = append(texts, "“"+text+"”")
			} else {
				texts = append(texts, textOf(name, element))
			}
		}
		return strings.Join(texts, "; ")
	case map[string]any:
		var texts []string
		for _, key := range slices.Sorted(maps.Keys(value)) {
			texts = append(texts, key+": "+textOf(key, value[key]))
		}
		return strings.Join(texts, ", ")
	}
	return fmt.Sprint(value)
}
