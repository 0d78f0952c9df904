package explore

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"

	"github.com/plica-nn/plica/internal/present/numeral"
)

// floats reaches the page as a Float64Array, which is quicker than decimals and can hold NaN.
type floats []float64

func (f floats) MarshalJSON() ([]byte, error) { return pack("f64", []float64(f)) }

// indices reaches the page as an Int32Array.
type indices []int32

func (i indices) MarshalJSON() ([]byte, error) { return pack("i32", []int32(i)) }

func pack(kind string, values any) ([]byte, error) {
	data, err := binary.Append([]byte{}, binary.LittleEndian, values)
	if err != nil {
		return nil, err
	}
	return json.Marshal(map[string][]byte{kind: data})
}

type number = numeral.JSON

// drawable makes an infinity null too, since the page cannot draw one.
func drawable(v float64) number {
	if !isFinite(v) {
		return number(math.NaN())
	}
	return number(v)
}

func isFinite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// readRequest reads the body to its end, since only then does net/http notice a dropped request.
func readRequest(w http.ResponseWriter, r *http.Request, request any) error {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, mostRequestBytes))
	if err == nil {
		decoder := json.NewDecoder(bytes.NewReader(body))
		decoder.DisallowUnknownFields()
		err = decoder.Decode(request)
	}
	if err != nil {
		return fmt.Errorf("cannot read the request: %w", err)
	}
	return nil
}

func respond(w http.ResponseWriter, response any, err error) {
	var body []byte
	if err == nil {
		body, err = json.Marshal(response)
	}
	w.Header().Set("Content-Type", "application/json")
	if err != nil {
		w.WriteHeader(http.StatusBadRequest)
		body, _ = json.Marshal(map[string]string{"error": inPageWords(err.Error())}) // A string cannot fail.
	}
	_, _ = w.Write(append(body, '\n')) // It fails only if the page has gone.
}

func within(what string, value, least, most int) error {
	if value < least || value > most {
		return fmt.Errorf("%s must be from %d to %d, not %d", what, least, most, value)
	}
	return nil
}
