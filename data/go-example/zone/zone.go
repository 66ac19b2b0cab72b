// Package zone counts the zones of a trip.
package zone

// Between counts both ends.
func Between(from, to int) int {
	if from > to {
		return from - to + 1
	}
	return to - from + 1
}
