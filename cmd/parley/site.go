package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/parley-chat/parley/adapters"
	"github.com/parley-chat/parley/internal/client"
	"github.com/parley-chat/parley/internal/textfile"
)

func (c *cli) siteCommand() *cobra.Command {
	site := &cobra.Command{
		Use: "site", Short: "Work with site profiles", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return usagef("site needs a command: extract") },
	}
	site.AddCommand(&cobra.Command{
		Use:   "extract SITE FILE",
		Short: "Read the conversation in a saved page, with no browser",
		Long:  "Reads a saved page, or a fragment of one, as Parley reads a live reply.\n" + sitesHelp(),
		Args:  arguments(2, 2, "a site and an HTML file"),
		RunE: func(command *cobra.Command, args []string) error {
			page, err := textfile.Load(args[1])
			if err != nil {
				return err
			}
			turns, err := adapters.Extract(args[0], page)
			if err != nil {
				return fmt.Errorf("%s: %w", args[1], err)
			}
			if len(turns) == 0 {
				command.PrintErrln("The page has no prompt or answer on it.")
			}
			var sections []string
			for _, turn := range turns {
				sections = append(sections, fmt.Sprintf("## %s\n\n%s\n", turn.Role, turn.Markdown))
			}
			return c.print(command, map[string]any{"turns": turns}, client.Printable(strings.Join(sections, "\n")))
		},
	})
	return site
}
