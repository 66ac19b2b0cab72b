package fare

import "testing"

func TestBasic(t *testing.T) {
	if Cents(1, 2, 8) != 200 {
		t.Fail()
	}
}

func TestAdult(t *testing.T) {
	if Cents(1, 2, 30) != 400 {
		t.Fail()
	}
}
