package orchestrator_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	o "github.com/parley-chat/parley/orchestrator"
)

var (
	anyMember = rapid.SampledFrom(members)
	anyMode   = rapid.SampledFrom([]o.Mode{o.Independent, o.Collaborative})
	someOf    = rapid.SliceOfNDistinct(anyMember, 1, 3, rapid.ID)
)

// conversationOf returns all that a member's current site conversation holds.
func (f *fixture) conversationOf(site string) (prompts, answers []string) {
	for _, h := range f.heardBy(site) {
		if h.Conversation == f.last(site).Conversation {
			prompts, answers = append(prompts, h.Prompt), append(answers, h.answer)
		}
	}
	return prompts, answers
}

// Whatever the user does, each site conversation holds just what its member
// may see when it answers, and holds it once.
func TestVisibility(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := newFixture(t)
		var replies []o.Message
		// passedOn is the history as it stood when each message was posted.
		passedOn := map[string][]o.Message{}
		retried := false

		check := func(reply o.Message) {
			prompts, answers := f.conversationOf(reply.Site)
			told := strings.Join(prompts, "\n")
			allowed := passedOn[reply.ReplyTo]
			for _, other := range must(f.hub.Messages(ctx, f.room, o.Page{})) {
				theirs := other.Member != reply.Member && !slices.Contains(other.To, reply.Member)
				if other.Text == "" || other.ID == reply.ReplyTo || !theirs {
					continue
				}
				visible := reply.Mode == o.Collaborative && slices.ContainsFunc(allowed, func(m o.Message) bool { return m.Text == other.Text })
				count := strings.Count(told, other.Text)
				if count > 1 || (count == 1 && !visible) || (count == 0 && visible) {
					t.Fatalf("%s, answering in %s mode, holds %q %d times:\n%s", reply.Member, reply.Mode, other.Text, count, told)
				}
			}
			for _, answer := range answers {
				if strings.Contains(told, answer) && !retried {
					t.Fatalf("%s was sent its own words back:\n%s", reply.Member, told)
				}
			}
		}

		t.Repeat(map[string]func(*rapid.T){
			"post": func(t *rapid.T) {
				f.makeA(rapid.SampledFrom([]behaviour{nil, nil, breakOff}).Draw(t, "a"))
				before := slices.DeleteFunc(must(f.hub.Messages(ctx, f.room, o.Page{})), func(m o.Message) bool { return m.Member != "" && m.Status != o.Complete })
				round := f.post(fmt.Sprintf("<user says %d>", len(passedOn)), someOf.Draw(t, "to")...)
				passedOn[round.Message.ID] = before
				for _, reply := range f.wait(round.Replies...) {
					replies = append(replies, reply)
					check(reply)
				}
			},
			"retry": func(t *rapid.T) {
				if len(replies) == 0 {
					t.Skip()
				}
				retried = true
				check(f.wait(must(f.hub.Retry(ctx, rapid.SampledFrom(replies).Draw(t, "reply").ID)))[0])
			},
			"accept or pin": func(t *rapid.T) {
				if len(replies) == 0 {
					t.Skip()
				}
				id := rapid.SampledFrom(replies).Draw(t, "reply").ID
				must(f.hub.Accept(ctx, id))
				must(f.hub.Pin(ctx, id, rapid.Bool().Draw(t, "pinned")))
			},
			"room mode": func(t *rapid.T) { f.setMode(anyMode.Draw(t, "mode")) },
			"member mode": func(t *rapid.T) {
				f.edit(anyMember.Draw(t, "member"), o.MemberEdit{Mode: new(rapid.OneOf(anyMode, rapid.Just(o.Mode(""))).Draw(t, "mode"))})
			},
			"restart": func(*rapid.T) { f.restart() },
		})
	})
}

// No prompt takes a conversation past its budget, the meter is exact, and a
// message arrives whole or fails as too long.
func TestBudgets(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := newFixture(t)
		f.setMode(anyMode.Draw(t, "mode"))
		budget := rapid.IntRange(100, 4000).Draw(t, "budget")
		f.edit("a", o.MemberEdit{Budget: &budget})
		for i := range rapid.IntRange(1, 15).Draw(t, "rounds") {
			text := fmt.Sprintf("[%d%s]", i, strings.Repeat(rapid.SampledFrom([]string{"x", "字", "🚀"}).Draw(t, "rune"), rapid.IntRange(0, 1500).Draw(t, "size")))
			sent := len(f.heardBy("a"))
			round := f.post(text)
			reply := f.wait(round.Replies...)[0]
			must(f.hub.Pin(ctx, round.Message.ID, rapid.Bool().Draw(t, "pinned")))

			if size := utf8.RuneCountInString(text); reply.Status != o.Complete {
				if reply.Error.Code != o.TooLong || size < budget-40 || len(f.heardBy("a")) != sent {
					t.Fatalf("%d characters against a budget of %d gave %+v", size, budget, reply.Error)
				}
				continue
			}
			prompts, answers := f.conversationOf("a")
			used := utf8.RuneCountInString(strings.Join(append(prompts, answers...), ""))
			if meter := must(f.hub.Room(f.room)).Members[0].Used; meter != used || used-utf8.RuneCountInString(reply.Text) > budget {
				t.Fatalf("the conversation holds %d, the meter says %d and the budget is %d", used, meter, budget)
			}
			prompt := prompts[len(prompts)-1]
			if !strings.HasSuffix(prompt, text) || strings.Count(prompt, "[") != strings.Count(prompt, "]") {
				t.Fatalf("a message was cut:\n%s", prompt)
			}
			if rolledOver := sent > 0 && len(prompts) == 1; rolledOver && reply.Notice == "" {
				t.Fatalf("the user was not told of the roll-over")
			}
		}
	})
}
