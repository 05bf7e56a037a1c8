# Clang for WebAssembly, with wasi-libc. scripts/build-wasm uses this file.

set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR wasm32)
set(CMAKE_C_COMPILER_TARGET wasm32-wasi)
set(CMAKE_C_FLAGS_INIT "-msimd128 -mbulk-memory -mnontrapping-fptoint -msign-ext")
# For size, since a page has to download it. Clang 14's own vectorizing gives wrong results here, and
# -Oz turns it on, so the order matters.
set(CMAKE_C_FLAGS_RELEASE "-Oz -fno-slp-vectorize -fno-vectorize -DNDEBUG" CACHE STRING "")
set(CMAKE_EXECUTABLE_SUFFIX_C .wasm)

set(ROTORWIRE_WASM ON)
set(ROTORWIRE_LOCAL ON CACHE BOOL "")
set(ROTORWIRE_SERVER OFF CACHE BOOL "")
set(ROTORWIRE_INSTALL OFF CACHE BOOL "")
