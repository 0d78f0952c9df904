package onnx

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/plica-nn/plica/internal/op"
)

// This file names what plica does not read as its user knows it, since few know their graph's nodes.

// knownAs holds what some operators are to the user.
var knownAs = func() map[string]string {
	names := map[string]string{}
	for name, operators := range map[string]string{
		"a layer normalisation":     "LayerNormalization SkipLayerNormalization",
		"an RMS normalisation":      "RMSNormalization SimplifiedLayerNormalization SkipSimplifiedLayerNormalization",
		"a group normalisation":     "GroupNormalization InstanceNormalization",
		"a normalisation of a row":  "LpNormalization MeanVarianceNormalization LRN",
		"a recurrent layer":         "LSTM GRU RNN",
		"a loop":                    "Loop Scan",
		"an attention layer":        "Attention MultiHeadAttention",
		"a pooling layer":           "MaxPool AveragePool GlobalMaxPool GlobalAveragePool LpPool",
		"a transposed convolution":  "ConvTranspose",
		"a softsign activation":     "Softsign",
		"a thresholded activation":  "ThresholdedRelu Shrink Hardmax",
		"a random draw":             "Multinomial Bernoulli RandomNormal RandomNormalLike RandomUniform RandomUniformLike",
		"a Normalizer":              "Normalizer",
		"a decision tree or forest": "TreeEnsemble TreeEnsembleClassifier TreeEnsembleRegressor",
		"a support vector machine":  "SVMClassifier SVMRegressor",
		"a linear classifier":       "LinearClassifier",
		"a DictVectorizer":          "DictVectorizer",
		"a vectoriser of text":      "TfIdfVectorizer Tokenizer StringNormalizer",
		"a quantised activation": "DynamicQuantizeLinear DynamicQuantizeMatMul MatMulInteger MatMulIntegerToFloat " +
			"QLinearMatMul QLinearConv QLinearAdd QLinearSigmoid QGemm ConvInteger",
	} {
		for operator := range strings.FieldsSeq(operators) {
			names[operator] = name
		}
	}
	return names
}()

const notRead = "no part of a multilayer perceptron that plica reads"

func unknownOperator(n *node) error {
	if name, ok := knownAs[n.op]; ok {
		return fmt.Errorf("it is %s, which is %s", name, notRead)
	}
	return errors.New("this operator is " + notRead)
}

var (
	errMultiplies = errors.New("it multiplies two values that depend on the input and spell no known activation, " +
		"as a gated unit (GLU), attention or PolynomialFeatures does")
	errNormalises = errors.New("it is part of a layer normalisation or the like, which is " + notRead)
	errPower      = errors.New("it takes a power other than the square, as a PowerTransformer does")
	// skl2onnx makes a PowerTransformer's ones in this way, before it takes any power.
	errSelfQuotient = errors.New("it divides a value by itself, as a PowerTransformer does, which is " + notRead)
	errBins         = errors.New("it sorts a number into bins, as a KBinsDiscretizer does, which is " + notRead)
	errLogarithm    = errors.New("it takes a logarithm, as a PowerTransformer or a log transform does, " +
		"and that is no activation that plica has")
)

// sumsSquares reports whether t is a variance or a squared norm, so that its root normalises a row.
func sumsSquares(t term) bool {
	isOther := func(part term) bool { return !part.applies(op.Square) }
	return t.is(exprDot) && !slices.ContainsFunc(t.core.group.terms, isOther)
}

// picksBin reports whether t is the place of the first threshold that a number is below.
func picksBin(t term) bool {
	return t.is(exprArgMax) && len(t.core.group.terms) > 0 && t.core.group.terms[0].applies(op.Heaviside)
}

// checkOperators names the first unknown operator that an output needs, and lists the others.
func (f *file) checkOperators(outputs []string) error {
	needed, names := map[*node]bool{}, slices.Clone(outputs)
	for i := 0; i < len(names); i++ {
		if n := f.graph.producer(names[i]); n != nil && !needed[n] && names[i] != "" {
			needed[n], names = true, append(names, n.inputs...)
		}
	}
	var first *node
	var others []string
	for _, n := range f.graph.nodes {
		switch op := printable(n.op); {
		case !needed[n] || f.knows(n):
		case first == nil:
			first = n
		case n.op != first.op && !slices.Contains(others, op) && len(others) < mostListed:
			others = append(others, op)
		}
	}
	switch {
	case first == nil:
		return nil
	case f.graph.initializers["quantiles_neg_rev"] != nil: // skl2onnx's table for it
		return nodeError{first, errors.New("the graph has a QuantileTransformer, which is " + notRead)}
	case others == nil:
		return nodeError{first, unknownOperator(first)}
	}
	return nodeError{first, fmt.Errorf("%w; nor is %s", unknownOperator(first), strings.Join(others, " or "))}
}
