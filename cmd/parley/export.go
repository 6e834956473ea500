package main

import (
	"cmp"
	"encoding/json"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/parley-chat/parley/internal/app"
	"github.com/parley-chat/parley/internal/client"
	"github.com/parley-chat/parley/orchestrator"
)

var formatsByEnding = map[string]string{".md": "md", ".html": "html", ".htm": "html", ".json": "json"}

func formatByEnding(file string) string { return formatsByEnding[strings.ToLower(filepath.Ext(file))] }

func (c *cli) exportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "export ROOM",
		Short:   "Write a room's transcript",
		Long:    "Writes the transcript of the room with that id or name. `parley rooms` lists them.\nHTML is one page that loads nothing. JSON holds everything, for `parley import`.",
		Example: `  parley export "Design review" -o review.html`,
		Args:    arguments(1, 1, "a room's id or name"),
	}
	chosenFormat := command.Flags().String("format", "", "the `format`: md, html or json (default: by the ending of the output file, or else md)")
	output := command.Flags().StringP("output", "o", "", "write to this `file` instead of stdout")
	command.RunE = func(command *cobra.Command, args []string) error {
		usual := "md"
		if c.json {
			usual = "json"
		}
		format := strings.ToLower(cmp.Or(*chosenFormat, formatByEnding(*output), usual))
		if format != "md" && format != "html" && format != "json" {
			return usagef("--format must be md, html or json, not %q", format)
		}
		return c.export(command, args[0], format, *output)
	}
	return command
}

func (c *cli) export(command *cobra.Command, name, format, output string) error {
	return c.withRoom(command, name, func(parley *app.Connection, room orchestrator.Room) error {
		// Nobody can read a picture's bytes on a terminal.
		embed := toFile(output) || !isTerminal(command.OutOrStdout())
		transcript, err := parley.Raw(command.Context(), http.MethodGet, client.Path("/rooms/%s/export?format=%s&embed=%s", room.ID, format, strconv.FormatBool(embed)), nil)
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
		case format == "html":
			return c.print(command, map[string]string{"html": string(transcript)}, client.Printable(string(transcript)))
		}
		return c.print(command, map[string]string{"markdown": string(transcript)}, client.Printable(string(transcript)))
	})
}
