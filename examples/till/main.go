// Till sells one basket. Run it twice with the same order, and the stock goes down once.
//
//	FEFO_TOKEN=... go run ./examples/till -warehouse W1 -order 1042 MILK=2 IBU=1:box '(01)09506000134352'
//
// If the server does not answer, it prints the flag that books the sale later.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/client"
)

func main() {
	if err := run(context.Background(), os.Getenv("FEFO_TOKEN"), os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, token string, args []string, out io.Writer) error {
	config, action := client.Config{Token: token}, client.Action{}
	var soldAt time.Time
	flags := flag.NewFlagSet("till [flags] SKU=QUANTITY[:PACK]|BARCODE...", flag.ExitOnError)
	flags.StringVar(&config.Server, "server", "http://127.0.0.1:8080", "the server")
	flags.StringVar(&config.Warehouse, "warehouse", "", "the shop's code")
	flags.StringVar(&config.TillID, "till", "T1", "this till's id")
	flags.DurationVar(&config.Patience, "patience", 5*time.Second, "how long the customer will wait")
	flags.StringVar(&action.OrderRef, "order", "", "the receipt's number")
	flags.IntVar(&action.Number, "action", 1, "raise it to try again after a refusal")
	flags.TextVar(&soldAt, "sold-at", soldAt, "book a sale that took place offline, at this RFC 3339 time")
	_ = flags.Parse(args) // exits on an error
	order, err := readBasket(flags.Args())
	if err != nil {
		return err
	}
	till, err := client.New(config)
	if err != nil {
		return err
	}

	// A real till saves the action and the basket to its journal here, before it calls.
	var sale *allocation.Allocation
	if soldAt.IsZero() {
		soldAt = time.Now()
		sale, err = till.Sell(ctx, action, order)
	} else {
		sale, err = till.SellOffline(ctx, action, order, soldAt)
	}
	switch refusal, _ := errors.AsType[*client.Error](err); {
	case errors.Is(err, client.ErrNoAnswer):
		return fmt.Errorf("%w\nIf the goods leave, run this again later with -sold-at %s", err,
			soldAt.UTC().Format(time.RFC3339))
	case errors.Is(err, client.InsufficientStock), errors.Is(err, client.SerialSold):
		return fmt.Errorf("cannot sell %s\nChange the basket, and run this again with -action %d", refusal.Detail,
			action.Next().Number)
	case err != nil:
		return err
	}
	printReceipt(out, sale)
	return nil
}

func readBasket(args []string) (order client.Order, err error) {
	for _, arg := range args {
		line := client.Scan(arg)
		if sku, text, typed := strings.Cut(arg, "="); typed && !strings.Contains(arg, "://") {
			count, pack, _ := strings.Cut(text, ":")
			quantity, err := allocation.ParseAmount(count)
			if err != nil {
				return order, fmt.Errorf("the quantity of %s %w", sku, err)
			}
			line = client.Packs(sku, quantity, pack)
		}
		order.Lines = append(order.Lines, line)
	}
	return order, nil
}

func printReceipt(out io.Writer, sale *allocation.Allocation) {
	fmt.Fprintf(out, "Order %s is %s as %s\n", sale.OrderRef, sale.Status, sale.ID)
	for line, pick := range sale.Picks() {
		fmt.Fprintf(out, "  %s x %s, lot %s, expires %s\n", pick.Quantity, line.SKU, pick.Lot, pick.ExpiresOn)
	}
	for _, notice := range sale.Notices {
		fmt.Fprintf(out, "Check the packs of %s against a recall: %s %v\n", notice.SKU, notice.Reason, notice.Lots)
	}
	for _, d := range sale.Discrepancies {
		fmt.Fprintf(out, "For staff to resolve: %s of %s, %s\n", d.Quantity, d.SKU, d.Kind)
	}
}
