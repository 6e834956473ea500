package main

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"github.com/parley-chat/parley/internal/app"
	"github.com/parley-chat/parley/internal/client"
	"github.com/parley-chat/parley/orchestrator"
)

func (c *cli) exportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "export ROOM",
		Short: "Write a room's transcript",
		Long:  "Writes the transcript of the room with that id or name. `parley rooms` lists them.",
		Args:  arguments(1, 1, "a room's id or name"),
	}
	chosenFormat := command.Flags().String("format", "", "the `format`: md (the default) or json")
	output := command.Flags().StringP("output", "o", "", "write to this `file` instead of stdout")
	command.RunE = func(command *cobra.Command, args []string) error {
		format := strings.ToLower(cmp.Or(*chosenFormat, "md"))
		if c.json && *chosenFormat == "" {
			format = "json"
		}
		if format != "md" && format != "json" {
			return usagef("--format must be md or json, not %q", format)
		}
		return c.export(command, args[0], format, *output)
	}
	return command
}

func (c *cli) export(command *cobra.Command, name, format, output string) error {
	return c.withRoom(command, name, func(parley *app.Connection, room orchestrator.Room) error {
		transcript, err := parley.Raw(command.Context(), http.MethodGet, client.Path("/rooms/%s/export?format=%s", room.ID, format), nil)
		switch {
		case err != nil:
			return err
		case toFile(output):
			if err := writeOutput(output, transcript); err != nil {
				return err
			}
			return c.print(command, map[string]string{"file": output}, "")
		case format == "json":
			return c.print(command, json.RawMessage(transcript), string(transcript))
		}
		return c.print(command, map[string]string{"markdown": string(transcript)}, client.Printable(string(transcript)))
	})
}
