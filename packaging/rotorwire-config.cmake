# For find_package(rotorwire), which gives the targets rotorwire::engine and rotorwire::shared.

include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(PkgConfig)
pkg_check_modules(rotorwire_needs QUIET IMPORTED_TARGET libxxhash qhull_r)
if(NOT rotorwire_needs_FOUND)
  set(rotorwire_FOUND FALSE)
  set(rotorwire_NOT_FOUND_MESSAGE "rotorwire needs libxxhash and qhull_r, which pkg-config lacks")
  return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/rotorwire-targets.cmake")
