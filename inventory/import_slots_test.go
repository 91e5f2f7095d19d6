package inventory

import (
	"context"
	"testing"

	"github.com/fefo/fefo/internal/budget"
	"github.com/fefo/fefo/internal/fault"
)

func TestOneCallersImportsLeaveASlotToOthers(t *testing.T) {
	t.Parallel()
	impatient, cancel := context.WithCancel(t.Context())
	cancel()
	slots := newImportSlots()
	for _, c := range []struct {
		token string
		want  fault.Code
	}{{"hog", ""}, {"hog", fault.Overloaded}, {"second", ""}, {"third", fault.Overloaded}} {
		err := slots.take(budget.For(impatient, budget.Token(c.token)), new(budget.Held))
		if fault.CodeOf(err) != c.want {
			t.Errorf("%s got %v, want %q", c.token, err, c.want)
		}
	}
}
