package replica_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// The linter sees only direct imports. This follows them to any depth.
func TestCodeThatDecidesCannotReachAReplica(t *testing.T) {
	t.Parallel()
	const module = "github.com/fefo/fefo/"
	for name, want := range map[string]bool{"inventory": false, "allocation": false, "inventory/query": true} {
		output, err := exec.Command("go", "list", "-deps", module+name).CombinedOutput()
		if err != nil {
			t.Fatalf("go list: %v\n%s", err, output)
		}
		if reaches := slices.Contains(strings.Fields(string(output)), module+"internal/replica"); reaches != want {
			t.Errorf("package %s reaches the replicas: %t", name, reaches)
		}
	}
}
