package operator

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/parley-chat/parley/internal/agent"
	"github.com/parley-chat/parley/internal/brief"
	"github.com/parley-chat/parley/internal/operator/recipe"
	"github.com/parley-chat/parley/internal/pilot"
	"github.com/parley-chat/parley/orchestrator"
)

// SaveRecipe keeps the steps of a finished task under a name.
func (e *Engine) SaveRecipe(ctx context.Context, taskID, name string) (recipe.Recipe, error) {
	reply, err := e.reply(ctx, taskID)
	var saved checkpoint
	if err == nil {
		err = e.folderOf(reply).load(checkpointFile, &saved)
	}
	kept := recipe.Recipe{Name: strings.TrimSpace(name), Goal: saved.Goal, URL: saved.Start, Steps: saved.Recipe}
	switch {
	case err != nil:
		return kept, err
	case saved.Answer == "":
		return kept, orchestrator.Problemf(orchestrator.Conflict, "Only a task that is done can be saved as a recipe.")
	case len(saved.Recipe) == 0:
		return kept, orchestrator.Problemf(orchestrator.Conflict, "This task took no step that could be replayed.")
	}
	return kept, e.Recipes.Save(kept)
}

func (t *task) listRecipes(context.Context, order) (outcome, error) {
	var lines []string
	for _, r := range t.engine.Recipes.List() {
		if r.Problem == "" {
			lines = append(lines, fmt.Sprintf("%s (%s): %s", r.Name, withoutQuery(r.URL), t.line(r.Goal)))
		}
	}
	return outcome{words: fmt.Sprintf("Recipes saved: %d.", len(lines)), shown: brief.Clip(strings.Join(lines, "\n"), previewChars)}, nil
}

func (t *task) useRecipe(ctx context.Context, o order) (outcome, error) {
	result, err := t.replayNamed(ctx, o.Text("name"), true)
	return outcome{words: result.Text, shown: result.Material, failed: result.Failed}, err
}

// replayNamed runs a recipe's steps for as long as the page behaves as it did. Each confirmation is asked afresh.
func (t *task) replayNamed(ctx context.Context, name string, goThere bool) (agent.Result, error) {
	saved, err := t.engine.Recipes.Load(name)
	if err != nil {
		return agent.Failure("%v", err), nil
	}
	steps := saved.Steps
	if goThere && t.page.URL != saved.URL {
		steps = slices.Insert(steps, 0, recipe.Step{Tool: string(pilot.Navigate), Args: map[string]any{"url": saved.URL}})
	}
	read := ""
	for i, step := range steps {
		did, err := t.replayStep(ctx, saved.Name, step)
		if err != nil {
			return agent.Result{}, err
		}
		if did.failed {
			return agent.Result{
				Text:     fmt.Sprintf("The recipe %q stopped at step %d of %d (%s). %s Finish the task from here.", saved.Name, i+1, len(steps), step.Tool, did.words),
				Material: did.shown, Failed: true,
			}, nil
		}
		if slices.Contains([]string{"read_page", "extract", "run_script", "http_request"}, step.Tool) && did.columns == nil {
			read = did.shown
		}
	}
	return agent.Result{Text: fmt.Sprintf("Replayed the recipe %q. It ended on %s", saved.Name, t.page.URL), Material: read}, nil
}

func (t *task) replayStep(ctx context.Context, name string, step recipe.Step) (outcome, error) {
	told, err := t.heed(ctx)
	if halt := t.saved.Course.Halt(t.spec.Budget); err != nil || told || halt != "" {
		return outcome{words: "It was interrupted.", failed: true}, err
	}
	if tool, _ := t.tool(step.Tool); !tool.replayed {
		return outcome{words: "A recipe cannot use that tool.", failed: true}, nil
	}
	if step.Target != nil && step.Target.Secret && step.Tool == string(pilot.Type) {
		t.saved.Recipe = append(t.saved.Recipe, step)
		return outcome{}, t.yield(ctx, KindPaused, fmt.Sprintf("A recipe keeps no password or card number. Fill in %q yourself, in the task's tab, and then continue.", step.Target.Name))
	}
	args := map[string]any{"reason": "Recipe " + name}
	maps.Copy(args, step.Args)
	if step.Columns != nil {
		// Looking first keeps another table's rows out of the file.
		if found, err := t.hands.Extract(ctx, ""); err != nil || !slices.Equal(found.Columns, step.Columns) {
			return outcome{words: "The page has changed: it does not show the same records.", failed: true}, context.Cause(ctx)
		}
	}
	_, did, err := t.step(ctx, order{Call: agent.Call{Name: step.Tool, Args: args}, target: step.Target, decision: "Replayed from the recipe " + name})
	if did.refused {
		return did, cmp.Or(err, t.unlessTold(orchestrator.Problemf(orchestrator.Interrupted, "The replay stopped at a step that was not confirmed.")))
	}
	if step.Tool == string(pilot.Dismiss) {
		return outcome{}, err // Today there may be no pop-up.
	}
	// A field may hold its value already, and a list may be shorter today.
	if mustChange := step.Changed && (step.Tool == string(pilot.Click) || step.Tool == string(pilot.Key)); did.columns == nil && (did.failed || (mustChange && !did.changed)) {
		did.words, did.failed = "The page has changed: the step did not do what it did before.", true
	}
	return did, err
}

// unlessTold returns nil if the user has said something that the member should take up.
func (t *task) unlessTold(err error) error {
	if len(t.unheard) > 0 {
		return nil
	}
	return err
}
