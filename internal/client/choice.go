package client

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/parley-chat/parley/orchestrator"
)

// Choices are the models and the thinking that members ask for, by member name. The name "" means all the others.
type Choices struct {
	Models   map[string]string
	Thinking map[string]orchestrator.Switch
}

// Check refuses a choice for someone who is not among the members.
func (c Choices) Check(members []orchestrator.MemberSpec) error {
	for _, name := range slices.AppendSeq(slices.Sorted(maps.Keys(c.Models)), maps.Keys(c.Thinking)) {
		if name != "" && !slices.ContainsFunc(members, func(m orchestrator.MemberSpec) bool { return strings.EqualFold(cmp.Or(m.Name, m.Site), name) }) {
			return orchestrator.Problemf(orchestrator.Invalid, "a model or thinking is chosen for %q, who is not among the members that you named", name)
		}
	}
	return nil
}

// Apply gives new members their choices.
func (c Choices) Apply(members []orchestrator.MemberSpec) {
	for i, member := range members {
		edit := c.edit(cmp.Or(member.Name, member.Site))
		if edit.Model != nil {
			members[i].Model = *edit.Model
		}
		if edit.Thinking != nil {
			members[i].Thinking = *edit.Thinking
		}
	}
}

func (c Choices) edit(name string) orchestrator.MemberEdit {
	return orchestrator.MemberEdit{Model: chosen(c.Models, name), Thinking: chosen(c.Thinking, name)}
}

func chosen[T any](byName map[string]T, name string) (choice *T) {
	for key, value := range byName {
		if strings.EqualFold(key, name) || (key == "" && choice == nil) {
			choice = &value
		}
	}
	return choice
}
