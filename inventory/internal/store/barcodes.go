package store

import (
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
)

// barcodeLookups lets waiting scans share one query, as their sales share one
// transaction. A scan only joins a query that has not begun, so its answer is never stale.
type barcodeLookups struct {
	running sync.Mutex

	mu   sync.Mutex
	next *barcodeLookup
}

type barcodeLookup struct {
	gtins []string
	once  sync.Once
	skus  map[string]string
	err   error
}

func (b *barcodeLookups) join(gtins []string) *barcodeLookup {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.next == nil {
		b.next = &barcodeLookup{skus: map[string]string{}}
	}
	b.next.gtins = append(b.next.gtins, gtins...)
	return b.next
}

// SKUsOf returns SKUs by GTIN, in a map that other callers share.
func (s *Store) SKUsOf(ctx context.Context, gtins ...string) (map[string]string, error) {
	if len(gtins) == 0 {
		return nil, nil
	}
	lookup := s.barcodes.join(gtins)
	lookup.once.Do(func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
		defer cancel()
		s.barcodes.running.Lock()
		defer s.barcodes.running.Unlock()
		s.barcodes.mu.Lock()
		s.barcodes.next = nil
		s.barcodes.mu.Unlock()

		var gtin, sku string
		rows, _ := s.primary.Query(ctx, barcodeOwnersSQL, lookup.gtins)
		_, lookup.err = pgx.ForEachRow(rows, []any{&gtin, &sku}, func() error {
			lookup.skus[gtin] = sku
			return nil
		})
	})
	return lookup.skus, lookup.err
}

const barcodeOwnersSQL = `SELECT gtin, sku FROM gtins WHERE gtin = ANY($1)`
