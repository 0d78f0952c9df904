package region_test

import "flag"

var depth = flag.Int("depth", 1, "multiplies the trials against brute force")
