package packs

import "slices"

func (w *world) oneIn(n int) bool { return w.random.IntN(n) == 0 }

func (w *world) between(least, most int) int { return least + w.random.IntN(most-least+1) }

func oneOf[T any](w *world, items []T) T { return items[w.random.IntN(len(items))] }

// oneWhere chooses among the items that suit, if there are any.
func oneWhere[T any](w *world, items []T, suits func(T) bool) (item T, found bool) {
	suitable := where(items, suits)
	if len(suitable) == 0 {
		return item, false
	}
	return oneOf(w, suitable), true
}

// someOf chooses n of the items, or all if there are fewer.
func someOf[T any](w *world, items []T, n int) []T {
	items = slices.Clone(items)
	w.random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items[:min(n, len(items))]
}

func otherThan(w *world, names []string, name string) string {
	return oneOf(w, where(names, func(other string) bool { return other != name }))
}

func where[T any](items []T, suits func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !suits(item) })
}
