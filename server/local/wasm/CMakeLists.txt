# A module for each dimension, and one with all of them for the static site.

file(STRINGS ../local.h exports REGEX "^[a-z].*[ *]local_[a-z_]+\\(local_host")
list(TRANSFORM exports REPLACE ".*[ *](local_[a-z_]+)\\(.*" "\\1")
list(APPEND exports malloc free)
list(TRANSFORM exports PREPEND LINKER:--export=)

target_compile_definitions(sim PRIVATE _Thread_local=) # there is one thread

function(add_module name)
  add_executable(${name} open.c ${ARGN})
  target_link_libraries(${name} PRIVATE local rotorwire_internals)
  # With the stack first, its overflow traps instead of running into the data.
  target_link_options(${name} PRIVATE -mexec-model=reactor ${exports}
                      LINKER:--strip-all,--compress-relocations,--stack-first,-z,stack-size=1048576)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endfunction()

add_module(rotorwire)

# These two files take the place of the archive's, so the linker finds no use for the others.
set(dispatch ${PROJECT_BINARY_DIR}/engine/generated/dispatch.c)
set_source_files_properties(${dispatch} PROPERTIES GENERATED ON)
foreach(dimension IN LISTS ROTORWIRE_DIMENSIONS)
  add_module(rotorwire-${dimension}d ${dispatch} ${PROJECT_SOURCE_DIR}/engine/core/entry.c)
  target_compile_definitions(rotorwire-${dimension}d PRIVATE RW_ONLY_DIMENSION=${dimension})
  target_link_options(rotorwire-${dimension}d PRIVATE LINKER:--wrap=json_encode)
endforeach()
