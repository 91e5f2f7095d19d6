package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/inventory/importer"

	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/stockfile"
)

const newProductsShown = 10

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
	into, ids := reply.Warehouse, reply.ID.String()
	if len(reply.Warehouses) > 0 {
		into = strings.Join(allocation.Map(reply.Warehouses, func(w importer.WarehouseImport) string {
			return printable(w.Warehouse)
		}), ", ")
		ids = strings.Join(allocation.Map(reply.Warehouses, func(w importer.WarehouseImport) string {
			return w.ID.String()
		}), ", ")
	}
	if replayed {
		fmt.Fprintf(out,
			"This file was already imported into %s (import %s: %d rows, total quantity %s). Nothing was changed.\n",
			into, ids, reply.Rows, reply.TotalQuantity)
		fmt.Fprintln(out, "To load it once more on purpose, give a new --key.")
		return
	}
	if reply.DryRun {
		printPreview(out, reply)
	}
	printDifferences(out, reply)
	printWarehouses(out, reply.Warehouses)
	printWarnings(out, reply.Warnings)
	outcome := "Imported into " + into
	if reply.DryRun {
		outcome = "Dry run, nothing was changed. It would import into " + into
	}
	fmt.Fprintf(out, "%s: %d rows, total quantity %s.\n", outcome, reply.Rows, reply.TotalQuantity)
	fmt.Fprintf(out,
		"New products: %d. New batches: %d, costing %s. Rows counted: %d. Rows of quantity 0: %d. Rows skipped: %d.\n",
		reply.ProductsCreated, reply.BatchesCreated, reply.TotalCost, reply.RowsCounted, reply.ZeroQuantityRows,
		reply.SkippedRows)
	if reply.BarcodesAdded > 0 {
		fmt.Fprintf(out, "New barcodes: %d.\n", reply.BarcodesAdded)
	}
}

func printProductImport(out io.Writer, reply importer.ProductImport, replayed bool) {
	if replayed {
		fmt.Fprintln(out, "This file was already imported under that --key. Nothing was changed.")
		return
	}
	outcome := "Imported"
	if reply.DryRun {
		outcome = "Dry run, nothing was changed. It would import"
		printColumns(out, reply.Sheet, stockfile.CatalogueFileFields(), reply.Columns, reply.Headers)
		printChanges(out, reply)
	}
	printWarnings(out, reply.Warnings)
	fmt.Fprintf(out, "%s %d rows. New products: %d. Changed: %d. Unchanged: %d. Rows skipped: %d.\n",
		outcome, reply.Rows, reply.ProductsCreated, reply.ProductsUpdated, reply.ProductsUnchanged, reply.SkippedRows)
}

// printTable prints a row without cells as an empty line.
func printTable(out io.Writer, rows [][]string) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, cells := range rows {
		fmt.Fprintln(table, strings.Join(allocation.Map(cells, printable), "\t"))
	}
	_ = table.Flush()
}

func printWarnings(out io.Writer, warnings []fault.FieldError) {
	for _, warning := range warnings {
		fmt.Fprintln(out, "warning:", printable(stockfile.Describe(warning).English()))
	}
}

// printChanges lists every change to a known product that the reply has, and the first new products.
func printChanges(out io.Writer, reply importer.ProductImport) {
	listed := reply.Changes[:min(len(reply.Changes), reply.ProductsUpdated+newProductsShown)]
	if len(listed) == 0 {
		return
	}
	rows := [][]string{{"ROW", "SKU", "FIELD", "FROM", "TO"}}
	for _, change := range listed {
		for _, field := range change.Fields {
			from := cmp.Or(field.From, "-")
			if change.Created {
				from = "(new)"
			}
			rows = append(rows, []string{fmt.Sprint(change.Row), change.SKU, field.Field, from, cmp.Or(field.To, "-")})
		}
	}
	if more := reply.ProductsUpdated + reply.ProductsCreated - len(listed); more > 0 {
		rows = append(rows, []string{fmt.Sprintf("and %d more products", more)})
	}
	printTable(out, append(rows, nil))
}

func printWarehouses(out io.Writer, parts []importer.WarehouseImport) {
	if len(parts) == 0 {
		return
	}
	rows := [][]string{{"WAREHOUSE", "ROWS", "QUANTITY", "NEW BATCHES", "COST"}}
	for _, w := range parts {
		rows = append(rows, []string{
			w.Warehouse, fmt.Sprint(w.Rows), w.TotalQuantity.String(), fmt.Sprint(w.BatchesCreated),
			w.TotalCost.String(),
		})
	}
	printTable(out, append(rows, nil))
}

// inWarehouse puts a row's warehouse first, in the reply to a file of several.
func inWarehouse(reply importer.Import, warehouse string, cells ...string) []string {
	if len(reply.Warehouses) == 0 {
		return cells
	}
	return slices.Insert(cells, 0, warehouse)
}

func printDifferences(out io.Writer, reply importer.Import) {
	if reply.DifferenceCount == 0 {
		return
	}
	rows := [][]string{
		inWarehouse(reply, "WAREHOUSE", "SKU", "LOT", "LOCATION", "EXPECTED", "COUNTED", "CHANGE", "COST"),
	}
	for _, d := range reply.Differences {
		rows = append(rows, inWarehouse(reply, d.Warehouse, d.SKU, d.Lot, d.Location,
			d.Expected.String(), d.Counted.String(), d.Change.String(), d.CostChange.String()))
	}
	printTable(out, rows)
	fmt.Fprintf(out, "Differences: %d, which change the stock's cost by %s.\n\n", reply.DifferenceCount,
		reply.CostChange)
}

func printColumns(out io.Writer, sheet string, fields []stockfile.Field, columns map[string]string, headers []string) {
	if sheet != "" {
		fmt.Fprintln(out, "Sheet:", printable(sheet))
	}
	rows := [][]string{{"FIELD", "COLUMN"}}
	for _, field := range fields {
		if header, found := columns[field]; found {
			rows = append(rows, []string{field, header})
		}
	}
	read := slices.Collect(maps.Values(columns))
	unread := slices.DeleteFunc(headers, func(header string) bool { return slices.Contains(read, header) })
	if len(unread) > 0 {
		rows = append(rows, []string{"(not read)", strings.Join(unread, ", ")})
	}
	printTable(out, append(rows, nil))
}

func printPreview(out io.Writer, reply importer.Import) {
	printColumns(out, reply.Sheet, stockfile.Fields(), reply.Columns, reply.Headers)
	rows := [][]string{
		inWarehouse(reply, "WAREHOUSE", "ROW", "SKU", "LOT", "EXPIRES", "LOCATION", "QUANTITY", "COST", "NAME"),
	}
	for _, row := range reply.FirstRows {
		var cost string
		if row.UnitCost != nil {
			cost = row.UnitCost.String() + " each"
		} else if row.TotalCost != nil {
			cost = row.TotalCost.String() + " in all"
		}
		quantity := strings.TrimSpace(row.Quantity.String() + " " + row.Unit)
		if row.PackSize.IsPositive() {
			quantity = fmt.Sprintf("%s (packs of %s)", row.Quantity, row.PackSize)
		}
		rows = append(rows, inWarehouse(reply, row.Warehouse, fmt.Sprint(row.Row), row.SKU, row.Lot,
			cmp.Or(row.ExpiresOn.String(), "-"), row.Location, quantity, cost, row.Name))
	}
	printTable(out, append(rows, nil))
}
