package events_test

import (
	"os"
	"strings"
	"testing"

	"github.com/fefo/fefo/allocation"
)

func TestTheManualHasEveryTypeOfEvent(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile("../../docs/events.md")
	if err != nil || len(allocation.EventTypes) == 0 {
		t.Fatal(err)
	}
	for _, name := range allocation.EventTypes {
		if !strings.Contains(string(manual), "`"+name.String()+"`") {
			t.Errorf("%s is missing from the manual", name)
		}
	}
}
