package api

func (a *API) addCatalogueRoutes() {
	a.section("Catalogue", "Warehouses and products. Both must exist before stock is received.")
	read(a, route{pattern: "GET /v1/warehouses", id: "listWarehouses", needs: anyRole, summary: "List warehouses"}, a.Reader.Warehouses)
	readOne(a, route{pattern: "GET /v1/warehouses/{code}", id: "getWarehouse", needs: anyRole, summary: "Get a warehouse"}, a.Reader.Warehouse)
	read(a, route{pattern: "GET /v1/products", id: "listProducts", needs: anyRole, summary: "List products"}, a.Reader.Products)
	readOne(a, route{pattern: "GET /v1/products/{sku}", id: "getProduct", needs: anyRole, summary: "Get a product"}, a.Reader.Product)
}
