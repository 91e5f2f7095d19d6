package api

func (a *API) addClearingRoutes() {}
