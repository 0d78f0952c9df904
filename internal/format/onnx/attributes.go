package onnx

import (
	"fmt"
	"slices"
	"strings"
)

// knownAttributes lists, for each operator that has any, the attributes that plica obeys. After a
// bar come those that cannot change a result that inference gives. Any other is refused, since to pass
// over it might be to compute something else.
var knownAttributes = map[string]string{
	"Add": "axis broadcast", "Sub": "axis broadcast", "Mul": "axis broadcast", "Div": "axis broadcast",
	"Pow": "axis broadcast", "Mod": "fmod",

	"Celu": "alpha", "Elu": "alpha", "LeakyRelu": "alpha", "Swish": "alpha", "Selu": "alpha gamma",
	"Gelu": "approximate", "HardSigmoid": "alpha beta", "Clip": "min max",

	"Cast": "to | saturate round_mode", "CastLike": "| saturate round_mode",
	"Dropout":            "| ratio seed is_test",
	"BatchNormalization": "epsilon training_mode | momentum spatial is_test",

	"Gemm": gemmAttributes, "Conv": convAttributes, "OneHot": "axis", "Einsum": "equation",
	"Softmax": "axis", "LogSoftmax": "axis", "ArgMax": "axis keepdims select_last_index",
	"ReduceSum": reductionAttributes, "ReduceMean": reductionAttributes, "ReduceProd": reductionAttributes,
	"ReduceMax": reductionAttributes, "ReduceMin": reductionAttributes, "ReduceL2": reductionAttributes,
	"ReduceLogSumExp": reductionAttributes,

	"Constant":        "value value_float value_floats value_int value_ints value_string value_strings",
	"ConstantOfShape": "value", "Shape": "start end", "Reshape": "shape allowzero", "Flatten": "axis",
	"Squeeze": "axes", "Unsqueeze": "axes", "Transpose": "perm", "Concat": "axis", "Gather": "axis",
	"GatherND": "batch_dims", "Slice": "starts ends axes", "Split": "axis split | num_outputs",
	"Pad": "pads mode value", "If": "then_branch else_branch",

	"DequantizeLinear": "axis block_size output_dtype",
	"QuantizeLinear":   "axis block_size output_dtype precision | saturate",

	runtimeDomain + ".DequantizeLinear": "axis",
	runtimeDomain + ".QuantizeLinear":   "axis",
	runtimeDomain + ".QuickGelu":        "alpha",
	runtimeDomain + ".FusedMatMul":      "alpha transA transB transBatchA transBatchB",
	runtimeDomain + ".FusedConv":        "activation activation_params " + convAttributes,
	runtimeDomain + ".FusedGemm":        "activation activation_alpha activation_beta activation_gamma " + gemmAttributes,

	mlDomain + ".LinearRegressor":   "coefficients intercepts targets post_transform",
	mlDomain + ".Scaler":            "offset scale",
	mlDomain + ".Imputer":           "imputed_value_floats replaced_value_float imputed_value_int64s replaced_value_int64",
	mlDomain + ".Binarizer":         "threshold",
	mlDomain + ".OneHotEncoder":     "cats_int64s cats_strings | zeros",
	mlDomain + ".FeatureVectorizer": "inputdimensions",
	mlDomain + ".ZipMap":            "classlabels_int64s classlabels_strings",
	mlDomain + ".LabelEncoder": "keys_floats keys_int64s keys_strings keys_tensor values_floats values_int64s " +
		"values_strings values_tensor default_float default_int64 default_string default_tensor",
}

const (
	reductionAttributes = "axes keepdims noop_with_empty_axes"
	gemmAttributes      = "alpha beta transA transB | broadcast"
	convAttributes      = "auto_pad dilations group kernel_shape pads strides"
)

func (c *call) checkAttributes() error {
	known := strings.Fields(knownAttributes[c.node.qualified()])
	for _, a := range c.node.attributes {
		// The first is a hint for memory in opset 1, and the others are a tool's own remarks.
		isRemark := a.name == "consumed_inputs" || strings.HasPrefix(a.name, "_")
		if !isRemark && !slices.Contains(known, a.name) {
			return fmt.Errorf("plica does not know what its attribute %.100q does", a.name)
		}
	}
	return nil
}
