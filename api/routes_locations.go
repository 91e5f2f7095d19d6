package api

func (a *API) addLocationRoutes() {}
