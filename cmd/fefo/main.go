// Command fefo is a first-expired, first-out stock engine on PostgreSQL.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"
	_ "time/tzdata" // a small image has no zone files

	"github.com/alecthomas/kong"
)

// version is set by the linker.
var version = "dev"

// Exit codes, besides 0.
const (
	exitFailed = 1 // the command failed; for verify, the books disagree
	exitUsage  = 2 // the command line is wrong; for verify, also any other failure
)

type commandLine struct {
	Serve      serveCommand      `cmd:"" help:"Migrate the database, then serve the API and the console."`
	Migrate    migrateCommand    `cmd:"" help:"Bring a database's schema up to date, and exit."`
	Import     importCommand     `cmd:"" help:"Load a stock list, in CSV, TSV or XLSX, into a warehouse of a running server."`
	Verify     verifyCommand     `cmd:"" help:"Check that batches, ledger and orders agree."`
	Bench      benchCommand      `cmd:"" help:"Measure a server on a scratch database, beside a baseline of one transaction for each request."`
	Backup     backupCommand     `cmd:"" help:"Write a backup of the private database."`
	Restore    restoreCommand    `cmd:"" help:"Make a new private database from a backup."`
	ResetAdmin resetAdminCommand `cmd:"" help:"Recover a lost admin login: print a new password, and on request a new token."`

	LogFormat string           `enum:"text,json" default:"text" help:"Write the log as text or json, to standard error."`
	LogLevel  slog.Level       `default:"info" help:"Log from this level up: debug, info, warn or error."`
	Version   kong.VersionFlag `env:"-" help:"Print the version, and exit."`
}

// exitError gives a failure an exit code other than exitFailed.
type exitError struct {
	error
	code int
}

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	dropEmptyVariables()
	var line commandLine
	parser := kong.Must(&line,
		kong.Name("fefo"),
		kong.Description(
			"First-expired, first-out stock allocation on PostgreSQL.\n\nTo start, run: fefo serve --demo"),
		kong.DefaultEnvars("FEFO"),
		kong.Vars{"version": "fefo " + version},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 110}),
	)
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err != nil {
		fmt.Fprintf(os.Stderr, "fefo: %s\nSee 'fefo --help'.\n", withoutPasswords(err))
		return exitUsage
	}
	slog.SetDefault(line.logger())

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	command.BindTo(ctx, (*context.Context)(nil))
	err = command.Run()
	if err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, "fefo:", withoutPasswords(err))
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.code
	}
	return exitFailed
}

// dropEmptyVariables lets FEFO_LISTEN= mean the default, as a compose
// file or a template intends, and not every interface.
func dropEmptyVariables() {
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); value == "" && strings.HasPrefix(name, "FEFO_") {
			_ = os.Unsetenv(name)
		}
	}
}

func (line *commandLine) logger() *slog.Logger {
	options := &slog.HandlerOptions{Level: line.LogLevel}
	if line.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options))
}
