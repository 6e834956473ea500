package chatapi

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"strings"
)

// maxAnswerBytes bounds a line, and an answer with its reasoning.
const maxAnswerBytes = 16 << 20

var (
	errNotAStream = errors.New("what it sent is not a chat completion")
	errEndless    = errors.New("it sent more than 16 MB")
)

type chunk struct {
	Model   any `json:"model"`
	Choices []struct {
		Delta delta `json:"delta"`
		// Message is what a server sends that does not stream.
		Message      *delta          `json:"message"`
		FinishReason string          `json:"finish_reason"`
		Error        json.RawMessage `json:"error"`
	} `json:"choices"`
	Error json.RawMessage `json:"error"`
}

type delta struct {
	Content          content           `json:"content"`
	Refusal          string            `json:"refusal"`
	Reasoning        string            `json:"reasoning"`
	ReasoningContent string            `json:"reasoning_content"`
	ReasoningDetails []json.RawMessage `json:"reasoning_details"`
	ToolCalls        []struct {
		Index int `json:"index"`
		toolCall
	} `json:"tool_calls"`
}

// content is a string or, from some servers, a list of parts, of which only text is answer.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(c))
	}
	var parts []struct {
		Type string
		Text content
	}
	err := json.Unmarshal(data, &parts)
	for _, part := range parts {
		if part.Type == "text" {
			*c += part.Text
		}
	}
	return err
}

// readChunks passes on each chunk. It returns nil only at [DONE], or at the end of an unstreamed answer.
func readChunks(body io.Reader, contentType string, take func(chunk) error) error {
	decode := func(data []byte) error {
		var c chunk
		if json.Unmarshal(data, &c) != nil {
			return errNotAStream
		}
		return take(c)
	}
	reader := bufio.NewReader(body)
	switch contentType = strings.ToLower(contentType); {
	case strings.HasPrefix(contentType, "text/html"):
		return errNotAStream
	case strings.HasPrefix(contentType, "application/json") && startsAnObject(reader):
		whole, err := io.ReadAll(io.LimitReader(reader, maxAnswerBytes))
		if err != nil {
			return err
		}
		return decode(whole)
	}

	lines := bufio.NewScanner(reader)
	lines.Buffer(nil, maxAnswerBytes)
	// An event is taken once it is whole, since not every server closes it with a blank line.
	var event []byte
	for lines.Scan() {
		field, value, _ := bytes.Cut(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")), []byte(":"))
		switch value = bytes.TrimSpace(value); {
		case len(lines.Bytes()) == 0 && len(event) > 0:
			return errNotAStream
		case string(field) == "error":
			return parseRefusal(value)
		case string(field) != "data":
			continue
		case string(value) == "[DONE]" && len(event) == 0:
			return nil
		case len(event) > maxAnswerBytes:
			return errEndless
		}
		if event = append(event, value...); json.Valid(event) {
			if err := decode(event); err != nil {
				return err
			}
			event = event[:0]
		}
	}
	return cmp.Or(lines.Err(), io.ErrUnexpectedEOF)
}

// startsAnObject skips the blank lines that keep an unstreamed request alive.
func startsAnObject(reader *bufio.Reader) bool {
	for {
		next, err := reader.Peek(1)
		if err != nil || next[0] > ' ' {
			return err == nil && next[0] == '{'
		}
		_, _ = reader.Discard(1) // It has just been seen.
	}
}
