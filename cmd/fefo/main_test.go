package main

import (
	"bufio"
	"crypto/x509"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/fefo/fefo/test/pgtest"
	"github.com/fefo/fefo/test/servertest"
)

// asCommand makes the test binary act as fefo.
const asCommand = "RUN_TEST_BINARY_AS_FEFO"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	pgtest.Main(m)
}

// fefo takes arguments, and before them variables such as FEFO_LISTEN=:0. It inherits no FEFO_ variable.
func fefo(t *testing.T, words ...string) *exec.Cmd {
	environment := []string{
		asCommand + "=1", "GORACE=atexit_sleep_ms=0", "PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(),
	}
	for len(words) > 0 && strings.HasPrefix(words[0], "FEFO_") {
		environment, words = append(environment, words[0]), words[1:]
	}
	command := exec.CommandContext(t.Context(), os.Args[0], words...)
	command.Env = environment
	return command
}

func wantExit(t *testing.T, command *exec.Cmd, code int, says string) (output string) {
	t.Helper()
	printed, _ := command.CombinedOutput()
	if command.ProcessState.ExitCode() != code || !strings.Contains(string(printed), says) {
		t.Errorf("fefo %s: exit %d with %q, want exit %d with %q", command.Args[1:], command.ProcessState.ExitCode(),
			printed, code, says)
	}
	return string(printed)
}

// serve returns what the server printed until it was ready, a client, and a function that stops it and returns its log.
func serve(t *testing.T, words ...string) (printed string, client servertest.Client, stop func() string) {
	t.Helper()
	command := fefo(t, append(words, "--listen", "127.0.0.1:0")...)
	var log strings.Builder
	command.Stderr = &log
	output, _ := command.StdoutPipe()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	stop = func() string {
		_ = command.Process.Signal(syscall.SIGTERM)
		if err := command.Wait(); err != nil {
			t.Fatalf("serve: %v\n%s", err, &log)
		}
		return log.String()
	}
	for lines := bufio.NewScanner(output); !strings.Contains(printed, "is ready"); printed += lines.Text() + "\n" {
		if !lines.Scan() {
			t.Fatalf("serve ended early: %s", stop())
		}
	}
	return printed, servertest.Client{
		URL: after(`Console: (\S+)/`, printed), Token: after(`Admin token: +(\S+)`, printed),
	}, stop
}

func after(pattern, text string) string {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

func stock(t *testing.T, admin servertest.Client) {
	admin.Must(t, "PUT /v1/warehouses/W1", `{"name": "Shop", "time_zone": "Asia/Shanghai"}`)
	admin.Must(t, "PUT /v1/products/MILK", `{"name": "Milk"}`)
	admin.Must(t, "POST /v1/receipts", `{"warehouse": "W1", "lines": [{"sku": "MILK", "quantity": 5}]}`)
}

func TestAPrivateDatabaseKeepsItsStockAndItsAdminAcrossARestart(t *testing.T) {
	t.Parallel()
	dir := "FEFO_DATA_DIR=" + pgtest.DataDir(t)
	printed, admin, stop := serve(t, dir, "serve", "--log-requests")
	stock(t, admin)
	wantExit(t, fefo(t, dir, "verify"), 0, "The books agree")
	password := after(`Console password: +(\S+)`, printed)
	if log := stop(); password == "" || strings.Contains(log, password) || strings.Contains(log, admin.Token) ||
		!strings.Contains(log, "POST /v1/receipts") {
		t.Errorf("printed %q, and logged %q", printed, log)
	}

	recovered := after(`Admin token: +(\S+)`,
		wantExit(t, fefo(t, dir, "reset-admin", "--new-token"), 0, "Console password"))
	printed, client, stop := serve(t, dir, "serve")
	defer stop()
	if strings.Contains(printed, "shown only once") {
		t.Errorf("the second start printed %q", printed)
	}
	for _, token := range []string{admin.Token, recovered} {
		if reply := client.As(token).Must(t, "GET /v1/stock", ""); reply.Get("items.0.on_hand") != "5" {
			t.Errorf("after the restart: %s", reply.Body)
		}
	}
}

func TestVerifyTellsDisagreementFromFailure(t *testing.T) {
	t.Parallel()
	url := pgtest.EmptyURL(t)
	database := "FEFO_DATABASE_URL=" + url
	wantExit(t, fefo(t, database, "verify"), exitUsage, "fefo migrate")
	wantExit(t, fefo(t, database, "migrate"), 0, "up to date")
	_, admin, stop := serve(t, database, "serve")
	stock(t, admin)
	stop()
	wantExit(t, fefo(t, database, "verify"), 0, "The books agree")

	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	if _, err := conn.Exec(t.Context(), `UPDATE batches SET quantity = 4`); err != nil {
		t.Fatal(err)
	}
	wantExit(t, fefo(t, database, "verify"), exitFailed, "quantity")
}

func TestACertificateTurnsOnTLS(t *testing.T) {
	t.Parallel()
	donor := httptest.NewTLSServer(nil) // for its certificate, and a client that trusts it
	defer donor.Close()
	key, _ := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	file := filepath.Join(t.TempDir(), "both.pem")
	both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	if err := os.WriteFile(file, both, 0o600); err != nil {
		t.Fatal(err)
	}
	_, admin, stop := serve(t, "FEFO_DATABASE_URL="+pgtest.URL(t), "FEFO_TLS_KEY="+file, "serve", "--tls-cert", file)
	defer stop()
	admin.HTTP = donor.Client()
	stock(t, admin)
	if !strings.HasPrefix(admin.URL, "https://") {
		t.Errorf("it serves %s", admin.URL)
	}
}

func TestABadCommandLineIsExplainedWithoutItsPasswords(t *testing.T) {
	t.Parallel()
	nowhere := "host=" + t.TempDir() // a socket directory without a socket
	for _, c := range []struct {
		words []string
		code  int
		says  string
	}{
		{nil, 0, "Usage: fefo"},
		{[]string{"--version"}, 0, "fefo dev"},
		{[]string{"serve", "--help"}, 0, "$FEFO_MAX_REPLICA_LAG"},
		{[]string{"serv"}, exitUsage, `did you mean "serve"`},
		{[]string{"FEFO_ADMIN_TOKEN=hunter2", "serve"}, exitUsage, "at least 8"},
		{[]string{"FEFO_ADMIN_PASSWORD=hunter2", "serve"}, exitUsage, "at least 8"},
		{[]string{"serve", "--tls-cert", os.Args[0]}, exitUsage, "--tls-key"},
		{[]string{"serve", "--trusted-proxy", "proxy.example"}, exitUsage, "not an address or a range"},
		{[]string{"FEFO_TRUSTED_PROXY=127.0.0.1,::/0", "serve"}, exitUsage, "name only your proxies"},
		{[]string{"FEFO_DATABASE_URL=" + nowhere, "serve", "--backup-dir", "b"}, exitUsage, "schedule pg_dump"},
		{[]string{"serve", "--listen", "8080"}, exitFailed, "--listen"},
		{[]string{"migrate", "postgres://fefo:hunter2@/fefo"}, exitUsage, "unexpected argument"},
		{
			[]string{"migrate", "--database-url", "postgres://fefo:hunter2%@/fefo?" + nowhere}, exitUsage,
			"percent-encode",
		},
		{
			[]string{"migrate", "--database-url", "postgres://fefo:hunter2@/fefo?" + nowhere}, exitFailed,
			"failed to connect",
		},
		{[]string{"verify", "--data-dir", t.TempDir()}, exitUsage, "no fefo database"},
		{
			[]string{"FEFO_RATE_LIMIT=", "FEFO_REPLICA_URL=", "FEFO_TLS_CERT=", "FEFO_LOG_LEVEL=", "serve", "--listen",
				"8080"}, exitFailed, "choose another address",
		},
	} {
		if output := wantExit(t, fefo(t, c.words...), c.code, c.says); strings.Contains(output, "hunter2") {
			t.Errorf("fefo %s shows a secret: %s", c.words, output)
		}
	}
}
