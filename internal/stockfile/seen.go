package stockfile

import "github.com/fefo/fefo/allocation"

// Seen makes a row one of a count.
func (r *Row) Seen() allocation.Seen {
	return allocation.Seen{
		Label:    allocation.Label{Lot: r.Lot, ExpiresOn: r.ExpiresOn},
		Location: r.Location, ByMonth: r.ExpiresByMonth, NoExpiry: r.NoExpiry,
	}
}
