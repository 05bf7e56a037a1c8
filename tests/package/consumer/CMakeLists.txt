# A user's project, which takes the engine from REPOSITORY if that is given, or else as installed.
cmake_minimum_required(VERSION 3.21)
project(fall C)

if(REPOSITORY)
  include(FetchContent)
  set(ROTORWIRE_DIMENSIONS 2 CACHE STRING "")
  FetchContent_Declare(rotorwire GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(rotorwire)
else()
  find_package(rotorwire 0.1 REQUIRED)
endif()

add_executable(fall fall.c)
target_link_libraries(fall PRIVATE rotorwire::engine)
