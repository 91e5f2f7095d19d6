package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/fefo/fefo/internal/database"
	"github.com/fefo/fefo/internal/localdb"
	"github.com/fefo/fefo/migrations"
)

// databaseFlags say where the stock is kept.
type databaseFlags struct {
	DatabaseURL string `placeholder:"URL" help:"A PostgreSQL, such as postgres://fefo@db/fefo. Without it, fefo runs a private one in the data directory."`
	DataDir     string `placeholder:"DIR" help:"Where the private database lives. The default is fefo in your user's data directory."`
}

// databaseWork gets a database's URL, and the database itself if it is the private one.
type databaseWork = func(url string, private *localdb.Server) error

// use calls work. Without a URL it runs the private database meanwhile, through open.
func (f databaseFlags) use(ctx context.Context, open opener, work databaseWork) error {
	if f.DatabaseURL != "" {
		if err := checkURL("--database-url", f.DatabaseURL); err != nil {
			return err
		}
		return work(f.DatabaseURL, nil)
	}
	return usePrivate(ctx, f.DataDir, open, func(private *localdb.Server) error {
		return work(private.URL(), private)
	})
}

// opener reaches the private database in a data directory.
type opener = func(ctx context.Context, dir string) (*localdb.Server, error)

func usePrivate(ctx context.Context, dir string, open opener, work func(*localdb.Server) error) (err error) {
	if dir == "" {
		dir, err = localdb.DefaultDir()
		if err != nil {
			return err
		}
	}
	private, err := open(ctx, dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, private.Stop()) }()
	return work(private)
}

// useExisting is use for a command that neither creates nor migrates a database.
func (f databaseFlags) useExisting(ctx context.Context, work func(url string) error) error {
	return f.use(ctx, localdb.Open, func(url string, _ *localdb.Server) error {
		current, err := migrations.IsCurrent(ctx, url)
		if err != nil {
			return err
		}
		if !current {
			return errors.New("the database does not have this release's schema: run `fefo migrate`, or use the " +
				"release that serves it")
		}
		return work(url)
	})
}

// checkURL drops the parser's own message, which can quote the password of a mistyped URL.
func checkURL(flag, url string) error {
	if _, err := database.ConnConfig(url); err != nil {
		return exitError{fmt.Errorf(
			"%s is not a usable PostgreSQL URL: write it as postgres://USER:PASSWORD@HOST:5432/NAME, "+
				"percent-encode the password, and check its parameters and the files that they name", flag), exitUsage}
	}
	return nil
}

var passwords = regexp.MustCompile(`(://[^:/\s]*:)\S*(@)|(password=)[^&\s]*`)

// withoutPasswords is for messages that quote the command line.
func withoutPasswords(err error) string { return passwords.ReplaceAllString(err.Error(), "$1$3***$2") }
