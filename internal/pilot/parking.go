package pilot

import (
	"cmp"
	"context"
	"fmt"
	"time"
)

// Chrome sends a paused request on its way when the debugger goes, so nothing is held by pausing it.
// It is parked instead: pointed, unseen by the page, at an address that fails inside the browser, and
// paused on that failure. If Parley dies, the page gets the failure. Approval answers with a 307 to
// the real address, and Chrome repeats the request with its own method, body, headers and cookies.

const (
	// reportLag is how long the page's own account of a request may trail the request.
	reportLag = 60 * time.Millisecond
	// ambientFor is how long that account stands.
	ambientFor = 2 * time.Second
	// repeatPatience is how long Chrome gets to repeat an approved request.
	repeatPatience = 5 * time.Second
)

// parked is a request on its way to its failure.
type parked struct {
	paused
	request request
	kind    verdict
	site    string
	// repeated is closed when Chrome repeats it.
	repeated chan struct{}
}

// follow is the verdict on a navigation that must wait behind something held.
const follow verdict = "follow"

// judge sets the verdict, under the Pilot's lock.
func (r *parked) judge(preflight bool) {
	s, p, q := r.sheet, r.sheet.pilot, r.request
	r.kind, r.site = p.rules.judge(&s.visit, q), p.rules.readSite(&s.visit, q)
	switch {
	case p.yielded && !p.closing:
		if r.kind = pass; p.rules.leaks(q) && !q.top {
			r.kind = drop
		}
	case q.top && r.RedirectedRequestID == "" && !q.form && q.reads() && s.expected == linkKey(q.url):
		r.kind, s.expected = pass, ""
	case preflight && (s.approving[q.endpoint()] || !p.rules.leaks(q) && (s.visit.own[q.endpoint()] > 0 || p.rules.readable[siteOf(hostOf(q.url))])):
		r.kind = pass
	case r.kind == pass && q.top && s.hasUnsent():
		r.kind = follow
	}
	if r.kind == pass || r.kind == drop {
		p.rules.noteOwn(&s.visit, q, r.kind == pass)
	} else if !preflight {
		s.parked[r.RequestID] = r
		if r.kind != follow {
			p.parking++
		}
		if r.kind == HoldForm {
			s.visit.submitted = false
		}
	}
}

// forget is for a request that the page cancelled before it had been parked.
func (r *parked) forget() {
	if r.sheet.parked[r.RequestID] == r {
		delete(r.sheet.parked, r.RequestID)
		r.leaveParking()
	}
}

func (r *parked) leaveParking() {
	if r.kind != follow {
		r.sheet.pilot.parking--
	}
}

// hold runs once the request is safely parked.
func (r *parked) hold() {
	s, p, q := r.sheet, r.sheet.pilot, r.request
	defer p.releaseFollowers(p.life)
	defer p.locked(r.leaveParking)
	if !q.document {
		time.Sleep(reportLag)
	}
	var ambient, repeats, submitted, blocks bool
	p.locked(func() {
		delete(s.inFlight, r.NetworkID)
		reported := func(body string) bool { return time.Since(s.ambient[[2]string{r.Request.URL, body}]) < ambientFor }
		ambient = !q.document && (reported(string(q.body)) || reported("")) && !p.rules.carriesTyped(q)
		repeats, submitted = s.visit.own[q.identity()] > 0, s.visit.submitted
		s.visit.submitted = submitted && ambient
		blocks = q.top || s.visit.blocking == r.Request.URL
	})
	switch {
	case ambient && repeats:
		_ = r.repeat(p.life)
	case ambient:
		r.abort()
		p.note("A background request to %s was not sent.", q.endpoint())
	default:
		if submitted && r.kind == HoldRequest {
			r.kind = HoldForm
		}
		p.hold(&held{
			Hold:  Hold{Kind: r.kind, Method: q.method, URL: r.Request.URL + r.Request.URLFragment, Fields: q.fields(), Site: r.site},
			sheet: s, blocks: blocks, identity: q.identity(), follows: r.kind == follow,
			approve: r.repeat, refuse: func(context.Context) { r.abort() },
		})
	}
}

func (r *parked) repeat(ctx context.Context) error {
	s, p := r.sheet, r.sheet.pilot
	if r.kind == follow {
		s.awaitWrites()
	}
	p.locked(func() {
		p.rules.agreed(r.request)
		s.approved[r.RequestID], s.approving[r.request.endpoint()] = r, true
		s.inFlight[r.NetworkID] = flight{since: time.Now(), top: r.request.top, writes: !r.request.top && !r.request.reads(), fetch: r.request.scripted, content: true}
	})
	err := r.answer(ctx, 307, "Location", r.Request.URL+r.Request.URLFragment)
	if err == nil {
		select {
		case <-r.repeated:
		case <-ctx.Done():
		case <-time.After(repeatPatience):
		}
	}
	var unsent bool
	p.locked(func() {
		if unsent = s.approved[r.RequestID] != nil; unsent {
			delete(s.inFlight, r.NetworkID)
		}
		delete(s.approved, r.RequestID)
		delete(s.approving, r.request.endpoint())
	})
	if unsent {
		return cmp.Or(context.Cause(ctx), fmt.Errorf("%w: the page had given up on its request to %s, or does not let it be delayed", ErrNotSent, p.secrets.mask(r.request.endpoint())))
	}
	return nil
}
