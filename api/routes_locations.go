package api

import "github.com/fefo/fefo/internal/access"

func (a *API) addLocationRoutes() {
	a.section("Locations", "A location is any name that stock is put under, in any letter case. It may have a use.")
	writeAt(a, route{
		pattern: "PUT /v1/warehouses/{code}/locations/{name}", id: "putLocation", needs: needs(access.Freeze),
		summary: "Give a location a use",
		doc: "At equal expiry, pick sells before reserve. Nothing sells from staging. Quarantine freezes all that is " +
			"there or arrives, and ending it unfreezes nothing. Holds move on in the same transaction.",
	}, a.Store.PutLocation)
	readOrExportAt(a, route{
		pattern: "GET /v1/warehouses/{code}/locations", id: "listLocations", needs: anyRole, summary: "List locations",
		doc: "Those that have stock or were given a use. GET /v1/batches lists what is in one.",
	}, a.Reader.Locations, a.Reader.ExportLocations)
	readOne(a, route{
		pattern: "GET /v1/warehouses/{code}/locations/{name}", id: "getLocation", needs: anyRole,
		summary: "Get a location", doc: "A name that was never used is an empty location for picking.",
	}, a.Reader.Location)
}
