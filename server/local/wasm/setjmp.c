/// What the code that Clang 14 to 18 make of setjmp and longjmp calls, as LLVM's
/// WebAssemblyLowerEmscriptenEHSjLj.cpp describes it. Debian 12's wasi-libc has none of it.
#include "include/setjmp.h"

#include <stdlib.h>

/// A function that calls setjmp keeps a list of these, which ends with an id of 0.
typedef struct landing {
    uintptr_t id;
    uint32_t label;
} landing;

static uint32_t second_result;

void setTempRet0(uint32_t value)
{
    second_result = value;
}

uint32_t getTempRet0(void)
{
    return second_result;
}

/// Returns the list, and its capacity as the second result.
landing *saveSetjmp(jmp_buf place, uint32_t label, landing *list, uint32_t capacity)
{
    static uintptr_t last_id;
    uint32_t count = 0;
    while (list[count].id != 0)
        count++;
    second_result = count < capacity ? capacity : 2 * capacity;
    list = realloc(list, (second_result + 1) * sizeof *list);
    if (!list)
        abort();
    place[0] = ++last_id;
    list[count] = (landing){last_id, label};
    list[count + 1].id = 0;
    return list;
}

/// 0 if the jump is for another function.
uint32_t testSetjmp(uintptr_t id, const landing *list, uint32_t capacity)
{
    (void)capacity;
    while (list->id != 0 && list->id != id)
        list++;
    return list->id != 0 ? list->label : 0;
}

void __wasm_longjmp(void *place, int value)
{
    static struct {
        void *place;
        int value;
    } jump;
    jump.place = place;
    jump.value = value;
    __builtin_wasm_throw(1, &jump); // the tag __c_longjmp
}
