# The engine as a static and a shared library, which CMake and pkg-config find wherever the prefix is moved.

include(CMakePackageConfigHelpers)
set(cmake_directory ${CMAKE_INSTALL_LIBDIR}/cmake/rotorwire)
set(pkgconfig_directory ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(TARGETS rotorwire_engine rotorwire_shared EXPORT rotorwire-targets COMPONENT engine
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ../engine/include/rotorwire TYPE INCLUDE COMPONENT engine)
install(EXPORT rotorwire-targets NAMESPACE rotorwire:: DESTINATION ${cmake_directory}
        COMPONENT engine)

write_basic_package_version_file(rotorwire-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES rotorwire-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/rotorwire-config-version.cmake
        DESTINATION ${cmake_directory} COMPONENT engine)

file(RELATIVE_PATH headers_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(name rotorwire rotorwire-shared)
  configure_file(${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc DESTINATION ${pkgconfig_directory}
          COMPONENT engine)
endforeach()
install(FILES ../LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/librotorwire-dev
        RENAME copyright COMPONENT engine)
