package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/fefo/fefo/internal/localdb"
)

// privateFlags are for a command that works only on the private database.
type privateFlags struct {
	DatabaseURL string `hidden:""`
	DataDir     string `placeholder:"DIR" help:"Where the private database lives. The default is fefo in your user's data directory."`
}

// Validate keeps a shop that has moved to its own PostgreSQL from backing up the directory that it left.
func (f privateFlags) Validate() error {
	if f.DatabaseURL != "" {
		return errors.New(
			"this is for the private database; with --database-url or FEFO_DATABASE_URL, use pg_dump and pg_restore")
	}
	return nil
}

type backupCommand struct {
	File string `arg:"" type:"path" help:"The file to write. It must not exist."`
	privateFlags
}

func (*backupCommand) Help() string {
	return "It works whether or not the server is running, and stops no sale."
}

func (c *backupCommand) Run(ctx context.Context) error {
	return usePrivate(ctx, c.DataDir, localdb.Open, func(private *localdb.Server) error {
		if err := private.Backup(ctx, c.File); err != nil {
			return err
		}
		fmt.Printf("Wrote %s. Keep a copy on another machine.\n", c.File)
		return nil
	})
}

type restoreCommand struct {
	File string `arg:"" type:"existingfile" help:"A file that 'fefo backup' wrote."`
	privateFlags
}

func (*restoreCommand) Help() string {
	return "It never overwrites a database: give it a new data directory."
}

func (c *restoreCommand) Run(ctx context.Context) error {
	return usePrivate(ctx, c.DataDir, startPrivateDatabase, func(private *localdb.Server) error {
		if err := private.Restore(ctx, c.File); err != nil {
			return err
		}
		fmt.Println("Restored. Start `fefo serve` on this data directory, and check the books with `fefo verify`.")
		return nil
	})
}
