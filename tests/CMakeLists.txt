find_library(PROFKIT_cmocka_LIBRARY cmocka REQUIRED)

# Each file in unit/ is one cmocka program.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source IN LISTS unit_tests)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE profkit_settings profkit_static ${PROFKIT_cmocka_LIBRARY})
    target_compile_definitions(${name} PRIVATE PK_CORPUS="${PROJECT_SOURCE_DIR}/corpus")
    add_test(NAME ${name} COMMAND ${name})
endforeach()

# Each C file in bench/ is a program that the benchmarks run.
file(GLOB bench_programs CONFIGURE_DEPENDS bench/*.c)
foreach(source IN LISTS bench_programs)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE profkit_settings profkit_static)
endforeach()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
    get_filename_component(directory ${suite} DIRECTORY)
    add_subdirectory(${directory})
endforeach()
