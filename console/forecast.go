package console

func (c *Console) forecastScreens() []screen { return nil }
