package drills

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/fefo/fefo/test/fefotest"
	"github.com/fefo/fefo/test/pgtest"
)

// backUpWhileSelling returns the tills, and a sale that was answered before the backup began.
func backUpWhileSelling(t *testing.T, server *fefotest.Process, backUp func()) (*tills, sale) {
	t.Helper()
	stock(t, server, plenty, "W1")
	tills, early := newTills(t, server), sale{"W1", "early"}
	tills.buy(early)
	stop := tills.trade()
	backUp()
	tills.waitForSales()
	stop()
	return tills, early
}

// resume has the tills send everything again. What the backup has is replayed, and the rest is sold anew.
func resume(t *testing.T, before *tills, early sale, restored *fefotest.Process, url string) {
	t.Helper()
	kept := fefotest.Value[int](t, url, `SELECT count(*) FROM allocations`)
	wantBooks(t, url, kept)
	after := newTills(t, restored)
	for _, row := range fefotest.Rows[struct{ Key string }](t, url, `SELECT order_ref FROM allocations`) {
		s := sale{"W1", row.Key}
		after.note(s, before.answers[s])
	}
	if _, found := after.answers[early]; !found || kept == len(before.answers) {
		t.Fatalf("the backup has %d of %d sales; it must have the first, and cannot have the last", kept,
			len(before.answers))
	}
	var resending errgroup.Group
	resending.SetLimit(busyTills)
	for s := range before.answers {
		resending.Go(func() error { after.buy(s); return nil })
	}
	_ = resending.Wait() // buy reports its own failures
	if sold := after.judge(url); sold != len(before.answers) {
		t.Errorf("the restored shop has %d sales, want %d", sold, len(before.answers))
	}
}

// runOn runs one of the cluster's programs.
func runOn(t *testing.T, cluster *pgtest.Server, program string, args ...string) {
	t.Helper()
	if output, err := exec.Command(cluster.Program(program), args...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", program, err, output)
	}
}

func TestADumpTakenUnderLoadRestoresAWorkingShop(t *testing.T) {
	t.Parallel()
	cluster := pgtest.Cluster(t)
	file := filepath.Join(t.TempDir(), "fefo.dump")
	tills, early := backUpWhileSelling(t, fefotest.Serve(t, "--database-url", cluster.URL()), func() {
		runOn(t, cluster, "pg_dump", "--format=custom", "--file", file, cluster.URL())
	})
	url := pgtest.EmptyURL(t)
	runOn(t, cluster, "pg_restore", "--single-transaction", "--no-owner", "--no-privileges", "--dbname", url, file)
	resume(t, tills, early, fefotest.Serve(t, "--database-url", url), url)
}

func TestABackupOfThePrivateDatabaseRestoresAWorkingShopAndOverwritesNothing(t *testing.T) {
	t.Parallel()
	dir, newDir, file := pgtest.DataDir(t), pgtest.DataDir(t), filepath.Join(t.TempDir(), "fefo.dump")
	server := fefotest.Serve(t, "--data-dir", dir)
	tills, early := backUpWhileSelling(t, server, func() { fefotest.MustRun(t, "backup", file, "--data-dir", dir) })
	wantRefusal(t, "exists", "backup", file, "--data-dir", dir)
	server.Stop(t)
	wantRefusal(t, "not empty", "restore", file, "--data-dir", dir)
	wantRefusal(t, "no fefo database", "backup", file+"2", "--data-dir", newDir)
	wantRefusal(t, "pg_dump", "backup", file+"2", "--data-dir", dir, "--database-url", "postgres:///fefo?host="+newDir)

	// A damaged file leaves nothing behind that would stop the next try.
	whole, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for i, damaged := range [][]byte{[]byte("sku,quantity\n"), whole[:len(whole)-2000]} {
		name := fmt.Sprint(file, ".damaged", i)
		if err := os.WriteFile(name, damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		wantRefusal(t, "nothing was restored", "restore", name, "--data-dir", newDir)
	}
	fefotest.MustRun(t, "restore", file, "--data-dir", newDir)
	restored := fefotest.Serve(t, "--data-dir", newDir)
	resume(t, tills, early, restored, openPrivate(t, newDir).URL())
	restored.Stop(t)
}

func wantRefusal(t *testing.T, message string, args ...string) {
	t.Helper()
	if output, code := fefotest.Run(t, args...); code == 0 || !strings.Contains(output, message) {
		t.Fatalf("fefo %s: exit code %d, want a refusal with %q:\n%s", strings.Join(args, " "), code, message, output)
	}
}
