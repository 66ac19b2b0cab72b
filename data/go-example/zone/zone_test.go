package zone

import "testing"

func TestBasic(t *testing.T) {
	if Between(1, 3) != 3 {
		t.Fail()
	}
}

func TestBasicInward(t *testing.T) {
	if Between(3, 1) != 3 {
		t.Fail()
	}
}
