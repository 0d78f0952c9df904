#!/usr/bin/env bash
# Builds plica beside these scripts, for VNN-COMP's harness. Usage: install_tool.sh v1
set -euo pipefail
[ "${1:-}" = v1 ] || { echo "usage: $0 v1" >&2; exit 2; }
here=$(cd "$(dirname "$0")" && pwd)

# Any Go from 1.21 on fetches the version that go.mod names.
if ! command -v go >/dev/null; then
	as_root=()
	[ "$(id -u)" = 0 ] || as_root=(sudo)
	"${as_root[@]}" apt-get update
	"${as_root[@]}" apt-get install -y golang-go
fi
cd "$here/../.."
GOTOOLCHAIN=auto CGO_ENABLED=0 go build -trimpath -o "$here/plica" ./cmd/plica
"$here/plica" version
