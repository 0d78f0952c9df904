#!/usr/bin/env bash
# Builds a wheel from each archive that scripts/release.sh has left in a folder. Usage: scripts/wheels.sh VERSION [FOLDER]
# VERSION is Python's spelling, such as 1.2.0. PYTHON names an interpreter that has hatchling.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
folder=$(cd "${2:-$root/dist}" && pwd)
export PLICA_VERSION=${1:?give the version}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
shopt -s nullglob

for archive in "$folder"/plica-*.tar.gz; do tar -C "$work" -xzf "$archive"; done
for archive in "$folder"/plica-*.zip; do unzip -q -d "$work" "$archive"; done
cd "$root/python"
for release in "$work"/plica-*; do
	PLICA_RELEASE=$release "${PYTHON:-python3}" -m hatchling build -t wheel -d "$folder"
done
