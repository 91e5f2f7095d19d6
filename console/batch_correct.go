package console

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/fault"
)

// The form that corrects a label carries the one that it started with, as was_lot and was_expiry.

func editsLot(typed url.Values) bool {
	return strings.TrimSpace(typed.Get("lot")) != typed.Get("was_lot")
}

func editsExpiry(typed url.Values) bool {
	was := typed.Get("was_expiry")
	return typed.Get("expires_on") != was || (typed.Get("no_expiry") == "true") != (was == "")
}

// correctionOf holds only what the person changed. The rest must not overwrite what
// someone else has corrected, or what other batches of the delivery have.
func correctionOf(typed url.Values) (allocation.Adjustment, error) {
	request, err := decode[allocation.Adjustment](typed)
	if err != nil {
		return request, err
	}
	if request.ExpiresOn.IsZero() && !request.NoExpiry {
		return request, fault.BadField("expires_on", "form.expiry_or_none")
	}
	if !editsLot(typed) && !editsExpiry(typed) {
		return request, fault.InvalidRequest.Because("form.same_label")
	}
	request.Lot = nil
	if editsLot(typed) {
		request.Lot = new(strings.TrimSpace(typed.Get("lot"))) // a blank takes the lot away
	}
	if !editsExpiry(typed) {
		request.ExpiresOn, request.NoExpiry = allocation.Date{}, false
	}
	return request, nil
}

func correctBatch(v *visit) (done, error) {
	id, err := v.id()
	if err != nil {
		return done{}, err
	}
	request, err := correctionOf(v.typed)
	if err != nil {
		return done{}, err
	}
	corrected, err := send(v, about(id, v.Store.Adjust), request)
	next := done{message: v.say("batch.corrected")}
	if corrected.Status == allocation.Recalled {
		next.warnings = []string{v.say("batch.blocked")}
	}
	return next, err
}

// restartCorrection sets the form to the label as it is now, and keeps only what the person changed.
func restartCorrection(typed url.Values, now *allocation.Batch) {
	if !editsLot(typed) {
		typed.Set("lot", now.Lot)
	}
	if !editsExpiry(typed) {
		typed.Set("expires_on", now.ExpiresOn.String())
		typed.Set("no_expiry", strconv.FormatBool(now.ExpiresOn.IsZero()))
	}
	typed.Set("was_lot", now.Lot)
	typed.Set("was_expiry", now.ExpiresOn.String())
	typed.Set("expected_version", strconv.FormatInt(now.Version, 10))
}
