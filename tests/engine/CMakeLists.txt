# A test beside this file sees only the public API, and loops over the dimensions. One in inside/
# is compiled once a dimension, as the engine is.

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(engine_test_support STATIC ${support})
target_include_directories(engine_test_support PUBLIC .)
target_link_libraries(engine_test_support PUBLIC rotorwire::engine PkgConfig::cmocka m)

function(add_engine_test name source)
  add_executable(test_${name} ${source})
  target_link_libraries(test_${name} PRIVATE engine_test_support)
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_engine_test(${name} ${source})
endforeach()

target_compile_definitions(test_simulation_version
                           PRIVATE FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")

file(GLOB sources CONFIGURE_DEPENDS inside/*.c)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  foreach(dimension IN LISTS ROTORWIRE_DIMENSIONS)
    add_engine_test(${name}_${dimension}d ${source})
    target_compile_definitions(test_${name}_${dimension}d PRIVATE RW_DIM=${dimension})
    target_link_libraries(test_${name}_${dimension}d PRIVATE rotorwire_internals)
  endforeach()
endforeach()
