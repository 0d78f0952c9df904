package modelfile_test

import (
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

