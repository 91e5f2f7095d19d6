package audit

import (
	"testing"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// The tests that need a whole server are outside the package, and step through these.

// Step is one round of Run, with the whole books too if asked.
func (a *Auditor) Step(t *testing.T, books bool) Result {
	t.Helper()
	if books {
		a.booksDue = time.Time{}
	}
	if _, err := a.step(t.Context()); err != nil {
		t.Fatal(err)
	}
	if err := a.countOverdueHolds(t.Context()); err != nil {
		t.Fatal(err)
	}
	return a.Latest(access.System)
}

// HasWalkedPast reports whether the walk has reached the batch in this round.
func (a *Auditor) HasWalkedPast(id allocation.ID) bool { return a.agenda.walked >= id.Number }
