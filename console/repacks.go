package console

func (c *Console) repackScreens() []screen { return nil }
