# Each engine gets a program of its own, since two versions of Box2D cannot share one.

enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)

add_library(bench_harness STATIC engines/harness.cpp engines/quality.cpp engines/scenes.cpp)

function(add_engine_bench name)
  add_executable(bench_${name} engines/${name}.cpp)
  target_link_libraries(bench_${name} PRIVATE bench_harness ${ARGN})
endfunction()

add_engine_bench(rotorwire rotorwire::engine)

find_package(Threads REQUIRED)
add_executable(bench_poles lockstep/poles.c)
target_link_libraries(bench_poles PRIVATE rotorwire::engine Threads::Threads m)

pkg_check_modules(bullet REQUIRED IMPORTED_TARGET bullet)
add_engine_bench(bullet PkgConfig::bullet)

find_library(system_box2d box2d REQUIRED)
add_engine_bench(box2d_2 ${system_box2d})

set(ROTORWIRE_PEERS "" CACHE PATH "Where Box2D 3 and Box3D are installed, if they are")
if(ROTORWIRE_PEERS)
  add_engine_bench(box2d_3 ${ROTORWIRE_PEERS}/lib/libbox2d.a Threads::Threads)
  add_engine_bench(box3d ${ROTORWIRE_PEERS}/lib/libbox3d.a Threads::Threads)
  target_include_directories(bench_box2d_3 SYSTEM PRIVATE ${ROTORWIRE_PEERS}/include)
  target_include_directories(bench_box3d SYSTEM PRIVATE ${ROTORWIRE_PEERS}/include)
endif()

add_executable(bench_soft_bodies soft-bodies.cpp)
target_link_libraries(bench_soft_bodies PRIVATE rotorwire::engine PkgConfig::bullet)

if(ROTORWIRE_SERVER)
  add_subdirectory(stream)
endif()
