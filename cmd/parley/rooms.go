package main

import "github.com/spf13/cobra"

// roomCommands are the commands that work on stored rooms.
func (c *cli) roomCommands() []*cobra.Command {
	return []*cobra.Command{c.exportCommand()}
}
