# The deterministic core, with proto/ and the parts of base/ that it needs. It links no thread, clock
# or socket.

find_path(UTHASH_INCLUDE_DIR uthash.h REQUIRED)
cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH server)
file(GLOB sources CONFIGURE_DEPENDS ${server}/proto/*.c *.c convert/*.c)
foreach(name buffer failure heap map memory text)
  list(APPEND sources ${server}/base/${name}.c)
endforeach()
add_library(sim STATIC ${sources})
target_compile_definitions(sim PUBLIC ROTORWIRE_VERSION="${PROJECT_VERSION}")
target_include_directories(sim SYSTEM PUBLIC ${UTHASH_INCLUDE_DIR})
target_link_libraries(sim PUBLIC messages rotorwire::engine m)
