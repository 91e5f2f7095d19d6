package main

import (
	"context"
	"fmt"

	"github.com/fefo/fefo/internal/localdb"
	"github.com/fefo/fefo/server"
)

type migrateCommand struct{ databaseFlags }

func (*migrateCommand) Help() string {
	return "Give it a direct connection, not one through PgBouncer in transaction mode."
}

func (c *migrateCommand) Run(ctx context.Context) error {
	return c.use(ctx, localdb.Open, func(url string, _ *localdb.Server) error {
		if err := server.Migrate(ctx, url); err != nil {
			return err
		}
		fmt.Println("The schema is up to date.")
		return nil
	})
}
