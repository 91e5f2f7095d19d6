package console

import "strings"

// readLocationLabel tells the scan of a location's label, which is its name, from that of a pack or a product's code.
func (v *visit) readLocationLabel(text string) (name string, isLocation bool, _ error) {
	name = strings.TrimSpace(text)
	isPack, err := v.isScan(name)
	if err != nil || isPack || name == "" {
		return "", false, err
	}
	products, err := v.Reader.Names(v.ctx, v.actor, []string{name})
	_, isProduct := products[name]
	return name, !isProduct, err
}
