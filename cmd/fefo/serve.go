package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strconv"
	"time"

	"github.com/fefo/fefo/internal/auth"
	"github.com/fefo/fefo/internal/localdb"
	"github.com/fefo/fefo/server"
)

type serveCommand struct {
	Listen string `default:"127.0.0.1:8080" help:"The address to listen on; 0.0.0.0:8080 opens it to the network."`
	Demo   bool   `help:"Stock an empty database with a made-up grocer and pharmacy, and print a sign-in for it."`
	databaseFlags
	BackupDir string `type:"path" placeholder:"DIR" help:"Keep the last 7 daily backups of the private database."`

	ReplicaURL    []string      `placeholder:"URL" help:"A streaming replica that may serve reads. Repeat it for more."`
	MaxReplicaLag time.Duration `default:"1s" help:"A replica that is further behind serves nothing until it has caught up."`

	AdminToken    string `placeholder:"TOKEN" help:"A token that this server takes as an admin's. Without it, the first start makes one and prints it. Prefer the variable: other users can see flags."`
	AdminPassword string `placeholder:"PASSWORD" help:"The console password of the account 'admin' in a new database. Without it, the first start makes one and prints it."`

	TLSCert     string `type:"existingfile" and:"tls" placeholder:"FILE" help:"Serve HTTPS with this PEM certificate chain."`
	TLSKey      string `type:"existingfile" and:"tls" placeholder:"FILE" help:"The certificate's PEM private key."`
	RateLimit   int    `placeholder:"N" help:"Requests a second that each token may send to this server. No limit unless set."`
	LogRequests bool   `help:"Log a line for every API request."`

	TrustedProxy []string `placeholder:"CIDR" help:"A reverse proxy whose X-Forwarded-For counts. Repeat it for more."`

	AdminLoginFile string `type:"path" placeholder:"FILE" help:"Write the first admin login to this private file."`

	proxies server.Proxies // TrustedProxy, once Validate has read it
}

// Validate refuses bad settings before a database is started.
func (c *serveCommand) Validate() (err error) {
	switch {
	case c.Listen == "":
		return errors.New("--listen needs an address, such as 127.0.0.1:8080")
	case c.RateLimit < 0:
		return errors.New("--rate-limit must not be negative")
	case c.MaxReplicaLag <= 0:
		return errors.New("--max-replica-lag must be more than 0")
	case len(c.ReplicaURL) > 0 && c.DatabaseURL == "":
		return errors.New("--replica-url needs --database-url")
	case c.BackupDir != "" && c.DatabaseURL != "":
		return errors.New("--backup-dir is for the private database; " +
			"with --database-url or FEFO_DATABASE_URL, schedule pg_dump or use your provider's backups")
	}
	c.proxies, err = server.ParseProxies(c.TrustedProxy)
	if err != nil {
		return fmt.Errorf("--trusted-proxy: %w", err)
	}
	for _, url := range c.ReplicaURL {
		if err := checkURL("--replica-url", url); err != nil {
			return err
		}
	}
	if c.AdminPassword != "" {
		if err := auth.CheckPassword(c.AdminPassword); err != nil {
			return fmt.Errorf("the admin %w", err)
		}
	}
	return auth.CheckAdminToken(c.AdminToken)
}

func (c *serveCommand) Run(ctx context.Context) error {
	tuneGarbageCollector()
	tlsConfig, err := c.loadTLS()
	if err != nil {
		return err
	}
	// A taken port should show before anything is created.
	listener, err := net.Listen("tcp", c.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer listener.Close()
	return c.use(ctx, startPrivateDatabase, func(url string, private *localdb.Server) error {
		s, err := server.Open(ctx, c.config(url, private))
		if err != nil {
			return err
		}
		defer s.Close()
		base := c.baseURL(listener)
		if c.Demo {
			if err := openDemo(ctx, s, base); err != nil {
				return err
			}
		}
		fmt.Printf("fefo %s is ready. Console: %s/  API docs: %s/docs\n", version, base, base)
		defer context.AfterFunc(ctx, func() { slog.Info("stopping: finishing the requests in progress") })()
		return s.Serve(ctx, listener, tlsConfig)
	})
}

func (c *serveCommand) config(databaseURL string, private *localdb.Server) server.Config {
	return server.Config{
		DatabaseURL: databaseURL, ReplicaURLs: c.ReplicaURL, MaxReplicaLag: c.MaxReplicaLag,
		AdminToken: c.AdminToken, AdminPassword: c.AdminPassword, RateLimit: c.RateLimit,
		DeliverLogin: c.deliverLogin, TrustedProxies: c.proxies, Private: private, BackupDir: c.BackupDir,
		Version: version, LogRequests: c.LogRequests,
	}
}

func (c *serveCommand) deliverLogin(login auth.AdminLogin) error {
	if c.AdminLoginFile == "" {
		return printLogin(login)
	}
	return saveLogin(c.AdminLoginFile, login)
}

func startPrivateDatabase(ctx context.Context, dir string) (*localdb.Server, error) {
	slog.Info("starting the private database", "dir", dir)
	return localdb.Start(ctx, localdb.Options{Dir: dir})
}

func (c *serveCommand) loadTLS() (*tls.Config, error) {
	if c.TLSCert == "" {
		return nil, nil
	}
	certificate, err := tls.LoadX509KeyPair(c.TLSCert, c.TLSKey)
	if err != nil {
		return nil, fmt.Errorf("read --tls-cert and --tls-key: %w", err)
	}
	return &tls.Config{Certificates: []tls.Certificate{certificate}}, nil
}

// baseURL is an address that a browser on this machine can open.
func (c *serveCommand) baseURL(listener net.Listener) string {
	address := listener.Addr().(*net.TCPAddr)
	scheme, host := "http://", address.IP.String()
	if c.TLSCert != "" {
		scheme = "https://"
	}
	if address.IP.IsUnspecified() {
		host = "localhost"
	}
	return scheme + net.JoinHostPort(host, strconv.Itoa(address.Port))
}
