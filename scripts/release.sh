#!/usr/bin/env bash
# Builds an archive for each platform, and SHA256SUMS. Usage: scripts/release.sh [VERSION [FOLDER]]
# PLATFORMS may list fewer, as in "linux-amd64 darwin-arm64".
set -euo pipefail
folder=${2:+$(mkdir -p "$2" && cd "$2" && pwd)}
cd "$(dirname "$0")/.."
version=${1:-$(git describe --tags --always --dirty)}
folder=${folder:-$PWD/dist}
[[ $version =~ ^[A-Za-z0-9][A-Za-z0-9.+_-]*$ ]] || { echo "a version has letters, digits and . + _ -, not '$version'" >&2; exit 2; }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CGO_ENABLED=0

# The binary links other people's modules, whose licences must travel with it.
notices() {
	printf '== Go\n\n' && cat "$(go env GOROOT)/LICENSE"
	go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/plica | sort -u | while read -r name dir; do
		printf '\n== %s\n\n' "$name"
		find "$dir" -maxdepth 1 -type f \( -iname 'licen[sc]e*' -o -iname 'notice*' -o -iname 'copying*' \) -exec cat {} +
	done
}

mkdir "$work/out"
for platform in ${PLATFORMS:-$(echo {linux,darwin,windows}-{amd64,arm64})}; do
	export GOOS=${platform%-*} GOARCH=${platform#*-}
	name=plica-$version-$platform
	mkdir "$work/$name"
	go build -trimpath -ldflags "-s -w -X $(go list -m)/internal/cli.version=$version" -o "$work/$name/" ./cmd/plica
	cp -R README.md CHANGELOG.md CONTRIBUTING.md LICENSE docs examples "$work/$name"
	notices >"$work/$name/THIRD-PARTY-LICENSES"
	if [ "$GOOS" = windows ]; then
		(cd "$work" && zip -qr "out/$name.zip" "$name")
	else
		tar -C "$work" -czf "$work/out/$name.tar.gz" "$name"
	fi
	echo "built $name"
done
(cd "$work/out" && shasum -a 256 plica-* >SHA256SUMS)
mkdir -p "$folder"
mv "$work"/out/* "$folder"
echo "the archives are in $folder"
