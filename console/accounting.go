package console

func (c *Console) accountingScreens() []screen { return nil }
