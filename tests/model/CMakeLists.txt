# The model check: random commands, and what must hold of a world after each.

set(fuzz ${PROJECT_SOURCE_DIR}/tests/fuzz)
add_executable(model_check main.c grammar.c ${fuzz}/dice.c ${fuzz}/invent.c ${fuzz}/script.c
                           ${fuzz}/support.c ${fuzz}/trial.c)
target_include_directories(model_check PRIVATE ${fuzz})
target_compile_definitions(model_check PRIVATE SOURCE_ROOT="${PROJECT_SOURCE_DIR}" _GNU_SOURCE)
target_link_libraries(model_check PRIVATE server)
add_test(NAME model_check COMMAND model_check 1 $<IF:$<CONFIG:Release>,20000,2000>)
