package main

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/fefo/fefo/inventory/importer"

	"github.com/go-json-experiment/json"

	"github.com/fefo/fefo/internal/fault"
	"github.com/fefo/fefo/internal/stockfile"
)

const maxImportReplyBytes = 16 << 20

type importCommand struct {
	File      string `arg:"" type:"existingfile" help:"A stock list or a catalogue, as CSV, TSV or XLSX."`
	Server    string `default:"http://127.0.0.1:8080" placeholder:"URL" help:"The server to send it to (default: ${default})."`
	Token     string `required:"" placeholder:"TOKEN" help:"A token of the role warehouse or admin. Prefer the variable: other users can see flags."`
	Warehouse string `placeholder:"CODE" help:"The warehouse that the stock is in. Without it, each row goes to the one in its warehouse column."`
	Catalogue bool   `env:"-" help:"The file lists products, to create and change. Any stock in it is not read."`
	DryRun    bool   `help:"Show how the file is understood, and change nothing."`

	Sheet       string   `placeholder:"NAME" help:"The sheet to read, when several have stock on them."`
	Existing    string   `placeholder:"add|count" help:"For rows that match stock already there: add to it, or set it to the file's quantity."`
	CountedAt   string   `placeholder:"TIME|now" help:"For a count: when the shelves were counted, such as 2027-03-10T08:30:00+01:00."`
	DateOrder   string   `placeholder:"dmy|mdy|ymd" help:"How dates are written, when no row settles it."`
	DecimalMark string   `placeholder:"point|comma" help:"How numbers are written, when no row settles it."`
	Encoding    string   `placeholder:"NAME" help:"Such as gbk or windows-1252, for text that is not UTF-8."`
	Column      []string `placeholder:"FIELD=HEADER" sep:"none" help:"Read a field from this column, such as sku='Item ref'. Repeat it for more."`
	RenameUnit  bool     `env:"-" help:"For a catalogue: each new unit is only another name for the one that the stock is counted in."`
	Key         string   `env:"-" help:"An idempotency key of your own, such as a delivery's number, to load the same file again on purpose."`
}

func (*importCommand) Help() string {
	return "The file loads completely or not at all. The same file, warehouse and options import only once, so it " +
		"is always safe to run the command again."
}

func (c *importCommand) Validate() error {
	if server, err := url.Parse(c.Server); err != nil || server.Host == "" || server.Scheme != "http" &&
		server.Scheme != "https" {
		return errors.New("--server must be a URL such as http://127.0.0.1:8080")
	}
	switch {
	case c.Catalogue && c.Existing+c.CountedAt != "":
		return errors.New("--existing and --counted-at are for stock, and not for --catalogue")
	case c.RenameUnit && !c.Catalogue:
		return errors.New("--rename-unit needs --catalogue")
	}
	return nil
}

func (c *importCommand) Run(ctx context.Context) error { return c.run(ctx, os.Stdout, os.Stderr) }

func (c *importCommand) run(ctx context.Context, stdout, stderr io.Writer) error {
	file, err := copyStockFile(c.File)
	if err != nil {
		return err
	}
	defer file.Close()
	if c.Catalogue {
		return sendAndPrint(ctx, c, file, stderr, func(reply importer.ProductImport, replayed bool) {
			printProductImport(stdout, reply, replayed)
		})
	}
	return sendAndPrint(ctx, c, file, stderr, func(reply importer.Import, replayed bool) {
		printImport(stdout, reply, replayed)
	})
}

func sendAndPrint[Reply any](
	ctx context.Context, c *importCommand, file *stockfile.Upload, stderr io.Writer, show func(Reply, bool),
) error {
	reply, replayed, err := sendFile[Reply](ctx, c, file, stderr)
	if refusal := fault.As(err); refusal != nil {
		return explainRefusal(stderr, refusal)
	} else if err != nil {
		return fmt.Errorf("%w\nIt is safe to run the same command again: the file imports only once", err)
	}
	show(reply, replayed)
	return nil
}

// copyStockFile makes sure that what is sent is what the key was derived from, even if the file is saved meanwhile.
func copyStockFile(name string) (*stockfile.Upload, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	copied, err := stockfile.Receive(file)
	if fault.CodeOf(err) == fault.TooLarge {
		return nil, fmt.Errorf("%s is larger than %d MiB: split it", name, stockfile.MaxFileSize>>20)
	}
	return copied, err
}

// query leaves out the options that are not set, so that adding one changes no key.
func (c *importCommand) query() url.Values {
	query := url.Values{"column": slices.Sorted(slices.Values(c.Column))}
	for name, value := range map[string]string{
		"warehouse": c.Warehouse, "sheet": c.Sheet, "existing": c.Existing, "counted_at": c.CountedAt,
		"date_order": c.DateOrder, "decimal_mark": c.DecimalMark, "encoding": c.Encoding,
	} {
		if value != "" {
			query.Set(name, value)
		}
	}
	for name, isSet := range map[string]bool{"dry_run": c.DryRun, "rename_unit": c.RenameUnit} {
		if isSet {
			query.Set(name, "true")
		}
	}
	if c.Catalogue { // all warehouses share it, and it has no dates
		query.Del("warehouse")
		query.Del("date_order")
	}
	return query
}

// key is the same for the same bytes and options, whatever the file's name.
// The server stores no key for a file that it refuses.
func (c *importCommand) key(file *stockfile.Upload) string {
	if c.Key != "" {
		return c.Key
	}
	if c.Catalogue { // a second load changes only what has changed since
		return "catalogue-" + rand.Text()
	}
	return fmt.Sprintf("import-%x", sha256.Sum256(fmt.Appendf(nil, "%x %s", file.Digest, c.query().Encode())))
}

func sendFile[Reply any](
	ctx context.Context, c *importCommand, file *stockfile.Upload, stderr io.Writer,
) (reply Reply, replayed bool, err error) {
	path := "/v1/imports?"
	if c.Catalogue {
		path = "/v1/product-imports?"
	}
	progress := newUploadProgress(stderr, file.Content())
	defer progress.stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost,
		strings.TrimRight(c.Server, "/")+path+c.query().Encode(), progress)
	if err != nil {
		return reply, false, err
	}
	request.ContentLength = file.Content().Size()
	request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(c.Token))
	request.Header.Set("Idempotency-Key", c.key(file))
	request.Header.Set("Expect", "100-continue") // a wrong token or warehouse is refused before the upload
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return reply, false, fmt.Errorf("no answer from %s: %w", request.URL.Host, err)
	}
	defer response.Body.Close()
	body := io.LimitReader(response.Body, maxImportReplyBytes)
	if response.StatusCode >= http.StatusMultipleChoices {
		return reply, false, readRefusal(response, body)
	}
	if err := json.UnmarshalRead(body, &reply); err != nil {
		return reply, false, fmt.Errorf("the answer cannot be read; check --server: %w", err)
	}
	return reply, response.Header.Get("Idempotent-Replayed") == "true", nil
}

// readRefusal returns a fault only when it is certain that nothing was imported.
func readRefusal(response *http.Response, body io.Reader) error {
	var refusal fault.Error
	switch err := json.UnmarshalRead(body, &refusal); {
	case err != nil || refusal.Code == "":
		return fmt.Errorf("the answer is %s, and not from fefo; check --server", response.Status)
	case response.StatusCode >= http.StatusTooManyRequests:
		return errors.New(printable(refusal.Error()))
	}
	return &refusal
}
