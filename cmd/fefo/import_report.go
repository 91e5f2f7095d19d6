package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/fefo/fefo/inventory/importer"

	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/stockfile"
)

// maxErrorsPerFlag is enough to choose by, since one flag settles them all.
const maxErrorsPerFlag = 5

// printable keeps a file's text from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

func printImport(out io.Writer, reply importer.Import, replayed bool) {
	if replayed {
		fmt.Fprintf(out,
			"This file was already imported into %s (import %s: %d rows, total quantity %s). Nothing was changed.\n",
			reply.Warehouse, reply.ID, reply.Rows, reply.TotalQuantity)
		fmt.Fprintln(out, "To load it once more on purpose, give a new --key.")
		return
	}
	if reply.DryRun {
		printPreview(out, reply)
	}
	printDifferences(out, reply)
	for _, warning := range reply.Warnings {
		fmt.Fprintln(out, "warning:", printable(stockfile.Describe(warning).English()))
	}
	outcome := "Imported into " + reply.Warehouse
	if reply.DryRun {
		outcome = "Dry run, nothing was changed. It would import into " + reply.Warehouse
	}
	fmt.Fprintf(out, "%s: %d rows, total quantity %s.\n", outcome, reply.Rows, reply.TotalQuantity)
	fmt.Fprintf(out,
		"New products: %d. New batches: %d, costing %s. Rows counted: %d. Rows of quantity 0: %d. Rows skipped: %d.\n",
		reply.ProductsCreated, reply.BatchesCreated, reply.TotalCost, reply.RowsCounted, reply.ZeroQuantityRows,
		reply.SkippedRows)
}

func printDifferences(out io.Writer, reply importer.Import) {
	if reply.DifferenceCount == 0 {
		return
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SKU\tLOT\tLOCATION\tEXPECTED\tCOUNTED\tCHANGE\tCOST")
	for _, d := range reply.Differences {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n", printable(d.SKU), printable(d.Lot), printable(d.Location),
			d.Expected, d.Counted, d.Change, d.CostChange)
	}
	_ = table.Flush()
	fmt.Fprintf(out, "Differences: %d, which change the stock's cost by %s.\n\n", reply.DifferenceCount,
		reply.CostChange)
}

func printPreview(out io.Writer, reply importer.Import) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	line := func(cells ...string) {
		for i, cell := range cells {
			cells[i] = printable(cell)
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	if reply.Sheet != "" {
		line("Sheet: " + reply.Sheet)
	}
	line("FIELD", "COLUMN")
	for _, field := range stockfile.Fields() {
		if header, found := reply.Columns[field]; found {
			line(field, header)
		}
	}
	read := slices.Collect(maps.Values(reply.Columns))
	if unread := slices.DeleteFunc(reply.Headers, func(header string) bool {
		return slices.Contains(read, header)
	}); len(unread) > 0 {
		line("(not read)", strings.Join(unread, ", "))
	}
	line()
	line("ROW", "SKU", "LOT", "EXPIRES", "LOCATION", "QUANTITY", "COST", "NAME")
	for _, row := range reply.FirstRows {
		var cost string
		if row.UnitCost != nil {
			cost = row.UnitCost.String() + " each"
		} else if row.TotalCost != nil {
			cost = row.TotalCost.String() + " in all"
		}
		line(fmt.Sprint(row.Row), row.SKU, row.Lot, cmp.Or(row.ExpiresOn.String(), "-"), row.Location,
			row.Quantity.String(), cost, row.Name)
	}
	line()
	_ = table.Flush()
}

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
