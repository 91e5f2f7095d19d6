package console

import (
	"cmp"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/stockfile"
	"github.com/fefo/fefo/inventory/importer"
)

// importCatalogue previews the file unless told to book it.
func importCatalogue(v *visit) (done, error) {
	options, err := decode[importer.ProductOptions](v.typed)
	if err != nil {
		return done{}, err
	}
	options.DryRun = !v.typed.Has("book")
	loaded, err := sendFile(v, v.Store.ImportProducts, options)
	switch {
	case err != nil:
		return done{}, err
	case options.DryRun:
		return done{stay: &loaded}, nil
	}
	return done{
		to: "/stock",
		message: v.say("import.catalogue_imported",
			"created", loaded.ProductsCreated, "updated", loaded.ProductsUpdated),
	}, nil
}

// catalogueReview is what the page of a catalogue file knows of it.
type catalogueReview struct {
	reading
	Preview  *importer.ProductImport
	Changes  []importer.ProductChange // the first of the preview's, with their fields' labels
	Unlisted int
}

func loadCatalogueImport(v *visit) (any, error) {
	const shownChanges = 200
	preview, _ := v.result.(*importer.ProductImport)
	read := cmp.Or(preview, &importer.ProductImport{})
	fields := stockfile.CatalogueFileFields()
	r := catalogueReview{reading: v.reading(fields, read.Headers, read.Columns), Preview: preview}
	for _, change := range read.Changes[:min(len(read.Changes), shownChanges)] {
		change.Fields = allocation.Map(change.Fields, v.wordChange)
		r.Changes = append(r.Changes, change)
	}
	r.Unlisted = read.ProductsCreated + read.ProductsUpdated - len(r.Changes)
	return r, nil
}

func (l *locale) wordChange(c importer.FieldChange) importer.FieldChange {
	if c.Field == stockfile.FieldRetired {
		words := map[string]string{"true": l.say("import.is_retired"), "false": l.say("import.not_retired")}
		c.From, c.To = words[c.From], words[c.To]
	}
	c.Field = capital(l.fieldLabel(c.Field))
	return c
}
