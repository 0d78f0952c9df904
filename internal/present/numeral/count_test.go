package numeral

import (
	"encoding/json"
	"math"
	"strings"
	"testing"
)

func TestCountNeverUnderstates(t *testing.T) {
	for digits, want := range map[string]string{
		"999": "999", "1000": "1,000", "12345678": "12,345,678",
		"1234" + strings.Repeat("0", 20): "1.24e23", strings.Repeat("9", 24): "1.00e24",
	} {
		if got := Count(digits); got != want {
			t.Errorf("Count(%s) is %s, want %s", digits, got, want)
		}
	}
}

func TestJSONHoldsEveryFloat(t *testing.T) {
	got, err := json.Marshal([]JSON{0.1, JSON(math.Inf(1)), JSON(math.Inf(-1)), JSON(math.NaN())})
	if want := `[0.1,"inf","-inf",null]`; err != nil || string(got) != want {
		t.Errorf("got %s and %v, want %s", got, err, want)
	}
}
