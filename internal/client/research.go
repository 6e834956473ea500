package client

import (
	"context"
	"errors"
	"net/http"

	"github.com/parley-chat/parley/orchestrator"
)

// SearchesGoTo names the server's search provider.
func (c *Client) SearchesGoTo(ctx context.Context) (string, error) {
	answer, err := Call[map[string]string](ctx, c, http.MethodGet, "/research", nil)
	return answer["searches_go_to"], err
}

// Answer answers a reply's question, and follows the reply until it has ended or needs the user again.
func (c *Client) Answer(ctx context.Context, reply orchestrator.Message, text string, progress func([]orchestrator.Message)) (orchestrator.Message, error) {
	moved, err := Call[orchestrator.Message](ctx, c, http.MethodPost, Path("/messages/%s/answer", reply.ID), map[string]string{"question": reply.Question.ID, "text": text})
	if problem, ok := errors.AsType[*orchestrator.Problem](err); ok && problem.Code == orchestrator.Conflict {
		// It was answered in the web UI meanwhile.
		moved, err = Call[orchestrator.Message](ctx, c, http.MethodGet, Path("/messages/%s", reply.ID), nil)
	}
	if err != nil {
		return reply, err
	}
	replies := []orchestrator.Message{moved}
	err = c.Watch(ctx, replies, progress)
	return replies[0], err
}
