package console

import "strings"

// formWords replaces the API's names in refusals that have no key. It goes when fault.New does.
var formWords = strings.NewReplacer(
	"has quantity_decimals 0", "is kept in whole units",
	", the quantity_decimals of ", " for ",
	" (rename_unit)", "",
	" (no_expiry)", "",
	" with allow_partial", "",
	"the product's gtins", "the product's barcodes",
	"beside expires_on", "beside an expiry date",
	"or all_lots, or expires_from and expires_to,", "or every lot, or an expiry range,",
	"and expires_from are", "and the first are",
	"before expires_from", "before the first",
	"or to_batch_id is required, and not both", "is required",
	"is required, since some of this delivery", "needs an answer, since some of this delivery",
	": choose delivery if all of it was booked wrongly, or batch if only these packs differ", "",
)
