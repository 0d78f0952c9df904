package numeral

import (
	"encoding/json"
	"math"
)

// JSON is a float64 that JSON can always hold: an infinity is "inf" or "-inf", and NaN is null.
type JSON float64

// MarshalJSON implements [json.Marshaler].
func (n JSON) MarshalJSON() ([]byte, error) {
	switch v := float64(n); {
	case math.IsNaN(v):
		return []byte("null"), nil
	case math.IsInf(v, 0):
		return json.Marshal(Plain(v, -1))
	default:
		return json.Marshal(v)
	}
}
