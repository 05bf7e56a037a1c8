# The rotorwire program. layers.txt has the order of its folders.

pkg_check_modules(LIBUV REQUIRED IMPORTED_TARGET libuv)
pkg_check_modules(LIBWEBSOCKETS REQUIRED IMPORTED_TARGET libwebsockets)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(OPENSSL REQUIRED IMPORTED_TARGET openssl>=3)
pkg_check_modules(INIH REQUIRED IMPORTED_TARGET inih)

set(embedded ${CMAKE_CURRENT_BINARY_DIR}/web_files.c)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND ${ROTORWIRE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/net/embed_files.py ${embedded}
          ${ROTORWIRE_WEB_ROOT} ${ROTORWIRE_WEB_FILES}
  DEPENDS net/embed_files.py web_client ${ROTORWIRE_WEB_FILES}
  COMMENT "Embedding the viewer"
  VERBATIM)

# All but for sim/, the cluster, the command line and the viewer's files. The unit tests link it too.
file(GLOB sources CONFIGURE_DEPENDS base/*.c store/*.c stream/*.c client/*.c room/*.c net/*.c)
get_target_property(sim_sources sim SOURCES)
list(REMOVE_ITEM sources ${sim_sources})
add_library(server STATIC ${sources})
target_link_libraries(server PUBLIC sim PkgConfig::LIBUV PkgConfig::LIBWEBSOCKETS PkgConfig::SQLITE
                                    PkgConfig::OPENSSL PkgConfig::INIH PkgConfig::XXHASH)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
list(FILTER cli_sources EXCLUDE REGEX "/(no_)?cluster\\.c$")
add_library(cli OBJECT ${cli_sources} ${embedded})
target_link_libraries(cli PUBLIC server)

# The command line takes one of these two.
add_library(no_cluster STATIC EXCLUDE_FROM_ALL cli/no_cluster.c)
target_link_libraries(no_cluster PUBLIC server)
set(cluster_library no_cluster)
if(ROTORWIRE_CLUSTER)
  pkg_check_modules(NATS REQUIRED IMPORTED_TARGET libnats>=3.4)
  file(GLOB cluster_sources CONFIGURE_DEPENDS nats/*.c cluster/*.c gateway/*.c)
  add_library(cluster STATIC ${cluster_sources} cli/cluster.c)
  target_link_libraries(cluster PUBLIC server PkgConfig::NATS)
  set(cluster_library cluster)
endif()
set(cluster_library ${cluster_library} PARENT_SCOPE)

add_executable(rotorwire)
target_link_libraries(rotorwire PRIVATE cli ${cluster_library})
set_target_properties(rotorwire PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
