/// Qhull jumps out of errors. Clang turns these two calls into WebAssembly's exceptions.
#ifndef SERVER_LOCAL_WASM_SETJMP_H
#define SERVER_LOCAL_WASM_SETJMP_H

#include <stdint.h>

typedef uintptr_t jmp_buf[4];

int setjmp(jmp_buf place);
_Noreturn void longjmp(jmp_buf place, int value);

#endif
