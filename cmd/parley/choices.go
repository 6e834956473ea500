package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/parley-chat/parley/internal/client"
	"github.com/parley-chat/parley/orchestrator"
)

// addChoiceFlags adds --model and --thinking, and returns what reads them.
func addChoiceFlags(command *cobra.Command) func() (client.Choices, error) {
	models := command.Flags().StringArray("model", nil, "the model that a member asks for, as `MEMBER=MODEL`, or MODEL for all; can be repeated")
	thinking := command.Flags().StringArray("thinking", nil, "a member's thinking, as `MEMBER=on|off|default`, or on, off or default for all; can be repeated")
	switches := map[string]orchestrator.Switch{"on": orchestrator.On, "true": orchestrator.On, "off": orchestrator.Off, "false": orchestrator.Off, "default": ""}
	return func() (client.Choices, error) {
		choices := client.Choices{Models: map[string]string{}, Thinking: map[string]orchestrator.Switch{}}
		for _, entry := range *models {
			member, model := splitChoice(entry)
			choices.Models[member] = model
		}
		for _, entry := range *thinking {
			member, word := splitChoice(entry)
			position, known := switches[strings.ToLower(word)]
			if !known {
				return choices, usagef("--thinking must be on, off or default, as in --thinking claude=on, not %q", entry)
			}
			choices.Thinking[member] = position
		}
		return choices, nil
	}
}

func splitChoice(entry string) (member, choice string) {
	if member, choice, named := strings.Cut(entry, "="); named {
		return strings.TrimSpace(member), strings.TrimSpace(choice)
	}
	return "", strings.TrimSpace(entry)
}
