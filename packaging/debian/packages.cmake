# `cpack` in the build directory makes the packages rotorwire and librotorwire-dev.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The rotorwire authors <rotorwire@localhost>"
    CACHE STRING "The Maintainer of the packages")
# So that the files which name the prefix get the real one, and the config goes to /etc.
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
    GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)

set(CPACK_DEBIAN_SERVER_PACKAGE_NAME rotorwire)
set(CPACK_DEBIAN_SERVER_PACKAGE_SECTION science)
set(CPACK_DEBIAN_SERVER_DESCRIPTION
    "A daemon that simulates rigid and soft bodies in 2D to 6D. People watch and
poke its worlds together in a browser, and scripts drive them over a WebSocket.")
set(CPACK_DEBIAN_SERVER_PACKAGE_SHLIBDEPS ON)
# libwebsockets loads its event loop at run time, where dpkg-shlibdeps cannot see it.
set(CPACK_DEBIAN_SERVER_PACKAGE_DEPENDS
    "libwebsockets-evlib-uv, systemd | systemd-standalone-sysusers | systemd-sysusers")
foreach(name conffiles postinst prerm postrm)
  list(APPEND CPACK_DEBIAN_SERVER_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_LIST_DIR}/${name})
endforeach()
set(CPACK_DEBIAN_SERVER_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_DEBIAN_ENGINE_PACKAGE_NAME librotorwire-dev)
set(CPACK_DEBIAN_ENGINE_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_ENGINE_DESCRIPTION
    "The physics engine alone, as a static and a shared C library with its headers
and its files for CMake and pkg-config.")
set(CPACK_DEBIAN_ENGINE_PACKAGE_DEPENDS "libqhull-dev, libxxhash-dev, pkgconf | pkg-config")

include(CPack)
