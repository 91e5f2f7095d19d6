package migrations

import (
	"context"
	"fmt"
	"io"
	"strings"

	migratedb "github.com/golang-migrate/migrate/v4/database"
	"github.com/jackc/pgx/v5"
)

// step is the part of a migration that SQL cannot do. It shares a transaction with the script of its version.
type step func(context.Context, pgx.Tx) error

var (
	stepsBefore = map[int]step{5: fillLabels, 18: fillLocationKeys}
	stepsAfter  = map[int]step{13: fillSearchKeys, 23: fillReceiptKeys}
)

// longStep runs before the script of its version, but commits as it goes, and can go on after a kill.
type longStep func(context.Context, *pgx.Conn) error

var longSteps = map[int]longStep{10: moveOrders}

// atomicDriver writes a script's version in the script's own transaction.
// golang-migrate would mark the database dirty before the script and clean after
// it, and a process killed in between would leave a mark that only a person can judge.
type atomicDriver struct {
	migratedb.Driver // for its lock, and the version
	ctx              context.Context
	conn             *pgx.Conn
	version          int
}

func (d *atomicDriver) SetVersion(version int, _ bool) error {
	d.version = version
	return nil
}

// Run takes a script that does not commit.
func (d *atomicDriver) Run(script io.Reader) error {
	text, err := io.ReadAll(script)
	if err != nil {
		return err
	}
	if step := longSteps[d.version]; step != nil {
		if err := step(d.ctx, d.conn); err != nil {
			return fmt.Errorf("the step before migration %d: %w", d.version, err)
		}
	}
	return pgx.BeginTxFunc(d.ctx, d.conn, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		if _, err := tx.Exec(d.ctx,
			`SET LOCAL statement_timeout = 0; SET LOCAL citus.multi_shard_modify_mode = sequential`); err != nil {
			return err
		}
		if step := stepsBefore[d.version]; step != nil {
			if err := step(d.ctx, tx); err != nil {
				return fmt.Errorf("the step before migration %d: %w", d.version, err)
			}
		}
		for _, statement := range statementsOf(string(text)) {
			if _, err := tx.Exec(d.ctx, statement); err != nil {
				return fmt.Errorf("migration %d: %w", d.version, err)
			}
		}
		if step := stepsAfter[d.version]; step != nil {
			if err := step(d.ctx, tx); err != nil {
				return fmt.Errorf("the step after migration %d: %w", d.version, err)
			}
		}
		_, err := tx.Exec(d.ctx,
			`WITH former AS (DELETE FROM schema_migrations) INSERT INTO schema_migrations VALUES ($1, false)`,
			d.version)
		return err
	})
}

// statementsOf splits a script after each line that ends in a semicolon.
// Citus sends its workers the whole text that an ALTER TABLE came in.
func statementsOf(script string) (statements []string) {
	statement := ""
	for line := range strings.Lines(script) {
		statement += line
		code, _, _ := strings.Cut(line, "--")
		if strings.HasSuffix(strings.TrimSpace(code), ";") {
			statements, statement = append(statements, statement), ""
		}
	}
	return append(statements, statement)
}
