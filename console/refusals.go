package console

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/fefo/fefo/internal/fault"
)

var fieldLabels = map[string]string{
	"sku": "SKU", "expires_on": "expiry date", "expires_to": "the last expiry date", "gtins": "barcodes",
	"quantity_decimals": "decimal places", "stop_sale_days": "days before expiry",
	"counted_at": "the time of the count",
	"no_expiry":  "“No expiry”", "scope": "“Which packs?”", "to_lot": "the lot to take",
}

// fieldLabel is what the forms call a field of a request or a file.
func fieldLabel(name string) string { return cmp.Or(fieldLabels[name], spaced(name)) }

// formWords replaces the phrases of refusals that name a field or value of the API.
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

var lineField = regexp.MustCompile(`^lines\.(\d+)\.`)

// explain is a refusal's message, with its field named as on the form.
func explain(problem *fault.Error) string {
	if len(problem.Errors) != 1 || problem.Detail != problem.Errors[0].Field+" "+problem.Errors[0].Message {
		return sentence(formWords.Replace(problem.Detail))
	}
	line, name := "", inputName(problem.Errors[0].Field)
	if match := lineField.FindStringSubmatch(name); match != nil {
		index, _ := strconv.Atoi(match[1])
		line, name = fmt.Sprintf("line %d: ", index+1), name[len(match[0]):]
	}
	return sentence(line + fieldLabel(name) + " " + formWords.Replace(problem.Errors[0].Message))
}
