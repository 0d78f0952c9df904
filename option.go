package plica

import "github.com/plica-nn/plica/internal/option"

// OptionError is an error, from any package of this module, that an option caused or would mend.
// Its field Option is the name of that option, such as "Tolerance". Use [errors.As] to find it.
type OptionError = option.Error
