# The physics library. All but core/ is compiled once a dimension, and the files named *_lanes.c
# once more for each vector width. The contact solver also has a width of one.

find_package(Python3 REQUIRED COMPONENTS Interpreter)
if(NOT ROTORWIRE_WASM)
  find_package(Threads REQUIRED)
  pkg_check_modules(rotorwire_needs REQUIRED IMPORTED_TARGET libxxhash qhull_r)
endif()

set(ROTORWIRE_DIMENSIONS 2 3 4 5 6 CACHE STRING "The dimensions to build, from 2 up with no gap")
if(ROTORWIRE_HIGH_DIMENSIONS)
  list(APPEND ROTORWIRE_DIMENSIONS 7 8)
endif()
list(GET ROTORWIRE_DIMENSIONS -1 highest_dimension)
set(ROTORWIRE_DIMENSIONS ${ROTORWIRE_DIMENSIONS} PARENT_SCOPE)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.h)
file(GLOB shared_sources CONFIGURE_DEPENDS core/*.c)
file(GLOB lane_sources CONFIGURE_DEPENDS */*_lanes.c)
file(GLOB contact_sources CONFIGURE_DEPENDS dynamics/*_lanes.c)
file(GLOB dimension_sources CONFIGURE_DEPENDS */*.c)
# Bodies are turned in four lanes, with an algebra that the rest uses on scalars.
file(GLOB turn_source dynamics/turn.c)
set(any_width_sources algebra/frame.c algebra/rotor.c dynamics/inertia.c)
list(REMOVE_ITEM dimension_sources ${shared_sources} ${lane_sources} ${turn_source})

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
set(tools ${CMAKE_CURRENT_SOURCE_DIR}/tools)
file(MAKE_DIRECTORY ${generated})
add_custom_command(
  OUTPUT ${generated}/names.h ${generated}/dispatch.c ${generated}/exports.map
  COMMAND Python3::Interpreter ${tools}/dispatch.py ${CMAKE_CURRENT_SOURCE_DIR} ${generated}
          ${ROTORWIRE_DIMENSIONS}
  DEPENDS ${tools}/dispatch.py ${headers}
  VERBATIM)
add_custom_target(rotorwire_names DEPENDS ${generated}/names.h ${generated}/dispatch.c)

# What code needs that sees the engine from inside.
add_library(rotorwire_internals INTERFACE)
add_dependencies(rotorwire_internals rotorwire_names)
target_include_directories(rotorwire_internals INTERFACE . include ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(
  rotorwire_internals INTERFACE RW_HIGHEST_DIMENSION=${highest_dimension}
                                $<$<OR:$<BOOL:${ROTORWIRE_SANITIZE}>,$<CONFIG:Debug>>:RW_KEEP_LOOPS>)
# A fused multiply-add rounds differently, and only some processors have it.
target_compile_options(rotorwire_internals INTERFACE -ffp-contract=off -fno-math-errno
                                                     $<$<AND:$<CONFIG:Release>,$<NOT:$<BOOL:${ROTORWIRE_WASM}>>>:-O2>)

add_library(rotorwire_engine STATIC ${shared_sources} ${generated}/dispatch.c)
add_library(rotorwire::engine ALIAS rotorwire_engine)
set_target_properties(rotorwire_engine PROPERTIES EXPORT_NAME engine OUTPUT_NAME rotorwire)
target_include_directories(rotorwire_engine PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(rotorwire_engine PRIVATE $<BUILD_INTERFACE:rotorwire_internals>
                                               PkgConfig::rotorwire_needs Threads::Threads m)

if(NOT ROTORWIRE_WASM)
  # The same code, of which it shows only the public functions.
  file(CONFIGURE OUTPUT ${generated}/shared.c CONTENT "#include <rotorwire/version.h>\n")
  add_library(rotorwire_shared SHARED ${generated}/shared.c)
  add_library(rotorwire::shared ALIAS rotorwire_shared)
  set_target_properties(
    rotorwire_shared PROPERTIES EXPORT_NAME shared OUTPUT_NAME rotorwire VERSION ${PROJECT_VERSION}
                                SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  if(NOT ROTORWIRE_INSTALL)
    set_target_properties(rotorwire_shared PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
  target_include_directories(rotorwire_shared PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  target_link_libraries(rotorwire_shared PRIVATE -Wl,--whole-archive rotorwire_engine -Wl,--no-whole-archive)
  target_link_options(rotorwire_shared PRIVATE LINKER:--version-script=${generated}/exports.map)
endif()

function(rotorwire_add_objects name dimension)
  add_library(${name} OBJECT ${ARGN})
  target_compile_definitions(${name} PRIVATE RW_DIM=${dimension})
  target_include_directories(${name} PRIVATE ${generated}/${dimension}d)
  target_link_libraries(${name} PRIVATE rotorwire_internals PkgConfig::rotorwire_needs)
  target_sources(rotorwire_engine PRIVATE $<TARGET_OBJECTS:${name}>)
endfunction()

set(widths 4)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND widths 8)
  target_compile_definitions(rotorwire_internals INTERFACE RW_HAS_8_LANES)
  # GCC would copy a vector in halves, and the next load of it would stall.
  include(CheckCCompilerFlag)
  check_c_compiler_flag(-mmove-max=256 rotorwire_has_move_max)
  set(options_of_8_lanes -mavx2 "$<$<BOOL:${rotorwire_has_move_max}>:-mmove-max=256;-mstore-max=256>")
endif()

foreach(dimension IN LISTS ROTORWIRE_DIMENSIONS)
  set(products ${generated}/${dimension}d/products.c)
  set(box_axes ${generated}/${dimension}d/box_axes_tables.h)
  file(MAKE_DIRECTORY ${generated}/${dimension}d)
  add_custom_command(
    OUTPUT ${products} ${box_axes}
    COMMAND Python3::Interpreter ${tools}/products.py ${dimension} ${products}
    COMMAND Python3::Interpreter ${tools}/box_axes.py ${dimension} ${box_axes}
    DEPENDS ${tools}/products.py ${tools}/box_axes.py
    VERBATIM)
  rotorwire_add_objects(rotorwire_${dimension}d ${dimension} ${dimension_sources} ${products}
                        ${box_axes})

  rotorwire_add_objects(rotorwire_${dimension}d_1_lane ${dimension} ${contact_sources})
  target_compile_definitions(rotorwire_${dimension}d_1_lane PRIVATE RW_LANES=1)
  foreach(lanes IN LISTS widths)
    set(name rotorwire_${dimension}d_${lanes}_lanes)
    rotorwire_add_objects(${name} ${dimension} ${lane_sources})
    target_compile_definitions(${name} PRIVATE RW_LANES=${lanes})
    target_compile_options(${name} PRIVATE ${options_of_${lanes}_lanes})
  endforeach()
  target_sources(rotorwire_${dimension}d_4_lanes PRIVATE ${turn_source} ${any_width_sources} ${products})
  add_dependencies(rotorwire_${dimension}d_4_lanes rotorwire_${dimension}d) # which writes the products
endforeach()
