#!/usr/bin/env bash
# Runs before each of VNN-COMP's instances. Usage: prepare_instance.sh v1 CATEGORY ONNX VNNLIB
# plica converts nothing in advance, so this only checks that it starts.
set -euo pipefail
[ $# = 4 ] && [ "$1" = v1 ] || { echo "usage: $0 v1 CATEGORY ONNX VNNLIB" >&2; exit 2; }
"${PLICA:-$(dirname "$0")/plica}" version
