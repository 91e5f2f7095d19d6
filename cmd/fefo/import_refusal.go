package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/stockfile"
)

// maxErrorsPerFlag is enough to choose by, since one flag settles them all.
const maxErrorsPerFlag = 5

func flagOf(option string) string { return "--" + strings.ReplaceAll(option, "_", "-") }

// explainRefusal lists a file's errors, and returns the command's last line.
func explainRefusal(out io.Writer, refusal *fault.Error) error {
	switch {
	case refusal.Code == fault.InvalidFile:
	case len(refusal.Errors) > 0:
		return fmt.Errorf("nothing was imported: %s %s", flagOf(refusal.Errors[0].Field),
			printable(refusal.Errors[0].Message.English()))
	case refusal.Code == fault.Unauthenticated || refusal.Code == fault.Forbidden:
		return fmt.Errorf("nothing was imported; check --token: %s", printable(refusal.Error()))
	default:
		return fmt.Errorf("nothing was imported: %s", printable(refusal.Error()))
	}
	asked := map[string]int{}
	for _, problem := range refusal.Errors {
		text := printable(stockfile.Describe(problem).English())
		if problem.Field == "" {
			fmt.Fprintln(out, text)
			continue
		}
		flag := flagOf(problem.Field)
		asked[flag]++
		if asked[flag] <= maxErrorsPerFlag {
			fmt.Fprintf(out, "%s [%s]\n", text, flag)
		} else if asked[flag] == maxErrorsPerFlag+1 {
			fmt.Fprintf(out, "and more rows like these [%s]\n", flag)
		}
	}
	if len(refusal.Errors) == stockfile.MaxErrors {
		fmt.Fprintf(out, "Only the first %d errors were listed.\n", stockfile.MaxErrors)
	}
	if len(asked) == 0 {
		return errors.New("nothing was imported: correct the file, and run the command again")
	}
	return fmt.Errorf("nothing was imported: run the command again with %s",
		strings.Join(slices.Sorted(maps.Keys(asked)), " and "))
}
