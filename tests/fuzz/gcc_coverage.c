/// GCC calls a function at each branch, and libFuzzer watches any counters in a section of this
/// name.
#include <stdint.h>

enum {
    COUNTERS = 1 << 16,
};

__attribute__((section("__libfuzzer_extra_counters"), used)) static uint8_t counters[COUNTERS];

// NOLINTNEXTLINE(bugprone-reserved-identifier): GCC and the linker choose the name
__attribute__((no_sanitize("address", "undefined"))) void __wrap___sanitizer_cov_trace_pc(void)
{
    counters[(uintptr_t)__builtin_return_address(0) % COUNTERS]++;
}
