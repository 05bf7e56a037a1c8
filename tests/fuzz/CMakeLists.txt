# One program holds every fuzz target, and --target=NAME picks one. scripts/fuzz runs them.

# Any build has their compile commands, for the linter.
file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX /gcc_coverage\\.c$)
add_library(fuzz_targets OBJECT EXCLUDE_FROM_ALL ${sources})
target_compile_definitions(fuzz_targets PRIVATE SOURCE_ROOT="${PROJECT_SOURCE_DIR}" _GNU_SOURCE)
target_link_libraries(fuzz_targets PUBLIC server)
if(NOT ROTORWIRE_SANITIZE)
  return()
endif()

# It holds the whole program, whose main() gives way to libFuzzer's.
add_executable(fuzz ${PROJECT_SOURCE_DIR}/server/cli/main.c
                    "$<FILTER:$<TARGET_OBJECTS:cli>,EXCLUDE,/main\\.c\\.o$>")
target_compile_definitions(fuzz PRIVATE main=program_main)
target_link_libraries(fuzz PRIVATE fuzz_targets ${cluster_library})

if(clang_coverage)
  # Only the branches of the code under test say what an input is worth.
  target_compile_options(fuzz_targets
                         PRIVATE -fno-sanitize-coverage=inline-8bit-counters,pc-table,trace-cmp)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
  return()
endif()

# Clang takes half as long again to compile the engine, so the tests fuzz GCC's build. Its branches
# cost a call each, and only the server's are counted.
execute_process(COMMAND clang --print-runtime-dir OUTPUT_VARIABLE runtimes
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_library(libfuzzer NAMES clang_rt.fuzzer-${CMAKE_SYSTEM_PROCESSOR} clang_rt.fuzzer
             HINTS ${runtimes} REQUIRED)
add_library(gcc_coverage STATIC gcc_coverage.c)
# libFuzzer has a function of this name too, which only refuses.
target_link_options(gcc_coverage INTERFACE LINKER:--wrap=__sanitizer_cov_trace_pc)
target_compile_options(sim PRIVATE -fsanitize-coverage=trace-pc)
target_compile_options(server PRIVATE -fsanitize-coverage=trace-pc)
target_link_libraries(sim PUBLIC gcc_coverage)
target_link_libraries(fuzz PRIVATE ${libfuzzer} stdc++)
