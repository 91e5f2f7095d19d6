package console

func (c *Console) stocktakeScreens() []screen { return nil }
