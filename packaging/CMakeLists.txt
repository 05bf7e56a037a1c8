# What `cmake --install` installs, in the components `engine` and `server`, and a .deb of each.

include(GNUInstallDirs)
include(engine.cmake)
if(ROTORWIRE_SERVER)
  include(server.cmake)
endif()
include(debian/packages.cmake)
