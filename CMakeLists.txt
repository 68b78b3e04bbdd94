cmake_minimum_required(VERSION 3.18)
file(STRINGS include/profkit/base.h version REGEX "^#define PK_VERSION_[A-Z]+ [0-9]+$")
list(TRANSFORM version REPLACE ".* " "")
list(JOIN version . version)
project(profkit VERSION ${version} LANGUAGES C
        DESCRIPTION "Converts, merges and validates compiler profiles")

set(is_top_level OFF)
if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
    set(is_top_level ON)
    if(NOT CMAKE_BUILD_TYPE)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
    endif()
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

option(PROFKIT_ELF "Read ELF files, through libelf" ON)
option(PROFKIT_DEMANGLE "Show demangled names, through libiberty" ON)
option(PROFKIT_INSTALL "Add the rules that install and package profkit" ${is_top_level})
option(PROFKIT_LLVM_LINK "Install a directory that holds an llvm-profdata link" ON)
option(PROFKIT_TESTS "Build the tests and benchmarks" OFF)
option(PROFKIT_WERROR "Treat warnings as errors" OFF)
set(PROFKIT_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")

include(cmake/dependencies.cmake)
include(cmake/settings.cmake)

# Each layer uses only those before it.
set(layers support model object formats convert validate report)
set(library_objects "")
foreach(layer IN LISTS layers)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.c)
    if(sources)
        add_library(profkit_${layer} OBJECT ${sources})
        target_link_libraries(profkit_${layer} PRIVATE profkit_settings)
        list(APPEND library_objects $<TARGET_OBJECTS:profkit_${layer}>)
    endif()
endforeach()

include(cmake/page.cmake)
target_sources(profkit_report PRIVATE ${page_assets})

include(cmake/libraries.cmake)

file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS cli/*.c)
list(FILTER command_sources EXCLUDE REGEX "/cli/(main[.]c$|describe/)")
add_library(profkit_commands OBJECT ${command_sources})
target_link_libraries(profkit_commands PRIVATE profkit_settings)

add_executable(profkit_cli cli/main.c)
add_executable(profkit::cli ALIAS profkit_cli)
target_link_libraries(profkit_cli PRIVATE profkit_settings profkit_commands profkit_static)
set_target_properties(profkit_cli PROPERTIES OUTPUT_NAME profkit EXPORT_NAME cli)
add_custom_command(TARGET profkit_cli POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E create_symlink profkit
            $<TARGET_FILE_DIR:profkit_cli>/profkit-profdata)

if(PROFKIT_INSTALL)
    include(cmake/install.cmake)
    include(cmake/manual.cmake)
endif()
if(PROFKIT_INSTALL AND is_top_level)
    include(cmake/package.cmake)
endif()
if(PROFKIT_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
