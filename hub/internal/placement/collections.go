package placement

// put sets a key of a map that may be nil.
func put[M ~map[K]V, K comparable, V any](m *M, key K, value V) {
	if *m == nil {
		*m = M{}
	}
	(*m)[key] = value
}

// store is put, or a deletion, and returns what was there before.
func store[K comparable, V any](m *map[K]V, key K, value V, deleted bool) (old V) {
	old = (*m)[key]
	if put(m, key, value); deleted {
		delete(*m, key)
	}
	return old
}

// pointers lets a large fleet be filtered and sorted without moving what is known of each worker.
func pointers[T any](items []T) []*T {
	all := make([]*T, len(items))
	for i := range items {
		all[i] = &items[i]
	}
	return all
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
