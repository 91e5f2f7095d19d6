package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/fefo/fefo/inventory/reconcile"
)

type verifyCommand struct {
	databaseFlags
	// FEFO_WAREHOUSE is for imports: left set, it must not narrow a check.
	Warehouse []string `placeholder:"CODE" sep:"none" env:"FEFO_VERIFY_WAREHOUSE" help:"Check only this warehouse. Repeat it for more."`
}

func (*verifyCommand) Help() string {
	return "It changes nothing, and may run while the server sells. It exits 0 when the books agree, 1 when they do " +
		"not, and 2 when it could not check them."
}

func (c *verifyCommand) Run(ctx context.Context) error {
	var report reconcile.Report
	err := c.useExisting(ctx, func(url string) (err error) {
		report, err = reconcile.Database(ctx, url, c.Warehouse...)
		return err
	})
	if err != nil {
		return exitError{err, exitUsage}
	}
	if report.OK {
		fmt.Println("The books agree.")
		return nil
	}
	for _, problem := range report.Problems {
		fmt.Println(problem)
	}
	if report.More {
		fmt.Println("There are more problems than these.")
	}
	return errors.New("the books do not agree")
}
