#!/usr/bin/env bash
# Decides one of VNN-COMP's instances. Usage: run_instance.sh v1 CATEGORY ONNX VNNLIB RESULT SECONDS
# ONNX is a file, or a list such as [('f', 'a.onnx'), ('g', 'b.onnx')]. No setting depends on CATEGORY.
set -uo pipefail
[ $# = 6 ] && [ "$1" = v1 ] || { echo "usage: $0 v1 CATEGORY ONNX VNNLIB RESULT SECONDS" >&2; exit 2; }
onnx=$3 property=$4 result=$5 seconds=$6

# The competition lists a file even for a network that is equal-to another, which the standard forbids.
is_copy() {
	gzip -cdf <"$property" | sed 's/;.*//' | tr -s '[:space:]' ' ' | grep -Ec "\( ?declare-network $1 ?\( ?equal-to " >/dev/null
}

files=()
pair="\([[:space:]]*['\"]([A-Za-z0-9_]+)['\"][[:space:]]*,[[:space:]]*['\"]([^'\"]+)['\"][[:space:]]*\)(.*)"
if [[ $onnx == \[* ]]; then
	while [[ $onnx =~ $pair ]]; do
		onnx=${BASH_REMATCH[3]}
		is_copy "${BASH_REMATCH[1]}" || files+=("--network=${BASH_REMATCH[1]}=${BASH_REMATCH[2]}")
	done
else
	files=("$onnx")
fi

# This stands if plica refuses the instance. The competition takes float32 for real numbers.
echo error >"$result" || exit 2
"${PLICA:-$(dirname "$0")/plica}" verify "${files[@]}" "$property" --assume-real --timeout "$seconds" --output "$result" >/dev/null
case $? in
0 | 1 | 3) head -1 "$result" ;;
*) exit 1 ;;
esac
