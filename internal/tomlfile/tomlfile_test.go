package tomlfile

import (
	"fmt"
	"strings"
	"testing"
)

func TestAPastedCharacterIsNamedAsItWasTyped(t *testing.T) {
	for source, want := range map[string]string{
		"a = 1\nb =\u00a0'x'": "line 2: U+00A0",
		"a = “x”":             "line 1: U+201C '“'",
		"a = 1\n\n模型 = 1":     "line 3: U+6A21 '模'",
		"a = 'é'\nb = `x`":    "U+0060",
	} {
		if _, err := Decode(source, new(map[string]any)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q gave %v", source, err)
		}
	}
}
