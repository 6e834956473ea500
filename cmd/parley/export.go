package main

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"github.com/parley-chat/parley/internal/app"
	"github.com/parley-chat/parley/internal/client"
)

func (c *cli) exportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "export ROOM",
		Short: "Write a room's transcript",
		Long:  "Writes the transcript of the room with that id. The id is in the web UI's address, after the #.",
		Args:  arguments(1, 1, "a room's id"),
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
		return c.connected(command, func(parley *app.Connection) error {
			transcript, err := parley.Raw(command.Context(), http.MethodGet, client.Path("/rooms/%s/export?format=%s", args[0], format), nil)
			switch {
			case err != nil:
				return err
			case toFile(*output):
				if err := writeOutput(*output, transcript); err != nil {
					return err
				}
				return c.print(command, map[string]string{"file": *output}, "")
			case format == "json":
				return c.print(command, json.RawMessage(transcript), string(transcript))
			}
			return c.print(command, map[string]string{"markdown": string(transcript)}, client.Printable(string(transcript)))
		})
	}
	return command
}
