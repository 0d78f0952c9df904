//go:build !purego

#include "textflag.h"

// func call(routine uintptr, a *args)
TEXT ·call(SB), NOSPLIT|NOFRAME, $0-16
	MOVD routine+0(FP), R0
	MOVD a+8(FP), R15
	JMP  (R0)
