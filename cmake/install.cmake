# The programs, the libraries, and what pkg-config and CMake find them by. Every path is relative to
# the prefix, so an installed tree can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(staged ${PROJECT_BINARY_DIR}/staged)
file(MAKE_DIRECTORY ${staged})

# Each component is one Debian package.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
install(TARGETS profkit_cli profkit_static profkit_shared EXPORT profkit
        ARCHIVE COMPONENT development
        LIBRARY COMPONENT library NAMELINK_COMPONENT development
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/profkit TYPE INCLUDE COMPONENT development)
install(FILES LICENSE TYPE DOC)
install(DIRECTORY docs/ TYPE DOC)

function(profkit_install_link name directory)
    get_filename_component(absolute ${directory} ABSOLUTE BASE_DIR ${CMAKE_INSTALL_PREFIX})
    file(RELATIVE_PATH target ${absolute} ${CMAKE_INSTALL_FULL_BINDIR}/profkit)
    file(CREATE_LINK ${target} ${staged}/${name} SYMBOLIC)
    install(FILES ${staged}/${name} DESTINATION ${directory})
endfunction()

profkit_install_link(profkit-profdata ${CMAKE_INSTALL_BINDIR})
# Not beside the programs, where it would take LLVM's place for everybody.
if(PROFKIT_LLVM_LINK)
    profkit_install_link(llvm-profdata ${CMAKE_INSTALL_LIBEXECDIR}/profkit)
endif()

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/profkit)
install(EXPORT profkit NAMESPACE profkit:: FILE profkit-targets.cmake
        DESTINATION ${package_directory} COMPONENT development)
write_basic_package_version_file(${staged}/profkit-config-version.cmake
                                 COMPATIBILITY SameMinorVersion)
install(FILES cmake/profkit-config.cmake ${staged}/profkit-config-version.cmake
        DESTINATION ${package_directory} COMPONENT development)

file(RELATIVE_PATH pc_to_includes ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN profkit_static_names " -l" pc_private_libraries)
configure_file(cmake/profkit.pc.in ${staged}/profkit.pc @ONLY)
install(FILES ${staged}/profkit.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
        COMPONENT development)
