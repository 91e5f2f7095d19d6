package api

import "github.com/fefo/fefo/internal/access"

func (a *API) addCatalogueRoutes() {
	a.section("Catalogue", "Warehouses and products. Both must exist before stock is received.")
	writeAt(a, route{
		pattern: "PUT /v1/warehouses/{code}", id: "putWarehouse", needs: needs(access.Administer),
		summary: "Create or change a warehouse",
		doc:     "Its time zone decides on which day stock expires.",
	}, a.Store.PutWarehouse)
	writeAt(a, route{
		pattern: "PUT /v1/products/{sku}", id: "putProduct", needs: needs(access.EditProducts),
		summary: "Create or change a product",
		doc:     "All warehouses share the catalogue.",
	}, a.Store.PutProduct)
	a.addProductImportRoute()
	read(a, route{pattern: "GET /v1/warehouses", id: "listWarehouses", needs: anyRole, summary: "List warehouses"},
		a.Reader.Warehouses)
	readOne(a, route{pattern: "GET /v1/warehouses/{code}", id: "getWarehouse", needs: anyRole,
		summary: "Get a warehouse"}, a.Reader.Warehouse)
	readOrExport(a, route{pattern: "GET /v1/products", id: "listProducts", needs: anyRole, summary: "List products"},
		a.Reader.Products, a.Reader.ExportProducts)
	readOne(a, route{pattern: "GET /v1/products/{sku}", id: "getProduct", needs: anyRole, summary: "Get a product"},
		a.Reader.Product)
}
