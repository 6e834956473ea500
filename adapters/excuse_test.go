package adapters

import "testing"

func TestASiteThatLosesItsSignStopsBeingWaitedFor(t *testing.T) {
	for name, start := range map[string]func(*signExcuse){
		"after a whole reply":   func(e *signExcuse) { e.timedOut(true) },
		"after a stopped reply": func(e *signExcuse) { e.brokeOff(); e.timedOut(false) },
	} {
		var e signExcuse
		if start(&e); !e.excused() {
			t.Errorf("%s: one timeout was taken for a lost sign", name)
		}
		if e.timedOut(false); e.excused() {
			t.Errorf("%s: the sign is still waited for after two timeouts", name)
		}
	}
}
