package api

func (a *API) addStocktakeRoutes() {}
