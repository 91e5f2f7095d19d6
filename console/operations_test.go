package console_test

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fefo/fefo/internal/access"
	"github.com/fefo/fefo/internal/localdb"
	"github.com/fefo/fefo/server"
	"github.com/fefo/fefo/test/pgtest"
	"github.com/fefo/fefo/test/servertest"
)

func TestRemovingAnAccountNamesTheTokensThatItMadeAndLeavesThemWorking(t *testing.T) {
	t.Parallel()
	s := milkShop(t)
	s.Admin.Must(t, "POST /v1/tokens", `{"name": "till-of-admin", "role": "pos"}`)
	for _, name := range []string{"sam", "kim"} {
		s.Admin.Must(t, "POST /v1/accounts", `{"name": "`+name+`", "role": "admin", "password": "`+password+`"}`)
		s.as(name).post("/admin/tokens", "do=token&roles=pos&name=till-of-"+name).has(ok)
	}
	s.as("admin").post("/admin/people", "do=remove&for=sam").
		has(ok, "The account is removed", "still work", "Revoke till-of-sam").lacks("till-of-kim", "till-of-admin")

	removed := s.Admin.Must(t, "DELETE /v1/accounts/KIM", "")
	link, _, _ := strings.Cut(strings.TrimPrefix(removed.Header.Get("Link"), "<"), ">")
	made := s.Admin.Must(t, "GET "+link, "")
	if removed.Status != http.StatusNoContent || removed.Header.Get("Remaining-Tokens") != made.Get("items.0.id") ||
		made.Get("items.0.name") != "till-of-kim" || made.Get("items.1") != "" {
		t.Errorf("the removal replied %d %v, and its link %s", removed.Status, removed.Header, made.Body)
	}
}

func TestOnlyAnAdminsOverviewSaysWhenThePrivateDatabaseWasBackedUp(t *testing.T) {
	t.Parallel()
	private, err := localdb.Start(t.Context(), localdb.Options{Dir: pgtest.DataDir(t), Throwaway: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = private.Stop() })
	s := shop{servertest.Start(t, server.Config{DatabaseURL: private.URL(), Private: private}), t}
	admin := s.as("admin")
	admin.get("/overview").has(ok, "There is no backup")
	if err := private.Backup(t.Context(), filepath.Join(t.TempDir(), "fefo.dump")); err != nil {
		t.Fatal(err)
	}
	admin.get("/overview").has(ok, "Last backup", private.LastBackup().Format("2 Jan 2006, 15:04"), "Recent")
	s.as(s.hire(access.Viewer)).get("/overview").has(ok).lacks("backup")
}
