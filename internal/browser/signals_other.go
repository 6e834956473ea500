//go:build !unix

package browser

import "os/exec"

// shieldFromSignals has nothing to do here: Ctrl-C does not reach a window.
func shieldFromSignals(*exec.Cmd) {}
