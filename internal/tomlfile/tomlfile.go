// Package tomlfile decodes the TOML that users write, and says on which line it is wrong.
package tomlfile

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// Unknown is a key that nothing reads. Its name has a dot after each table that holds it.
type Unknown struct {
	Line int
	Name string
}

type mistake struct {
	line  int
	cause string
}

func (m mistake) Error() string { return fmt.Sprintf("line %d: %s", m.line, m.cause) }

// Decode fills in what into has a place for, and returns the other keys.
func Decode(source string, into any) (unknown []Unknown, err error) {
	err = toml.NewDecoder(strings.NewReader(source)).DisallowUnknownFields().Decode(into)
	if missing, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		for _, key := range missing.Errors {
			line, _ := key.Position()
			unknown = append(unknown, Unknown{line, strings.Join(key.Key(), ".")})
		}
		return unknown, nil
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		return nil, mistake{line, strings.TrimPrefix(bad.Error(), "toml: ")}
	}
	return nil, err
}

// Named puts a file's path before an error from Decode.
func Named(path string, err error) error {
	if m, ok := errors.AsType[mistake](err); ok {
		return fmt.Errorf("%s, line %d: %s", path, m.line, m.cause)
	}
	return fmt.Errorf("%s: %w", path, err)
}
