package main

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"syscall"
	"time"

	"github.com/fefo/fefo/internal/auth"
)

// printLogin writes to standard output, apart from the log.
func printLogin(login auth.AdminLogin) error {
	_, err := fmt.Printf("\nKeep these safe. They are shown only once; `fefo reset-admin` makes new ones.\n%s\n",
		loginLines(login))
	return err
}

// saveLogin is for a server whose standard output is collected with its log.
// It adds to the file, which may hold the only copy of an earlier login.
func saveLogin(path string, login auth.AdminLogin) error {
	file, err := openPrivateFile(path)
	if err != nil {
		return fmt.Errorf("--admin-login-file: %w", err)
	}
	_, err = fmt.Fprintf(file, "Made at %s. Keep these safe, and then delete this file.\n%s\n",
		time.Now().Format(time.RFC3339), loginLines(login))
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return fmt.Errorf("--admin-login-file: %w", err)
	}
	slog.Warn("the first admin login is in a file: keep it safe, and then delete the file", "file", path)
	return nil
}

// openPrivateFile opens a file for appending, and closes it to other users.
func openPrivateFile(path string) (*os.File, error) {
	if existing, err := os.Lstat(path); err == nil && !existing.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a plain file", path)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND|syscall.O_NOFOLLOW, 0o600)
	if err != nil {
		return nil, err
	}
	if err := file.Chmod(0o600); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func loginLines(login auth.AdminLogin) (lines string) {
	if login.Password != "" {
		lines += fmt.Sprintf("  Console name:      %s\n  Console password:  %s\n", login.Name, login.Password)
	}
	if login.Token != "" {
		lines += fmt.Sprintf("  Admin token:       %s\n", login.Token)
	}
	return lines
}
