package e2e

import (
	"os"
	"strings"
	"testing"
)

// newBrowserlessRig runs commands alone, with every site pasted by hand.
func newBrowserlessRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{t: t, dataDir: scratchFolder(t)}
	r.run(0, "", "allow", "--by-hand", "claude")
	return r
}

func (r *rig) wantOutput(status int, want string, args ...string) string {
	r.t.Helper()
	stdout, stderr := r.run(status, "", args...)
	if !strings.Contains(stdout+stderr, want) {
		r.t.Errorf("parley %q did not say %q:\n%s%s", args, want, stdout, stderr)
	}
	return stdout
}

func TestTheCommandsKeepRooms(t *testing.T) {
	r := newBrowserlessRig(t)
	r.run(3, "", "ask", "--members", "claude", "Plan\n支付系统的设计")
	r.wantOutput(0, "[archived]", "rooms", "archive", "PLAN")
	if listed := r.wantOutput(0, "only with --all: 1", "rooms"); listed != "" {
		t.Errorf("an archived room is listed: %s", listed)
	}
	r.wantOutput(0, "支付系统的设计", "rooms", "show", "plan")
	r.wantOutput(0, "Plan · You\n    Plan 支付系统的设计", "search", "设计", "plan")
	saved := r.file("plan.JSON", "")
	r.run(0, "", "export", "plan", "-o", saved)
	r.wantOutput(1, "already here", "import", saved)
	r.wantOutput(0, `Deleted "Plan"`, "rooms", "delete", "plan")
	r.wantOutput(1, "no room with the id or name", "rooms", "show", "plan")
	r.wantOutput(0, "Plan [archived]", "import", saved)
	r.wantOutput(0, string(must(os.ReadFile(saved))), "export", "plan", "--format", "json")
}
