cmake_minimum_required(VERSION 3.21)
project(rotorwire VERSION 0.1.0 LANGUAGES C)

option(ROTORWIRE_HIGH_DIMENSIONS "Also build the engine for 7D and 8D" OFF)
option(ROTORWIRE_SERVER "Build the rotorwire program and its viewer" ${PROJECT_IS_TOP_LEVEL})
option(ROTORWIRE_TESTS "Build the tests" OFF)
option(ROTORWIRE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(ROTORWIRE_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${ROTORWIRE_WERROR}>:-Werror>)
if(ROTORWIRE_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_compile_options(${sanitizers} -O1 -fno-omit-frame-pointer)
  add_link_options(${sanitizers})
endif()

find_package(PkgConfig REQUIRED)

if(ROTORWIRE_SERVER)
  add_subdirectory(web-client)
endif()
