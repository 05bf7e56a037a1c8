cmake_minimum_required(VERSION 3.21)
file(STRINGS engine/include/rotorwire/version.h version REGEX "^#define RW_VERSION_")
list(TRANSFORM version REPLACE ".* " "")
list(JOIN version . version)
project(rotorwire VERSION ${version} LANGUAGES C
        DESCRIPTION "physics server for any number of dimensions")

option(ROTORWIRE_HIGH_DIMENSIONS "Also build the engine for 7D and 8D" OFF)
option(ROTORWIRE_SERVER "Build the rotorwire program and its viewer" ${PROJECT_IS_TOP_LEVEL})
option(ROTORWIRE_CLUSTER "Let the program form clusters, which takes libnats" ON)
option(ROTORWIRE_INSTALL "Take part in cmake --install, and make packages" ${PROJECT_IS_TOP_LEVEL})
option(ROTORWIRE_TESTS "Build the tests" OFF)
option(ROTORWIRE_BENCH "Build the benchmarks" OFF)
option(ROTORWIRE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(ROTORWIRE_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

if(NOT ROTORWIRE_WASM)
  # The same objects go into the shared libraries.
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  add_compile_options(-fno-semantic-interposition)
endif()

add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${ROTORWIRE_WERROR}>:-Werror>)
if(ROTORWIRE_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  # Line numbers are all that the reports need, and more takes ten times as long to compile.
  add_compile_options(${sanitizers} -Og -g1 -fno-omit-frame-pointer)
  # Where a newer kernel would load the program, older sanitizers keep their heap.
  add_link_options(${sanitizers} -no-pie)
endif()
# The fuzzer needs to see which branches are taken. tests/fuzz has a cheaper way for GCC.
if(ROTORWIRE_SANITIZE AND CMAKE_C_COMPILER_ID STREQUAL Clang)
  set(clang_coverage ON)
  add_compile_options(-fsanitize-coverage=inline-8bit-counters,pc-table)
  # This check also forbids NULL + 0, the end of an empty list, which GCC and the next C allow.
  add_compile_options(-fno-sanitize=pointer-overflow)
endif()

# A new function renames nothing else, but the build cannot know that, and ccache can.
find_program(ccache_program ccache)
if(PROJECT_IS_TOP_LEVEL AND ccache_program AND NOT CMAKE_C_COMPILER_LAUNCHER)
  set(CMAKE_C_COMPILER_LAUNCHER ${ccache_program})
endif()

find_package(PkgConfig REQUIRED)

add_subdirectory(engine)
if(ROTORWIRE_TESTS)
  enable_testing()
  pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
  add_subdirectory(tests/engine)
endif()
if(ROTORWIRE_SERVER)
  if(clang_coverage)
    # Comparisons show the fuzzer what a parser expects. In the engine they would only slow it down.
    add_compile_options(-fsanitize-coverage=trace-cmp)
  endif()
  add_subdirectory(web-client)
  add_subdirectory(proto)
  add_subdirectory(server)
  if(ROTORWIRE_TESTS)
    add_subdirectory(tests/server)
    add_subdirectory(tests/fuzz)
    add_subdirectory(tests/model)
  endif()
endif()
if(ROTORWIRE_BENCH)
  add_subdirectory(bench)
endif()
if(ROTORWIRE_INSTALL)
  add_subdirectory(packaging)
endif()
