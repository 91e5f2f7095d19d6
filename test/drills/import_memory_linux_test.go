package drills

import (
	"archive/zip"
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/fefo/fefo/internal/stockfile"
	"github.com/fefo/fefo/test/fefotest"
	"github.com/fefo/fefo/test/pgtest"
	"github.com/fefo/fefo/test/servertest"
)

const (
	importedRows   = 1_000_000
	lotsPerProduct = 10
)

func TestTheLargestImportsAtOnceStayWithin512MiB(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	server := fefotest.ServeWithin(t, 512<<20, "--database-url", url)
	stock(t, server, plenty, "W1", "W2")
	workbook, text := writeFile(t, writeLargestWorkbook), writeFile(t, writeLargestCSV)

	var booked, rehearsed servertest.Reply
	var uploads sync.WaitGroup
	uploads.Go(func() { booked = upload(t, server, "warehouse=W1", workbook) })
	uploads.Go(func() { rehearsed = upload(t, server, "warehouse=W2&dry_run=true", text) })
	uploads.Wait()

	wantStatus(t, "the workbook", booked, http.StatusCreated)
	wantStatus(t, "the dry run", rehearsed, http.StatusOK)
	batches := fefotest.Value[int](t, url, `SELECT count(*) FROM batches WHERE sku <> 'MILK'`)
	if batches != importedRows || rehearsed.Get("rows") != strconv.Itoa(importedRows) {
		t.Errorf("the workbook made %d batches, and the dry run read %s rows", batches, rehearsed.Get("rows"))
	}
	wantStatus(t, "a sale afterwards", sale{"W1", "after"}.sendOnce(t, server), http.StatusCreated)
}

// upload gives a status of 0 when there was no reply.
func upload(t *testing.T, server *fefotest.Process, query, path string) servertest.Reply {
	file, err := os.Open(path)
	if err != nil {
		return servertest.Reply{Body: []byte(err.Error())}
	}
	defer file.Close()
	admin := server.Admin()
	admin.HTTP = http.DefaultClient // with no timeout, since one file waits for the other
	reply, err := admin.Try(t, "POST /v1/imports?"+query, file)
	if err != nil {
		return servertest.Reply{Body: []byte(err.Error())}
	}
	return reply
}

func writeFile(t *testing.T, write func(io.Writer) error) (path string) {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "stock"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	buffered := bufio.NewWriterSize(file, 1<<20)
	if err := write(buffered); err != nil {
		t.Fatal(err)
	}
	if err := buffered.Flush(); err != nil {
		t.Fatal(err)
	}
	return file.Name()
}

// eachThousand writes a thousand rows at a time, by filling in the "###" of a pattern of them. Formatting each row
// would take the race detector longer than the import takes.
func eachThousand(w io.Writer, row func(i int) string) error {
	var pattern strings.Builder
	for i := range 1000 {
		pattern.WriteString(row(i))
	}
	for thousand := range importedRows / 1000 {
		rows := strings.ReplaceAll(pattern.String(), "###", strconv.Itoa(1000+thousand))
		if _, err := io.WriteString(w, rows); err != nil {
			return err
		}
	}
	return nil
}

// writeLargestCSV fills the file up to the limit with notes.
func writeLargestCSV(w io.Writer) error {
	const rowSize = stockfile.MaxFileSize / importedRows
	if _, err := io.WriteString(w, "sku,name,lot,expiry,bin,qty,cost,notes\n"); err != nil {
		return err
	}
	return eachThousand(w, func(i int) string {
		const row = "SKU-###-%02[1]d,Paracetamol 500 mg ###-%02[1]d,L###-%03[2]d,2099-01-31,A-%03[2]d,5,1.25,"
		cells := fmt.Sprintf(row, i/lotsPerProduct, i)
		return cells + strings.Repeat("n", rowSize-len(cells)-strings.Count(cells, "###")-1) + "\n"
	})
}

// writeLargestWorkbook has a shared string for each row's lot.
func writeLargestWorkbook(w io.Writer) error {
	const shared, headers = `<c t="s"><v>%v</v></c>`, 5
	var first strings.Builder
	first.WriteString("<si><t>sku</t></si><si><t>lot</t></si><si><t>expiry</t></si><si><t>qty</t></si>")
	first.WriteString("<si><t>2099-01-31</t></si>")
	// The lots' indexes start at 1,000,000, as eachThousand writes them.
	first.WriteString(strings.Repeat("<si/>", importedRows-headers))
	archive := zip.NewWriter(w)
	for _, part := range []struct {
		name, start, end string
		row              func(i int) string
	}{
		{name: "xl/workbook.xml", start: `<workbook><sheets><sheet name="Stock" id="a"/></sheets></workbook>`},
		{name: "xl/_rels/workbook.xml.rels", start: `<R><Relationship Id="a" Type="x/worksheet" Target="sheet.xml"/>` +
			`<Relationship Id="b" Type="x/sharedStrings" Target="strings.xml"/></R>`},
		{"xl/strings.xml", "<sst>" + first.String(), "</sst>",
			func(i int) string { return fmt.Sprintf("<si><t>LOT-###-%03d</t></si>", i) }},
		{"xl/sheet.xml", fmt.Sprintf("<worksheet><row>"+strings.Repeat(shared, 4)+"</row>", 0, 1, 2, 3), "</worksheet>",
			func(i int) string {
				return fmt.Sprintf(`<row><c><v>###%02d</v></c>`+shared+shared+`<c><v>5</v></c></row>`,
					i/lotsPerProduct, fmt.Sprintf("###%03d", i), headers-1)
			}},
	} {
		content, err := archive.CreateHeader(&zip.FileHeader{Name: part.name, Method: zip.Store})
		if err == nil {
			_, err = io.WriteString(content, part.start)
		}
		if err == nil && part.row != nil {
			err = eachThousand(content, part.row)
		}
		if err == nil {
			_, err = io.WriteString(content, part.end)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}
