# The parts of the server that can be tested without a socket. tests/e2e has the rest.

file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(test_server_${name} ${source})
  set(library server)
  if(name STREQUAL sim)
    # Whole, so that the link fails if any of it needs libuv or the rest of the server.
    set(library -Wl,--whole-archive sim -Wl,--no-whole-archive)
  elseif(name STREQUAL local)
    set(library local)
  endif()
  target_link_libraries(test_server_${name} PRIVATE ${library} PkgConfig::cmocka)
  target_compile_definitions(test_server_${name}
                             PRIVATE FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
  add_test(NAME server_${name} COMMAND test_server_${name})
endforeach()
target_link_options(test_server_scheduler PRIVATE LINKER:--wrap=uv_cond_timedwait)

# The program as -DROTORWIRE_CLUSTER=OFF makes it, for tests/e2e/no-cluster.test.mjs.
add_executable(rotorwire-no-cluster)
target_link_libraries(rotorwire-no-cluster PRIVATE cli no_cluster)
set_target_properties(rotorwire-no-cluster PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
