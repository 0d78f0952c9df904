package tablefile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// valueFormat appends a value that is not null as a CSV cell.
type valueFormat func(text []byte, v parquet.Value) []byte

const timestampLayout = "2006-01-02 15:04:05.999999999"

func formatOf(t parquet.Type) valueFormat {
	var logical format.LogicalTypeValue
	if t.LogicalType() != nil {
		logical = t.LogicalType().Value
	}
	switch logical := logical.(type) {
	case *format.DecimalType:
		return func(text []byte, v parquet.Value) []byte { return appendDecimal(text, v, int(logical.Scale)) }
	case *format.DateType:
		return timeFormat(24*time.Hour, time.DateOnly)
	case *format.TimeType:
		return timeFormat(logical.Unit.Value.Duration(), "15:04:05.999999999")
	case *format.TimestampType:
		return timeFormat(logical.Unit.Value.Duration(), timestampLayout)
	case *format.Float16Type:
		return func(text []byte, v parquet.Value) []byte {
			return appendFloat(text, shortest(widenHalf(binary.LittleEndian.Uint16(v.ByteArray())), nearestHalf))
		}
	case *format.UUIDType:
		return func(text []byte, v parquet.Value) []byte {
			id := v.ByteArray()
			return fmt.Appendf(text, "%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
		}
	case *format.IntType:
		if !logical.IsSigned {
			return appendUnsigned
		}
	}
	return appendPlain
}

func appendPlain(text []byte, v parquet.Value) []byte {
	switch v.Kind() {
	case parquet.Boolean:
		return strconv.AppendBool(text, v.Boolean())
	case parquet.Int32, parquet.Int64:
		return strconv.AppendInt(text, integer(v), 10)
	case parquet.Float:
		return appendFloat(text, shortSingle(v.Float()))
	case parquet.Double:
		return appendFloat(text, v.Double())
	case parquet.Int96: // Spark's timestamps: nanoseconds into a Julian day
		const julianEpoch, day = 2440588, 24 * 60 * 60
		parts := v.Int96()
		when := time.Unix((int64(parts[2])-julianEpoch)*day, int64(parts[1])<<32|int64(parts[0]))
		return when.UTC().AppendFormat(text, timestampLayout)
	}
	if raw := v.ByteArray(); !utf8.Valid(raw) || bytes.IndexByte(raw, 0) >= 0 {
		return fmt.Appendf(text, "0x%x", raw)
	}
	return appendText(text, string(v.ByteArray()))
}

func integer(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func appendUnsigned(text []byte, v parquet.Value) []byte {
	if v.Kind() == parquet.Int32 {
		return strconv.AppendUint(text, uint64(v.Uint32()), 10)
	}
	return strconv.AppendUint(text, v.Uint64(), 10)
}

// appendFloat writes whole numbers in full, since they may be labels.
func appendFloat(text []byte, v float64) []byte {
	if v == math.Trunc(v) && math.Abs(v) < 1e15 {
		return strconv.AppendFloat(text, v, 'f', -1, 64)
	}
	return strconv.AppendFloat(text, v, 'g', -1, 64)
}

func appendDecimal(text []byte, v parquet.Value, scale int) []byte {
	unscaled := new(big.Int)
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		unscaled.SetInt64(integer(v))
	} else if raw := v.ByteArray(); unscaled.SetBytes(raw).BitLen() == 8*len(raw) && len(raw) > 0 { // two's complement
		unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
	}
	const mostPlaces = 100
	if scale < 0 || scale > mostPlaces {
		return fmt.Appendf(text, "%de%d", unscaled, -scale)
	}
	power := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return append(text, new(big.Rat).SetFrac(unscaled, power).FloatString(scale)...)
}

// timeFormat writes a count of units since 1970, in UTC.
func timeFormat(unit time.Duration, layout string) valueFormat {
	return func(text []byte, v parquet.Value) []byte {
		n := integer(v)
		when := time.Unix(n*int64(unit/time.Second), 0)
		if perSecond := int64(time.Second / unit); perSecond > 0 {
			when = time.Unix(n/perSecond, n%perSecond*int64(unit))
		}
		return when.UTC().AppendFormat(text, layout)
	}
}
