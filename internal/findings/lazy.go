package findings

import (
	"regexp"
	"sync"
)

// pattern is compiled when it is first used, since most runs of the program read no review.
type pattern func() *regexp.Regexp

// expressions lets a test compile them all, since a bad one would otherwise panic in the middle of a review.
var expressions []string

func lazy(expr string) pattern {
	expressions = append(expressions, expr)
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
