package report

// The model chooses the names of tools and hosts, so every map of them has a bound.
const (
	maxRows             = 10_000 // of a table, and of each set of baselines
	maxAnomaliesPerKind = 1_000  // for each kind, so that a flood of one hides no other

	// others is the name under which all that is past a bound is counted.
	others = "(others)"
)

// getOrAdd returns the value for name, adding it if need be. Names past maxRows share one value.
func getOrAdd[V any](m map[string]*V, name string) *V {
	if m[name] == nil && len(m) >= maxRows {
		name = others
	}
	if m[name] == nil {
		m[name] = new(V)
	}
	return m[name]
}

// A recentMap remembers at least the maxRows keys that were used last, and at most twice as many.
// When young is full it becomes old, and what was in old is forgotten.
type recentMap[V any] struct{ young, old map[string]V }

// get returns the zero value for a key that is not remembered.
func (r *recentMap[V]) get(key string) V {
	if value, ok := r.young[key]; ok {
		return value
	}
	value, ok := r.old[key]
	if ok {
		r.put(key, value)
	}
	return value
}

func (r *recentMap[V]) put(key string, value V) {
	if r.young == nil || len(r.young) >= maxRows {
		r.old = r.young
		r.young = map[string]V{}
	}
	r.young[key] = value
}
