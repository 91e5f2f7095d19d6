package console

func (c *Console) clearingScreens() []screen { return nil }
