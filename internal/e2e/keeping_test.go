package e2e

import (
	"os"
	"strings"
	"testing"
)

func (r *rig) wantOutput(want string, args ...string) string {
	r.t.Helper()
	stdout, stderr := r.run(0, "", args...)
	if !strings.Contains(stdout+stderr, want) {
		r.t.Errorf("parley %q did not say %q:\n%s%s", args, want, stdout, stderr)
	}
	return stdout
}

func TestTheCommandsKeepRooms(t *testing.T) {
	t.Parallel()
	r := &rig{t: t, dataDir: scratchFolder(t)} // No site is allowed, so no browser is needed.
	r.run(3, "", "ask", "--members", "claude", "Plan\n支付系统的设计")
	r.wantOutput("[archived]", "rooms", "archive", "PLAN")
	if listed := r.wantOutput("only with --all: 1", "rooms"); listed != "" {
		t.Errorf("an archived room is listed: %s", listed)
	}
	r.wantOutput("支付系统的设计", "rooms", "show", "plan")
	r.wantOutput("Plan · You\n    Plan 支付系统的设计", "search", "设计", "plan")
	saved := r.file("plan.JSON", "")
	r.run(0, "", "export", "plan", "-o", saved)
	r.wantOutput(`Deleted "Plan"`, "rooms", "delete", "plan")
	r.wantOutput("Plan [archived]", "import", saved)
	r.wantOutput(string(must(os.ReadFile(saved))), "export", "plan", "--format", "json")
}
