package api

func (a *API) addRepackRoutes() {}
