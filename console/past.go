package console

func (c *Console) pastScreens() []screen { return nil }
