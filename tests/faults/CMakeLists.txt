# Both ways of refusing allocations need a GNU toolchain.
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
    return()
endif()

add_executable(test_allocations test_allocations.c)
target_link_libraries(test_allocations PRIVATE
    profkit_settings profkit_static ${PROFKIT_cmocka_LIBRARY})
target_compile_definitions(test_allocations PRIVATE PK_CORPUS="${PROJECT_SOURCE_DIR}/corpus")
target_link_options(test_allocations PRIVATE
    LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strdup,--wrap=vasprintf)
add_test(NAME test_allocations COMMAND test_allocations)

if(NOT PROFKIT_SANITIZE)
    add_library(refuse_allocation MODULE refuse_allocation.c)
    target_link_libraries(refuse_allocation PRIVATE profkit_settings)
endif()

add_library(watch_calls MODULE watch_calls.c)
target_compile_definitions(watch_calls PRIVATE _GNU_SOURCE)
target_link_libraries(watch_calls PRIVATE ${CMAKE_DL_LIBS})
