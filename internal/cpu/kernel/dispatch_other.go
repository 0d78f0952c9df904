//go:build purego || !(amd64 || arm64)

package kernel

func available() []instructionSet { return nil }

func call(uintptr, *args) { panic("kernel: there is no assembly to call") }
