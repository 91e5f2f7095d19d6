package query

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

func FuzzCursor(f *testing.F) {
	for _, p := range []position{
		{List: "batches", Warehouse: 3, Code: "牛奶/1 L", LotKey: "A?", Number: 1 << 62},
		{
			List: "batches", Part: 2, Date: allocation.MustDate("2027-03-10"), Time: time.Unix(1800000000, 1000).UTC(),
			Version: 4,
		},
		{List: "batches", Code: "\x00"},
		{List: "stock"},
	} {
		cursor, err := p.cursor()
		if err != nil {
			f.Fatal(err)
		}
		f.Add(cursor)
	}
	f.Fuzz(func(t *testing.T, cursor string) {
		p, err := parseCursor("batches", cursor)
		if err != nil || cursor == "" {
			if !p.isStart() || err != nil && fault.CodeOf(err) != fault.InvalidRequest {
				t.Fatalf("got %+v, %v", p, err)
			}
			return
		}
		if p.List != "batches" || strings.Contains(p.Code+p.LotKey, "\x00") {
			t.Fatalf("accepted %+v", p)
		}
		written, err := p.cursor()
		if err != nil || url.QueryEscape(written) != written {
			t.Fatalf("wrote %q, %v", written, err)
		}
		again, err := parseCursor("batches", written)
		if rewritten, _ := again.cursor(); len(written) <= maxCursorLength && (err != nil || rewritten != written) {
			t.Fatalf("%+v came back as %+v, %v", p, again, err)
		}
	})
}
