package api

func (a *API) addForecastRoutes() {}
