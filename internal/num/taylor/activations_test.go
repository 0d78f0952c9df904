package taylor_test

import (
	"github.com/plica-nn/plica/internal/num/taylor"
	"github.com/plica-nn/plica/internal/op"
)

func init() {
	for _, kind := range op.Kinds() {
		f := kind.Func()
		if kind.Parameters() == 1 {
			f = f.WithParam(1.4)
		}
		taylor.AddActivation(f.String(), f.Taylor(), f.Enclose)
	}
}
