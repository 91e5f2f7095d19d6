package console

import (
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

// sendMove takes a blank quantity for all that the batch has.
func sendMove(v *visit, batchID string) (none allocation.Batch, _ error) {
	id, err := parseID(batchID)
	if err != nil {
		return none, err
	}
	request, err := decode[allocation.MoveRequest](v.typed)
	if err != nil {
		return none, err
	}
	request.All = strings.TrimSpace(v.typed.Get("quantity")) == ""
	if request.All && (request.Bucket != "" || request.Pack != "") {
		return none, fault.BadField("quantity", "form.quantity_or_all")
	}
	return send(v, about(id, v.Store.Move), request)
}
