package table

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
)

// Read reads a table. The options may be nil.
func Read(r io.Reader, options *Options) (*Table, error) {
	o := *cmp.Or(options, &Options{})
	t := &Table{origin: origin{name: o.Name}, jumps: []jump{{0, 2}}}
	reader := csv.NewReader(r)
	reader.Comma = cmp.Or(o.Separator, ',')
	records, err := reader.ReadAll()
	if err == nil && len(records) == 0 {
		err = errors.New("it is empty")
	}
	if err != nil {
		return nil, t.origin.wrap(err)
	}
	for i, name := range records[0] {
		c := Column{Name: tidy(name), Values: make([]float64, len(records)-1)}
		if slices.Contains(o.Ignore, c.Name) {
			continue
		}
		text, spelling := slices.Contains(o.Categorical, c.Name), map[string]string{}
		for row, record := range records[1:] {
			c.Values[row] = math.NaN()
			if key := fold(record[i]); key != "" && key != "na" && key != "nan" {
				spelling[key] = cmp.Or(spelling[key], tidy(record[i]))
				c.Values[row], err = strconv.ParseFloat(key, 64)
				text = text || err != nil
			}
		}
		if text && slices.Contains(o.Numeric, c.Name) {
			return nil, t.origin.wrap(fmt.Errorf("column %q holds text", c.Name))
		}
		if text {
			keys := slices.Sorted(maps.Keys(spelling))
			for _, key := range keys {
				c.Levels = append(c.Levels, spelling[key])
			}
			for row, record := range records[1:] {
				if level, ok := slices.BinarySearch(keys, fold(record[i])); ok {
					c.Values[row] = float64(level)
				}
			}
		}
		if foldName(c.Name) == "id" {
			c.Hint = HintID
		}
		t.Columns = append(t.Columns, c)
	}
	return t, nil
}

// ReadFile reads the table at path. The options may be nil.
func ReadFile(path string, options *Options) (*Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	o := *cmp.Or(options, &Options{})
	o.Name = cmp.Or(o.Name, path)
	return Read(file, &o)
}
