package adapters

// signExcuse counts the timeouts that a conversation may yet have before its
// turns that lack the finished sign are taken to mean that the site has lost it.
type signExcuse int

func (e signExcuse) excused() bool { return e > 0 }

// brokeOff notes a turn that lacks the sign because it failed or was stopped.
func (e *signExcuse) brokeOff() { *e = 2 }

// timedOut notes a turn that never showed the sign. One of those, on a site
// that has just shown it, is more likely a dropped stream than a redesign.
func (e *signExcuse) timedOut(signJustSeen bool) {
	if *e = max(*e-1, 0); signJustSeen {
		*e = max(*e, 1)
	}
}
