# The libraries of the native build under the same names, compiled from their sources.

set(ROTORWIRE_SOURCES ${PROJECT_SOURCE_DIR}/build/tools CACHE PATH "Has the folders qhull and nanopb")
include_directories(SYSTEM ${CMAKE_CURRENT_LIST_DIR}/include)

# These are headers alone. They are copied, since the rest of their folder is the system's.
set(UTHASH_INCLUDE_DIR ${PROJECT_BINARY_DIR}/include)
file(GLOB system_folders /usr/local/include /usr/include /usr/include/*-linux-gnu*)
foreach(name uthash.h sys/queue.h xxhash.h)
  find_file(header_${name} ${name} PATHS ${system_folders} REQUIRED)
  configure_file(${header_${name}} ${UTHASH_INCLUDE_DIR}/${name} COPYONLY)
endforeach()
configure_file(${header_xxhash.h} xxhash.c COPYONLY)

file(GLOB qhull_sources ${ROTORWIRE_SOURCES}/qhull/src/libqhull_r/*.c)
list(FILTER qhull_sources EXCLUDE REGEX printf)
set_source_files_properties(${qhull_sources} PROPERTIES COMPILE_OPTIONS
                            "-include;${CMAKE_CURRENT_LIST_DIR}/include/small_qhull.h")
add_library(needs STATIC ${qhull_sources} ${PROJECT_BINARY_DIR}/xxhash.c
                         ${CMAKE_CURRENT_LIST_DIR}/setjmp.c)
add_library(PkgConfig::rotorwire_needs ALIAS needs)
target_include_directories(needs SYSTEM PUBLIC ${ROTORWIRE_SOURCES}/qhull/src ${UTHASH_INCLUDE_DIR})
target_compile_definitions(needs PRIVATE XXH_IMPLEMENTATION XXH_STATIC_LINKING_ONLY
                                         _WASI_EMULATED_PROCESS_CLOCKS)
target_compile_options(needs PRIVATE -w -ffp-contract=off -mexception-handling
                                     "SHELL:-mllvm -wasm-enable-sjlj")

file(GLOB nanopb_sources ${ROTORWIRE_SOURCES}/nanopb/pb_*.c)
add_library(nanopb STATIC ${nanopb_sources})
add_library(nanopb::protobuf-nanopb-static ALIAS nanopb)
target_include_directories(nanopb SYSTEM PUBLIC ${ROTORWIRE_SOURCES}/nanopb)

add_library(Threads::Threads INTERFACE IMPORTED)
