package api

func (a *API) addAccountingRoutes() {}
