package query

import "errors"

// itemsPerStep is how many items a flattened list reads at a time.
const itemsPerStep = 500

// flattened is for the file of a list whose items have several rows each. It ends only between items, so it may
// return more rows than it is asked for.
func flattened[T, Row any](l list[T], rowsOf func(*view, []T) ([]Row, error)) list[Row] {
	return list[Row]{l.name, func(v *view, after position, limit int) (rows []listed[Row], _ error) {
		for len(rows) < limit {
			items, err := l.fetch(v, after, itemsPerStep)
			if err != nil && !errors.Is(err, errPageFull) {
				return nil, err
			}
			if len(items) == 0 {
				break
			}
			after = l.end(items)
			found, err := rowsOf(v, itemsOf(items))
			if err != nil {
				return nil, err
			}
			for _, row := range found {
				rows = append(rows, listed[Row]{row, after})
			}
		}
		return rows, nil
	}}
}

// eachPart visits the whole list, so many rows at a time.
func (l list[T]) eachPart(v *view, size int, visit func([]listed[T]) error) error {
	for after := (position{}); ; {
		rows, err := l.fetch(v, after, size)
		if err != nil || len(rows) == 0 {
			return err
		}
		if err := visit(rows); err != nil || len(rows) < size {
			return err
		}
		after = l.end(rows)
	}
}
