package api

func (a *API) addPastRoutes() {}
