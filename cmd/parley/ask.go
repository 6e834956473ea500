package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/parley-chat/parley/internal/app"
	"github.com/parley-chat/parley/internal/bundle"
	"github.com/parley-chat/parley/internal/client"
	"github.com/parley-chat/parley/internal/textfile"
	"github.com/parley-chat/parley/orchestrator"
)

func (c *cli) askCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "ask --members a,b [flags] TEXT",
		Short: "Ask members, and wait for their replies",
		Long:  "Posts TEXT to exactly those members and prints their replies. A TEXT of - reads stdin.\n" + sitesHelp(),
		Args:  arguments(1, 1, "the message as one argument, in quotes, or - for stdin"),
	}
	flags := command.Flags()
	members := flags.String("members", "", "a comma-separated `list` of the room's members, sites, or NAME=SITE")
	room := flags.String("room", "", "the `room` to post in, by id or name (default: a new room)")
	mode := flags.String("mode", "", "set the room's `mode`: independent or collaborative")
	files := flags.StringArray("file", nil, fileHelp)
	temporary := flags.Bool("temporary", false, "use a new room that is never written to disk")
	pictures := flags.String("pictures", "", "save the replies' pictures in this `folder`")
	choices := addChoiceFlags(command)
	c.addDryRunFlag(command)

	command.RunE = func(command *cobra.Command, args []string) (err error) {
		question := client.Question{
			Members: splitList(*members),
			RoomID:  *room, Mode: orchestrator.Mode(strings.ToLower(*mode)), Temporary: *temporary && !c.dryRun,
		}
		if len(question.Members) == 0 {
			return usagef("ask needs --members, to say who should answer. %s", sitesHelp())
		}
		if !slices.Contains([]orchestrator.Mode{"", orchestrator.Independent, orchestrator.Collaborative}, question.Mode) {
			return usagef("--mode must be independent or collaborative, not %q", *mode)
		}
		if *temporary && *room != "" {
			return usagef("--temporary makes a new room and --room names one: give only one of them")
		}
		if question.Choices, err = choices(); err != nil {
			return err
		}
		var leftOut []bundle.Omission
		if question.Post, leftOut, err = readPost(command, args[0], *files); err != nil {
			return err
		}
		return c.connected(command, func(parley *app.Connection) error {
			if c.dryRun {
				round, err := parley.Ask(command.Context(), question, func([]string) error { return nil })
				if err != nil {
					return err
				}
				return c.printPrompts(command, parley, round.Replies, leftOut)
			}
			if err := makePictureFolder(*pictures); err != nil {
				return err
			}
			board := newBoard(command.ErrOrStderr())
			if board != nil {
				question.Progress = func(replies []orchestrator.Message) { board.show("", replies) }
			}
			round, err := parley.Ask(command.Context(), question, func(sites []string) error {
				if err := parley.ReadyToSend(command.Context(), sites); err != nil {
					return err
				}
				command.PrintErrf("Asking %s…\n", strings.Join(question.Members, ", "))
				return nil
			})
			if board.clear(); err != nil {
				return err
			}
			outcome := c.printRound(command, round)
			if !*temporary || !parley.Alone() {
				defer command.PrintErrf("To carry on: --room %s\n", round.Message.RoomID)
			}
			return cmp.Or(savePictures(command, parley, round.Replies, *pictures), outcome)
		})
	}
	return command
}

const fileHelp = "a document, PDF or picture, a folder, a glob or a !exclusion, as a `path`; can be repeated"

func readPost(command *cobra.Command, text string, patterns []string) (post orchestrator.Post, leftOut []bundle.Omission, err error) {
	if post.Text = text; text == "-" {
		if post.Text, err = textfile.Read(command.InOrStdin()); err != nil {
			return post, nil, fmt.Errorf("cannot read stdin: %w", err)
		}
	}
	files, err := bundle.Load(patterns)
	for _, omission := range files.LeftOut {
		command.PrintErrln(client.Printable(omission.String()))
	}
	post.Files, post.Uploads = files.Files, files.Uploads
	return post, files.LeftOut, cmp.Or(err, post.Check())
}

func (c *cli) printRound(command *cobra.Command, round orchestrator.Round) error {
	var outcome error
	for _, reply := range round.Replies {
		if reply.Model != "" {
			command.PrintErrf("%s: answered by %s\n", reply.Member, client.Printable(reply.Model))
		}
		if reply.Notice != "" {
			command.PrintErrf("%s: %s\n", reply.Member, client.Printable(reply.Notice))
		}
		if reply.Status != orchestrator.Complete {
			outcome = errIncomplete
			command.PrintErrf("%s: %s\n", reply.Member, client.Printable(client.WhyIncomplete(reply.Status, reply.Error)))
		}
	}
	return cmp.Or(c.print(command, round, client.Printable(client.RepliesMarkdown(round.Replies))), outcome)
}

func splitList(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == '，' })
}
