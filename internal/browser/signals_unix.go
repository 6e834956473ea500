//go:build unix

package browser

import (
	"os/exec"
	"syscall"
)

// shieldFromSignals keeps Ctrl-C from reaching Chrome, so that Parley can quit
// it in order. If Parley is killed, Chrome quits when its pipe closes.
func shieldFromSignals(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
}
