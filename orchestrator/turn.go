package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"go.uber.org/zap"
)

// draftSaveInterval bounds how much of a draft a crash can cost when its page
// cannot be read again.
const draftSaveInterval = 5 * time.Second

type speakFunc = func(context.Context, Emit) (Result, error)

// prepare readies a job, and returns nil if it needs no speaker.
func (r *room) prepare(j *job) speakFunc {
	reply, err := r.message(j.replyID)
	if err != nil {
		r.hub.log.Error("reply-unreadable", zap.String("message", j.replyID), zap.Error(err))
		return nil
	}
	var speak speakFunc
	if j.kind == resumeJob || j.kind == resyncJob {
		speak, err = r.prepareReading(reply)
	} else {
		speak, err = r.prepareSending(j, reply)
	}
	if err != nil {
		r.finish(j, Result{}, err)
	}
	return speak
}

func (r *room) prepareReading(reply Message) (speakFunc, error) {
	site, err := r.hub.Site(reply.Site)
	if err != nil {
		return nil, err
	}
	if automate, _ := r.hub.Consent(site.Name); !automate {
		return nil, notAllowed(site)
	}
	if site.API {
		return nil, Problemf(Interrupted, "Parley stopped while %s was answering, and an API cannot be asked for the rest. Nothing was sent again: retry to ask once more.", reply.Member)
	}
	reader, ok := site.Speaker.(Rereader)
	if !ok {
		return nil, Problemf(SendUnconfirmed, "%s's reply cannot be read again. Retry to send the prompt once more.", reply.Member)
	}
	request := Request{Conversation: reply.State.Turn.Conversation, Continues: true, Bookmark: reply.State.Turn.Bookmark, Ended: !reply.Status.Running()}
	if current := r.State.Conversations[reply.MemberID]; current.ID == request.Conversation && current.Bookmark.URL != "" {
		request.Bookmark.URL = current.Bookmark.URL
	}
	return func(ctx context.Context, emit Emit) (Result, error) { return reader.Reread(ctx, request, emit) }, nil
}

func (r *room) prepareSending(j *job, reply Message) (speakFunc, error) {
	next := r.edit()
	member := next.memberByID(reply.MemberID)
	if member == nil || member.Site != reply.Site {
		return nil, Problemf(Interrupted, "%s left the room or changed site before answering.", reply.Member)
	}
	site, err := r.hub.Site(member.Site)
	if err != nil {
		return nil, err
	}
	asked, err := r.message(reply.ReplyTo)
	if err != nil {
		return nil, err
	}
	automate, decided := r.hub.Consent(site.Name)
	if reply.Runner != "" && decided && !automate {
		return nil, Problemf(NotAllowed, "%s is set to paste by hand, and tools need several turns. Allow Parley to use %s, or ask without tools.", reply.Member, site.Title)
	}
	previous, delivered := next.State.Conversations[member.ID], reply.State.Turn.Delivery
	replayed := site.API && automate
	history, whole, err := r.replay(previous)
	if err != nil {
		return nil, err
	}
	if previous.Started && !previous.ByHand && automate && (!whole || previous.Replayed != replayed) {
		previous.Closed = cmp.Or(previous.Closed, ErrConversationLost.Error())
	}
	if slices.ContainsFunc(digests(history...), func(sha256 string) bool { return slices.Contains(previous.Refused, sha256) }) {
		previous.Closed = cmp.Or(previous.Closed, "the last one holds files that it no longer takes")
	}
	if reply.Runner != "" && previous.Started && previous.Closed == "" && member.Used > member.Budget/4*3 {
		previous.Closed, previous.Trimmed = "the last one has too little room left for tools", true
	}
	planned, err := r.plan(reply.State.Brief, planner{
		member: *member, site: site, current: previous, asked: asked, mode: reply.Mode, byHand: decided && !automate,
		history: r.changedAfter, page: r.keptPage(asked),
	})
	if err == nil && !planned.conversation.ByHand {
		err = site.able(*member, planned.files)
	}
	if err != nil {
		return nil, err
	}

	planned.conversation.Replayed, planned.conversation.Refused = replayed, previous.Refused
	next.State.Conversations[member.ID] = planned.conversation
	if planned.fresh {
		member.Used, history = 0, nil
	}
	attempt := Attempt{MessageID: reply.ID, Number: reply.Attempt, Prompt: planned.prompt, Uploads: planned.files, CreatedAt: timestamp()}
	reply.Notice = planned.notice
	reply.State.Informed = planned.conversation.Others > 0
	reply.State.Turn = turn{
		Conversation: planned.conversation.ID, ByHand: planned.conversation.ByHand, Fresh: planned.fresh,
		Brings: planned.brings, PromptChars: chars(planned.prompt), Files: append(digests(history...), digests(attempt)...),
	}
	if reply.Runner != "" {
		reply.State.Turn.Delivery = delivered // An earlier process may have sent it.
	}
	if reply.State.Turn.ByHand {
		reply.Status, reply.State.Turn.Delivery = WaitingForUser, "Copied by hand."
		if planned.fresh {
			reply.Notice = joinSentences(reply.Notice, "Use a new chat on "+site.Title+" for this prompt, and the same chat for later ones.")
		}
		reply.Notice = joinSentences(reply.Notice, handSteps(*member, planned.files))
	}
	if err := r.commit(next, Batch{Messages: []Message{reply}, Attempts: []Attempt{attempt}}); err != nil {
		return nil, err
	}
	if previous.ID != planned.conversation.ID {
		r.hub.release(site.Name, previous.ID)
	}

	switch {
	case !decided:
		return nil, notAllowed(site)
	case !automate:
		return nil, nil
	}
	request := Request{
		Conversation: planned.conversation.ID, Continues: !planned.fresh, Bookmark: planned.conversation.Bookmark,
		Prompt: planned.prompt, Model: member.Model, Thinking: member.Thinking.value(), QueuedAt: j.queuedAt,
	}
	if reply.Runner != "" {
		if site.Speaker, err = r.throughRunner(j, site, reply, asked); err != nil {
			return nil, err
		}
	}
	return r.hub.speaking(r.ID, site.Speaker, request, planned.files, history), nil
}

func (r *room) plan(brief *Brief, p planner) (plan, error) {
	if brief == nil {
		return p.plan()
	}
	var source Message
	if brief.Source != "" {
		var err error
		if source, err = r.message(brief.Source); err != nil {
			return plan{}, err
		}
	}
	return p.planBrief(*brief, source)
}

func notAllowed(site Site) *Problem {
	return Problemf(NotAllowed, "Parley has not been allowed to use %s. Read the notice in the web UI or run `parley allow %s`, then retry.", site.Title, site.Name)
}

// changedAfter reads history for a prompt, which must not miss an unsaved reply.
func (r *room) changedAfter(clock int64) ([]Message, error) {
	if len(r.unsaved) > 0 {
		if err := r.commit(r.edit(), Batch{}); err != nil {
			return nil, err
		}
	}
	return r.hub.store.Messages(r.storeContext(), Query{RoomID: r.ID, ChangedAfter: clock})
}

// apply takes in an event from a speaker.
func (r *room) apply(j *job, event Event) error {
	reply, err := r.message(j.replyID)
	if err != nil {
		return err
	}
	if reply.Attempt != j.attempt || (j.cancelled && event.Kind != EventMoved) {
		return ErrStopped
	}
	switch event.Kind {
	case EventStarted:
		if reply.Status == Queued {
			reply.Status = Sending
			r.show(reply)
		}
	case EventSending:
		if automate, _ := r.hub.Consent(reply.Site); !automate {
			site, _ := r.hub.Site(reply.Site)
			return notAllowed(site)
		}
		next := r.edit()
		reply.Status, reply.State.Turn.Delivery = Sending, event.Text
		next.bookmark(&reply, event.Bookmark)
		next.charge(&reply, reply.State.Turn.PromptChars)
		return r.commit(next, Batch{Messages: []Message{reply}})
	case EventMoved:
		next := r.edit()
		next.bookmark(&reply, event.Bookmark)
		r.record(next, reply)
	case EventDraft:
		r.applyDraft(j, reply, event)
	case EventAmended:
		r.applyAmendment(reply, event)
	}
	return nil
}

func (r *room) applyDraft(j *job, reply Message, event Event) {
	if j.kind == resyncJob || !reply.Status.Running() {
		return
	}
	reply.Status, reply.Activity = Streaming, event.Activity
	if event.Text != "" {
		reply.Text = event.Text
	}
	if time.Since(j.savedAt) < draftSaveInterval {
		r.show(reply)
		return
	}
	j.savedAt = time.Now()
	r.record(r.edit(), reply)
}

func (r *room) applyAmendment(reply Message, event Event) {
	if reply.Status != Complete || reply.CompletedBy == completedByUser {
		return
	}
	next, changed := r.edit(), event.Text != reply.Text
	if event.Result != nil {
		result := *event.Result
		result.Text = event.Text
		changed = r.takeIn(&reply, result)
	}
	reply.Text = event.Text
	if !changed && event.Problem == nil {
		if event.Result != nil {
			r.record(next, reply) // Only its model or thinking can differ, and nobody is told of those.
		}
		return
	}
	reply.Notice = joinSentences(reply.Notice, "The site changed this reply after it had finished.")
	next.absorb(&reply, 0)
	if event.Problem != nil {
		next.end(&reply, Partial, reply.CompletedBy, event.Problem)
	} else {
		reply.State.Clock = next.tick()
	}
	r.record(next, reply)
}

// finish takes in what a speaker returned.
func (r *room) finish(j *job, result Result, failure error) {
	reply, err := r.message(j.replyID)
	if err != nil || j.cancelled || reply.Attempt != j.attempt {
		return
	}
	if j.kind == resyncJob {
		r.finishResync(reply, result, failure)
		return
	}
	next := r.edit()
	full := errors.Is(failure, ErrConversationFull)
	if full || errors.Is(failure, ErrConversationLost) {
		next.changeConversation(reply, func(c *conversation) { c.Closed, c.Trimmed = failure.Error(), full })
		reply.Status, reply.Text = Failed, result.Text
		reply.Error = Problemf(TooLong, "%s could not answer: %v. Shorten the message, or retry to start a new conversation.", reply.Member, failure)
		if j.kind != rollOverJob && !reply.State.Turn.Fresh && r.tryAgain(next, reply, true) == nil {
			return
		}
		failure = reply.Error
	}

	if !result.answered() && reply.Runner == "" {
		result.Text = reply.Text
	}
	r.takeIn(&reply, result)
	reply.Notice = joinSentences(reply.Notice, result.Notice)
	if reply.Answered() {
		next.absorb(&reply, result.Overhead)
	}
	next.noteRefusal(reply, failure)
	switch {
	case failure == nil:
		next.end(&reply, Complete, result.CompletedBy, nil)
	case reply.Answered():
		next.end(&reply, Partial, result.CompletedBy, asProblem(failure))
	default:
		next.end(&reply, Failed, "", asProblem(failure))
	}
	r.record(next, reply)

	fields := []zap.Field{zap.String("message", reply.ID), zap.String("site", reply.Site), zap.String("status", string(reply.Status)), zap.String("by", reply.CompletedBy)}
	if reply.Error != nil {
		fields = append(fields, zap.String("code", string(reply.Error.Code)))
	}
	r.hub.log.Info("reply-ended", fields...)
}

func (r *room) finishResync(reply Message, result Result, failure error) {
	if reply.State.Turn.Conversation != r.State.Conversations[reply.MemberID].ID {
		r.hub.release(reply.Site, reply.State.Turn.Conversation)
	}
	next := r.edit()
	if failure != nil && (!result.answered() || reply.Status == Complete) {
		reply.Notice = "Reading the page again changed nothing. " + asProblem(failure).Message
		r.record(next, reply)
		return
	}
	reply.Notice = "Read again from the page."
	switch changed := r.takeIn(&reply, result); {
	case reply.Status == Complete:
		if changed {
			reply.State.Clock, reply.CompletedBy = next.tick(), result.CompletedBy
		}
	case reply.Status == Stopped:
		// A site marks a stopped reply as finished too, so only the user can call it whole.
	case failure != nil:
		next.end(&reply, Partial, result.CompletedBy, asProblem(failure))
	default:
		next.end(&reply, Complete, result.CompletedBy, nil)
	}
	next.absorb(&reply, 0)
	r.record(next, reply)
}
