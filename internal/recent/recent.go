// Package recent has a map that forgets its older entries.
package recent

// Map keeps two generations of entries, and drops the older when the younger is full. So it holds the last
// GenerationBytes that were put, and at most twice that. It is not safe for concurrent use.
type Map[K comparable, V any] struct {
	GenerationBytes int

	young, old map[K]V
	youngBytes int
}

// Get returns the zero value for a key that is not held.
func (m *Map[K, V]) Get(key K) V {
	if value, found := m.young[key]; found {
		return value
	}
	return m.old[key]
}

// Put adds or replaces an entry that takes so many bytes.
func (m *Map[K, V]) Put(key K, value V, bytes int) {
	if m.young == nil || m.youngBytes > m.GenerationBytes {
		m.young, m.old, m.youngBytes = make(map[K]V, len(m.young)), m.young, 0
	}
	m.young[key], m.youngBytes = value, m.youngBytes+bytes
}

// Delete forgets a key.
func (m *Map[K, V]) Delete(key K) {
	delete(m.young, key)
	delete(m.old, key)
}

// Clear forgets every key.
func (m *Map[K, V]) Clear() { m.young, m.old, m.youngBytes = nil, nil, 0 }
