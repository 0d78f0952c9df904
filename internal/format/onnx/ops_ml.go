package onnx

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// mlOperators are those that stand around the MLP in a scikit-learn pipeline.
var mlOperators = map[string]operator{
	mlDomain + ".Scaler":                {1, scaler},
	mlDomain + ".Imputer":               {1, imputer},
	mlDomain + ".Binarizer":             {1, binarizer},
	mlDomain + ".OneHotEncoder":         {1, oneHotEncoder},
	mlDomain + ".FeatureVectorizer":     {1, featureVectorizer},
	mlDomain + ".ArrayFeatureExtractor": {2, arrayFeatureExtractor},
	mlDomain + ".LabelEncoder":          {1, labelEncoder},
	mlDomain + ".LinearRegressor":       {1, linearRegressor},
	mlDomain + ".ZipMap":                {1, zipMap},
}

func scaler(c *call) (*tensor, error) {
	offset, scale := c.list("offset"), c.list("scale")
	if offset == nil || scale == nil {
		return nil, errors.New("it needs an offset and a scale")
	}
	return c.combine(typeFloat32, func(x []term) (term, error) { return x[0].plus(-x[1].post).times(x[2].post), nil }, c.args[0], offset, scale)
}

func imputer(c *call) (*tensor, error) {
	t := c.args[0]
	fills, gap := c.list("imputed_value_floats"), c.float("replaced_value_float", 0)
	if t.dtype.isInteger() {
		fills, gap = c.list("imputed_value_int64s"), c.number("replaced_value_int64", 0)
	}
	if fills == nil {
		return nil, errors.New("it has no fills of its input's type")
	}
	return c.combine(t.dtype, func(x []term) (term, error) {
		if math.IsNaN(gap) {
			return c.filled(x[0], x[1].post)
		}
		return c.replaced(x[0], numberLabel(gap), numberLabel(x[1].post))
	}, t, fills)
}

func linearRegressor(c *call) (*tensor, error) {
	if transform := c.text("post_transform", "NONE"); transform != "NONE" {
		return nil, fmt.Errorf("its post_transform is %.100q, and runtimes differ on all but NONE", transform)
	}
	weights, targets := c.list("coefficients"), c.integer("targets", 1)
	if weights == nil || targets < 1 || weights.shape[0]%targets != 0 {
		return nil, fmt.Errorf("it needs as many coefficients for each of its %d targets", targets)
	}
	x := c.args[0]
	if len(x.shape) == 1 {
		x = x.reshaped(shape{1, x.shape[0]})
	}
	y, err := c.product(x, weights.reshaped(shape{targets, weights.shape[0] / targets}), false, true, 1)
	if err != nil {
		return nil, err
	}
	y.dtype = typeFloat32
	switch intercepts := c.list("intercepts"); {
	case intercepts == nil:
		return y, nil
	case intercepts.shape[0] == targets:
		return c.sum(y, intercepts)
	}
	return nil, fmt.Errorf("it needs an intercept for each of its %d targets", targets)
}

func binarizer(c *call) (*tensor, error) {
	threshold := constant(c.float("threshold", 0))
	return c.combine(c.args[0].dtype, func(x []term) (term, error) { return c.indicator(c.exceeds(x[0], threshold, true)), nil }, c.args[0])
}

func oneHotEncoder(c *call) (*tensor, error) {
	t, categories := c.args[0], c.list("cats_strings", "cats_int64s")
	if categories == nil {
		return nil, errors.New("it lists no categories")
	}
	if t.dtype.isFloat() {
		var err error
		if t, err = c.cast(typeInt64); err != nil {
			return nil, err
		}
	}
	levels := categories.labels()
	return c.build(slices.Concat(t.shape, categories.shape), typeFloat32, func(i int) (term, error) {
		return c.level(t.at(i/len(levels)), levels[i%len(levels)])
	})
}

func featureVectorizer(c *call) (*tensor, error) {
	y, err := c.concat(c.args, -1)
	if err != nil {
		return nil, err
	}
	for i, width := range c.attribute("inputdimensions").integers {
		if i >= len(c.args) || int64(c.args[i].shape.count()) != width {
			return nil, errors.New("it pads or cuts its inputs")
		}
	}
	y.dtype = typeFloat32
	return y, nil
}

func arrayFeatureExtractor(c *call) (*tensor, error) {
	if indices := c.args[1]; indices.isConstant() {
		c.args[1] = indices.reshaped(shape{indices.shape.count()})
	}
	return c.gather(-1)
}

// lookUpLabels gives names to the classes of an ArgMax.
func (c *call) lookUpLabels(table, choice *tensor) (*tensor, error) {
	if !table.isConstant() || len(table.shape) != 1 {
		return nil, errNoLabels
	}
	labels := table.labels()
	return c.relabel(choice, table.dtype, func(old string) (string, bool) {
		i, err := strconv.Atoi(old)
		if err != nil || i < 0 || i >= len(labels) {
			return "", false
		}
		return labels[i], true
	})
}

var errNoLabels = errors.New("it looks up by a value that depends on the input, and that is no category or label")

func labelEncoder(c *call) (*tensor, error) {
	keys, errKeys := c.table("keys_", "int64s", "strings", "floats")
	values, errValues := c.table("values_", "strings", "int64s", "floats")
	if err := cmp.Or(errKeys, errValues); err != nil {
		return nil, err
	}
	if keys == nil || values == nil || keys.shape[0] != values.shape[0] {
		return nil, errors.New("it needs as many values as keys")
	}
	t, places := c.args[0], map[string]int{}
	for i, key := range keys.labels() {
		places[key] = i
	}
	switch {
	case t.isConstant():
		return c.encodeConstant(t, places, values)
	case values.number != nil && len(t.terms) > 0 && !t.terms[0].is(exprArgMax):
		return c.encodeOrdinal(t, keys.labels(), values)
	}
	labels := values.labels()
	return c.relabel(t, values.dtype, func(old string) (string, bool) {
		i, ok := places[old]
		return labels[i], ok
	})
}

// encodeConstant is how skl2onnx writes a list of strings.
func (c *call) encodeConstant(t *tensor, places map[string]int, values *tensor) (*tensor, error) {
	if err := c.spendOnTerms(t.shape.count()); err != nil {
		return nil, err
	}
	var found []int
	for _, key := range t.labels() {
		i, ok := places[key]
		if !ok {
			return nil, fmt.Errorf("it has no value for the constant %q", key)
		}
		found = append(found, i)
	}
	if values.number != nil {
		return c.pick(values, t.shape, func(k int) int { return found[k] })
	}
	y := &tensor{shape: t.shape, dtype: typeString}
	for _, i := range found {
		y.texts = append(y.texts, values.texts[i])
	}
	return y, nil
}

// encodeOrdinal gives each level of an input its number, and any other value the default.
func (c *call) encodeOrdinal(t *tensor, levels []string, values *tensor) (*tensor, error) {
	otherwise, err := c.defaultCode(values.dtype)
	if err != nil {
		return nil, err
	}
	if len(slices.Compact(slices.Sorted(slices.Values(levels)))) < len(levels) {
		return nil, errors.New("it has a key twice")
	}
	if err := values.checkFinite(); err != nil {
		return nil, err
	}
	return c.build(t.shape, values.dtype, func(i int) (_ term, err error) {
		numbers := code{make([]term, len(levels)), make([]float64, len(levels)), otherwise}
		for k, level := range levels {
			numbers.values[k] = values.number(k)
			if numbers.indicators[k], err = c.level(t.at(i), level); err != nil {
				return term{}, err
			}
		}
		return c.coded(numbers), nil
	})
}

// defaultCode is the number that a LabelEncoder gives to a value that is none of its keys.
func (c *call) defaultCode(dtype dataType) (float64, error) {
	suffix, otherwise := "float", 0.0
	if dtype.isInteger() {
		suffix, otherwise = "int64", -1
	}
	given, err := c.table("default_", suffix)
	switch {
	case err != nil || given == nil:
		return otherwise, err
	case given.number == nil || given.shape[0] != 1:
		return 0, errors.New("its default must be one number")
	}
	return given.number(0), nil
}

func (c *call) relabel(choice *tensor, dtype dataType, rename func(string) (string, bool)) (*tensor, error) {
	if len(choice.terms) != 1 || !choice.terms[0].is(exprArgMax) || !choice.terms[0].isPlain() {
		return nil, errNoLabels
	}
	scores := choice.terms[0].core.group
	renamed := &group{terms: scores.terms}
	for _, old := range scores.classes() {
		label, ok := rename(old)
		if !ok {
			return nil, fmt.Errorf("it has no label for the class %q", old)
		}
		renamed.labels = append(renamed.labels, label)
	}
	return &tensor{shape: choice.shape, dtype: dtype, terms: []term{c.term(expr{kind: exprArgMax, group: renamed})}}, c.spendOnTerms(len(scores.terms))
}

// classes returns the labels of an ArgMax, which are its indices until they are looked up.
func (g *group) classes() []string {
	if g.labels != nil {
		return g.labels
	}
	return indexLabels(len(g.terms))
}

func indexLabels(n int) []string {
	indices := make([]string, n)
	for i := range indices {
		indices[i] = strconv.Itoa(i)
	}
	return indices
}

func zipMap(c *call) (*tensor, error) {
	t, classes := c.args[0].reshaped(c.args[0].shape), c.list("classlabels_strings", "classlabels_int64s")
	if classes == nil || classes.shape[0] != t.shape.count() {
		return nil, fmt.Errorf("it needs a label for each of its %d scores", t.shape.count())
	}
	t.classes = classes.labels()
	return t, nil
}
