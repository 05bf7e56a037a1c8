# The programs that the scripts in this directory run.

pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

add_executable(bench_bandwidth bandwidth.c)
target_link_libraries(bench_bandwidth PRIVATE server PkgConfig::zstd)

add_executable(bench_bare_write bare_write.c)

add_executable(bench_bare_sleep bare_sleep.c)
target_link_libraries(bench_bare_sleep PRIVATE server)
