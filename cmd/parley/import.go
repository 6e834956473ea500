package main

import (
	"fmt"
	"net/http"
	"os"

	"github.com/spf13/cobra"

	"github.com/parley-chat/parley/internal/app"
	"github.com/parley-chat/parley/internal/client"
	"github.com/parley-chat/parley/internal/export"
	"github.com/parley-chat/parley/orchestrator"
)

func (c *cli) importCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "import FILE",
		Short:   "Add a room from its JSON export",
		Long:    "Adds the room in FILE, and sends nothing. A FILE of - reads stdin.",
		Example: "  parley export \"Design review\" -o review.json\n  parley --data-dir elsewhere import review.json",
		Args:    arguments(1, 1, "a JSON export, or - for stdin"),
		RunE: func(command *cobra.Command, args []string) error {
			file, err := readExport(command, args[0])
			if err != nil {
				return err
			}
			return c.connected(command, func(parley *app.Connection) error {
				room, err := client.Call[orchestrator.Room](command.Context(), parley.Client, http.MethodPost, "/import", file)
				if err != nil {
					return err
				}
				return c.print(command, room, roomTable([]orchestrator.Room{room}))
			})
		},
	}
}

func readExport(command *cobra.Command, path string) (export.File, error) {
	if path == "-" {
		return export.Read(command.InOrStdin())
	}
	opened, err := os.Open(path)
	if err != nil {
		return export.File{}, fmt.Errorf("cannot read the export: %w", err)
	}
	defer func() { _ = opened.Close() }()
	file, err := export.Read(opened)
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return file, err
}
