package main

import (
	"context"

	"github.com/fefo/fefo/internal/auth"
	"github.com/fefo/fefo/internal/database"
)

type resetAdminCommand struct {
	databaseFlags
	Account  string `default:"admin" help:"The account to reset or create. It becomes an admin of every warehouse."`
	NewToken bool   `help:"Also make an admin token for the API."`
}

func (*resetAdminCommand) Help() string {
	return "It works whether or not the server is running. It signs the account out everywhere, and unlocks it."
}

func (c *resetAdminCommand) Run(ctx context.Context) error {
	return c.useExisting(ctx, func(url string) error {
		primary, err := database.Open(ctx, url)
		if err != nil {
			return err
		}
		defer primary.Close()
		service, err := auth.Open(ctx, primary, auth.Options{})
		if err != nil {
			return err
		}
		defer service.Close()
		login, err := service.ResetAdmin(ctx, c.Account, c.NewToken)
		if err != nil {
			return err
		}
		return printLogin(login)
	})
}
