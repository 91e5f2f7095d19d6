package console

import (
	"context"
	"io"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/stockfile"
	"github.com/fefo/fefo/inventory"
	"github.com/fefo/fefo/inventory/importer"
	"github.com/fefo/fefo/inventory/query"
)

// countFileForm is what the page for a stocktake's file knows.
type countFileForm struct {
	query.Stocktake
	reading
	Zone    string
	Entered *importer.CountFile
}

func loadCountFile(v *visit, id allocation.ID) (f countFileForm, err error) {
	f.Stocktake, err = v.Reader.Stocktake(v.ctx, v.actor, id)
	f.reading, f.Zone = v.reading(stockfile.Fields(), nil, nil), v.zoneOf(f.Warehouse).String()
	f.Entered, _ = v.result.(*importer.CountFile)
	return f, err
}

func enterCountFile(v *visit) (done, error) {
	stocktake, err := v.stocktakeInPath()
	if err != nil {
		return done{}, err
	}
	options, err := decode[importer.CountFileOptions](v.typed)
	if err != nil {
		return done{}, err
	}
	options.CountedAt = v.countTime(importer.Options{
		Warehouse: stocktake.Warehouse, Existing: importer.ExistingCount, CountedAt: options.CountedAt,
	})
	enter := func(
		ctx context.Context, call inventory.Call, options importer.CountFileOptions, file io.Reader,
	) (inventory.Result[importer.CountFile], error) {
		return v.Store.EnterCountFile(ctx, call, stocktake.ID, options, file)
	}
	entered, err := sendFile(v, enter, options)
	if err != nil {
		return done{}, err
	}
	return done{stay: &entered}, nil
}
