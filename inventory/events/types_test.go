package events_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/fefo/fefo/inventory/events"
)

func TestEveryTypeCanBeSubscribedToAndIsDocumented(t *testing.T) {
	t.Parallel()
	source, err := os.ReadFile("../event_types.go")
	must(t, err)
	manual, err := os.ReadFile("../../docs/events.md")
	must(t, err)
	declared := regexp.MustCompile(`= "([a-z_.]+)"`).FindAllStringSubmatch(string(source), -1)
	if len(declared) != len(events.Types) {
		t.Errorf("%d types are declared, and %d listed", len(declared), len(events.Types))
	}
	for _, match := range declared {
		if !slices.Contains(events.Types, match[1]) || !strings.Contains(string(manual), "`"+match[1]+"`") {
			t.Errorf("%s is missing from Types or from the manual", match[1])
		}
	}
}
