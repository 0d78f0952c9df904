//go:build !purego

#include "textflag.h"

// func call(routine uintptr, a *args)
TEXT ·call(SB), NOSPLIT|NOFRAME, $0-16
	MOVQ routine+0(FP), AX
	MOVQ a+8(FP), DI
	JMP  AX

// The 32 bytes from offset 32−n are an AVX2 mask for the first n bytes of a vector.
DATA ·partMasks+0(SB)/8, $-1
DATA ·partMasks+8(SB)/8, $-1
DATA ·partMasks+16(SB)/8, $-1
DATA ·partMasks+24(SB)/8, $-1
GLOBL ·partMasks(SB), RODATA|NOPTR, $64
