# The deterministic core for other programs: a shared library for Python, or WebAssembly modules.

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(local OBJECT ${sources} ../base/ticker.c)
target_include_directories(local PRIVATE ${PROJECT_SOURCE_DIR}/engine) # for its threads
target_link_libraries(local PUBLIC sim)

if(ROTORWIRE_WASM)
  add_subdirectory(wasm)
  return()
endif()

if(ROTORWIRE_SANITIZE)
  return()
endif()

add_library(rotorwire-local MODULE)
target_link_libraries(rotorwire-local PRIVATE local)
target_link_options(rotorwire-local PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# A wheel has Qhull and xxHash beside it.
set_target_properties(rotorwire-local PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                                 BUILD_RPATH $ORIGIN)
