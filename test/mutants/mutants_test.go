//go:build mutants

// Package mutants shows that the simulator's checks can fail. It builds the product with one
// safeguard removed at a time, through the compiler's overlay, so the product needs no switches.
package mutants

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var mutants = []struct{ without, file, from, to string }{
	{"tombstones", "domain/participant/turn.go",
		"case r.State == \"\":\n", "case r.State == \"\" || r.State == Skipped && signal == saga.Do:\n"},
	{"the duplicate guard", "domain/participant/turn.go",
		"case r.State == \"\":\n", "case r.State == \"\" || r.State == Done && signal == saga.Do:\n"},
	{"commit before acknowledge", "engine/receive.go",
		"return e.submit(ctx, tasks)", "_ = e.submit(ctx, tasks)\n\treturn nil"},
	{"publish before delete", "engine/relay.go",
		"return fmt.Errorf(\"publishing: %w\", err)", "return nil"},
	{"stable idempotency keys", "engine/runner.go",
		"return provider.Call(ctx, job.request), trace",
		"request := job.request\n\trequest.Key += fmt.Sprint(job.schedule.Tries)\n\treturn provider.Call(ctx, request), trace"},
	{"unknown is not refused", "domain/participant/turn.go",
		"\tcurrent := r.State", "\tif outcome.Status == call.Unknown {\n\t\toutcome.Status = call.Refused\n\t}\n\tcurrent := r.State"},
	{"reverse order in orchestration", "domain/saga/saga.go", "slices.Backward(", "slices.All("},
	{"reverse order in choreography", "domain/saga/choreography.go",
		"message.StockReserved:         Do,\n\t\tmessage.CancellationRequested: Forbid,", "message.StockReserved: Do,\n\t\tmessage.CancellationRequested: Undo,"},
	{"an undo that waits for the call", "domain/participant/turn.go",
		"r.UndoWanted = true", "t.enter(Skipped, message.Fact{Type: t.words.skipped})"},
}

var brokenPromise = regexp.MustCompile(`seed \d+ broke a promise: .*`)

func TestTheSimulatorCatchesEachMissingSafeguard(t *testing.T) {
	for _, mutant := range mutants {
		t.Run(mutant.without, func(t *testing.T) {
			original, err := filepath.Abs("../../internal/" + mutant.file)
			if err != nil {
				t.Fatal(err)
			}
			source, err := os.ReadFile(original)
			if err != nil || strings.Count(string(source), mutant.from) != 1 {
				t.Fatalf("%s must hold %q exactly once (%v)", mutant.file, mutant.from, err)
			}
			changed := write(t, "changed.go", []byte(strings.Replace(string(source), mutant.from, mutant.to, 1)))
			overlay, _ := json.Marshal(map[string]map[string]string{"Replace": {original: changed}})

			output, _ := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "-count=1", "-overlay", write(t, "overlay.json", overlay),
				"-run", "TestThePromisesHold", "../sim").CombinedOutput()
			caught := brokenPromise.Find(output)
			if caught == nil {
				t.Fatalf("no seed noticed:\n%s", output)
			}
			t.Logf("%s", caught)
		})
	}
}

func write(t *testing.T, name string, content []byte) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
