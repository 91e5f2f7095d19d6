package stockfile

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/fefo/fefo/internal/fault"
)

// listOf is a CSV file of so many rows. The pattern takes the row's index.
func listOf(header string, rows int, pattern string) []byte {
	data := []byte(header + "\n")
	for i := range rows {
		data = fmt.Appendf(data, pattern+"\n", i)
	}
	return data
}

func uploadWithin(t *testing.T, b *budget, data []byte) *Upload {
	t.Helper()
	upload := must(Receive(bytes.NewReader(data)))
	upload.budget = b
	t.Cleanup(func() { _ = upload.Close() }) // the test may have closed it already
	return upload
}

func TestAnUploadLeavesNoFileBehind(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	data := []byte("sku,qty\nA,1\n")
	upload := must(Receive(bytes.NewReader(data)))
	defer upload.Close()
	digest := sha256.Sum256(data)
	if upload.Digest != string(digest[:]) || !bytes.Equal(must(io.ReadAll(upload.Content())), data) {
		t.Error("the upload is not what was sent")
	}
	broken := errors.New("the line broke")
	if _, err := Receive(io.MultiReader(bytes.NewReader(data), iotest.ErrReader(broken))); !errors.Is(err, broken) {
		t.Errorf("got %v, want the body's own error", err)
	}
	if left := must(os.ReadDir(folder)); len(left) > 0 {
		t.Errorf("a server that died now would leave %v", left)
	}
}

func TestALargeFileWaitsForAnotherButASmallOneDoesNot(t *testing.T) {
	t.Parallel()
	shared, large := budgetWithin(40<<20), listOf("sku,qty", 60_000, "A%d,1")
	first := uploadWithin(t, shared, large)
	must(first.Read(t.Context(), Options{}))

	soon, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := uploadWithin(t, shared, large).Read(soon, Options{}); fault.CodeOf(err) != fault.Overloaded {
		t.Errorf("beside a large file, another got %v", err)
	}
	patiently, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if _, err := uploadWithin(t, shared, sample("count.xlsx")).Read(patiently, Options{}); err != nil {
		t.Errorf("beside a large file, a small one got %v", err)
	}
	second, read := uploadWithin(t, shared, large), make(chan error)
	go func() {
		_, err := second.Read(patiently, Options{})
		read <- err
	}()
	must(0, first.Close())
	if err := <-read; err != nil {
		t.Errorf("after a large file, another got %v", err)
	}
}

func TestAFileThatNeedsMoreThanTheBudgetIsRefused(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", 400)
	sharedStrings := partsAround(inlineHeadings)
	sharedStrings["xl/_rels/workbook.xml.rels"] = `<R><Relationship Type="x/sharedStrings" Target="t.xml"/></R>`
	sharedStrings["xl/t.xml"] = "<sst>" + strings.Repeat("<si><t>"+long+"</t></si>", 10_000) + "</sst>"
	for cause, data := range map[string][]byte{
		"long names":       listOf("sku,qty,name", 10_000, "A,1,%d"+long),
		"long amounts":     listOf("sku,qty", 10_000, "A,%d"+long),
		"many products":    listOf("sku,qty", 12_000, "A%d,1"),
		"one long product": listOf("sku,qty,lot", 10_000, "A,1,%d"),
		"blocking columns": listOf("sku,qty"+strings.Repeat(",Blocked", 500), 2000, "A%d,1"),
		"shared strings":   zipped(sharedStrings),
	} {
		_, err := uploadWithin(t, budgetWithin(4<<20), data).Read(t.Context(), Options{})
		if fault.CodeOf(err) != fault.TooLarge || !strings.Contains(err.Error(), "3 MiB of memory") {
			t.Errorf("%s: got %v", cause, err)
		}
	}
}

func TestRowsKeepOnlyWhatIsReadAndShareWhatTheyRepeat(t *testing.T) {
	const rows, lotSize = 30_000, 8
	if size := reflect.TypeFor[Row]().Size(); size > rowMemory {
		t.Fatalf("a row has %d bytes, but counts for %d", size, rowMemory)
	}
	data := listOf("sku,name,lot,expiry,bin,qty,cost,x", rows,
		"A,Whole milk in bottles of one litre,%08d,2031-01-01,Aisle 7,12,0.75,"+strings.Repeat("x", 200))
	heap := func() int {
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	before := heap()
	file := must(readBytes(data, Options{}))
	if perRow := (heap() - before) / len(file.Rows); perRow > rowMemory+2*lotSize {
		t.Errorf("each row keeps %d bytes", perRow)
	}
	runtime.KeepAlive(file)
	runtime.KeepAlive(data)
}

func TestRowsBeyondThoseThatShareValuesAreReadAlike(t *testing.T) {
	t.Parallel()
	const rows = maxSharedValues + 100
	data := append(listOf("sku,bin,qty,Blocked", rows, "A%[1]d,B%[1]d,%[1]d,0"), "Z,B7,7,2\nY,B7,7,0\n"...)
	file := must(readBytes(data, Options{}))
	for i, row := range file.Rows[:rows] {
		if got := describe(row) + " " + row.Location; got != fmt.Sprintf("A%[1]d %[1]d B%[1]d", i) {
			t.Fatalf("row %d is %s", i, got)
		}
	}
	if got := describe(file.Rows[rows]) + ", " + describe(file.Rows[rows+1]); got != "Z 7 frozen=2 damaged=0, Y 7" {
		t.Errorf("the last rows are %s", got)
	}
}

func TestLinesAndCharactersMayStraddleWhatIsReadAtOnce(t *testing.T) {
	t.Parallel()
	const rows = 10_000
	lines := string(listOf("sku,qty,x", rows, "牛%d,1,\"a\nb\""))
	for _, end := range []string{"\n", "\r\n", "\r"} {
		text := strings.ReplaceAll(lines, "\n", end)
		file := must(readBytes([]byte(text), Options{}))
		if len(file.Rows) != rows || file.Rows[rows-1].Number != rows+1 {
			t.Errorf("%q: read %d rows", end, len(file.Rows))
		}
		wantRefusal(t, []byte(text+"A\xff,1"), Options{}, fmt.Sprintf("encoding|%d||", 2*rows+2))
		wantRefusal(t, []byte(text+`A,1,"sic`+end+"B,1,"), Options{}, fmt.Sprintf("|%d||does not close", rows+2))
	}
}

func TestAWorkbookWhoseIndexWouldFillMemoryIsRefused(t *testing.T) {
	t.Parallel()
	withIndex := func(xml string) []byte {
		parts := partsAround(inlineHeadings)
		parts["xl/workbook.xml"] = strings.Replace(parts["xl/workbook.xml"], "<sheets>", xml+"<sheets>", 1)
		return zipped(parts)
	}
	manyParts := partsAround(inlineHeadings)
	for i := range 100 {
		manyParts[fmt.Sprint(i, strings.Repeat("x", maxPartListSize/100))] = ""
	}
	for want, data := range map[string][]byte{
		"too many parts": zipped(manyParts),
		"more than":      withIndex("<a" + strings.Repeat(` b=""`, MaxRowSize/4) + "/>"),
		"damaged":        withIndex(strings.Repeat("<a>", 2*maxXMLDepth) + strings.Repeat("</a>", 2*maxXMLDepth)),
	} {
		if _, err := readBytes(data, Options{}); fault.As(err) == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
