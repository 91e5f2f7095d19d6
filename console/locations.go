package console

func (c *Console) locationScreens() []screen { return nil }
