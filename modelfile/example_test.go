package modelfile_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/plica-nn/plica/modelfile"
)

func ExampleLoad() {
	model, err := modelfile.Load("testdata/sklearn_strings_zipmap.onnx", nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(model.Schema().Classes), "classes")
	// Output: 3 classes
}

const absolute = `{"layers": [{"A": [[1], [-1]], "b": [0, 0], "activation": "relu"}, {"A": [[1, 1]], "b": [0]}]}`

func ExampleDecode() {
	model, err := modelfile.Decode("absolute.json", []byte(absolute), nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Predict([]float64{-3}))
	// Output: [3] <nil>
}

func ExampleEncode() {
	model, err := modelfile.Decode("absolute.json", []byte(absolute), nil)
	if err != nil {
		log.Fatal(err)
	}
	files, err := modelfile.Encode("absolute.c", model, &modelfile.SaveOptions{Name: "magnitude"})
	if err != nil {
		log.Fatal(err)
	}
	for _, file := range files {
		fmt.Println(file.Name, bytes.Contains(file.Data, []byte("void magnitude(const float *in, float *out)")))
	}
	// Output:
	// absolute.c true
	// absolute.h true
}
