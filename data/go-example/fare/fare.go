// Package fare prices trips.
package fare

import "example.test/fares/zone"

// Cents is the fare of a trip.
func Cents(from, to, age int) int {
	cents := 200 * zone.Between(from, to)
	if age < 12 {
		cents /= 2
	}
	return cents
}
