package findings

import (
	"regexp"
	"sync"
)

// pattern is compiled when it is first used, since most runs of the program read no review.
type pattern func() *regexp.Regexp

// patterns lets a test compile them all.
var patterns []pattern

func lazy(expr string) pattern {
	p := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
	patterns = append(patterns, p)
	return p
}
