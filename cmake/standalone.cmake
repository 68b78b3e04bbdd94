# One static executable, packed with the licence notices that it owes. Only `./build.sh package`
# builds it, since it needs an archive of every library and Debian's record of their licences.
add_executable(profkit_standalone EXCLUDE_FROM_ALL cli/main.c cmake/standalone.c)
target_link_libraries(profkit_standalone PRIVATE profkit_settings profkit_commands
    $<TARGET_FILE:profkit_static> ${profkit_static_names} Threads::Threads)
add_dependencies(profkit_standalone profkit_static)
target_link_options(profkit_standalone PRIVATE -static -s)

set(folder ${CPACK_PACKAGE_FILE_NAME}-static)
set_target_properties(profkit_standalone PROPERTIES
    OUTPUT_NAME profkit RUNTIME_OUTPUT_DIRECTORY ${folder})

# The licence of GCC's runtime asks for no notice.
set(built_in ${CPACK_PROFKIT_BUILT_IN} libc6-dev)
if(PROFKIT_ELF)
    list(APPEND built_in libelf-dev zlib1g-dev)
endif()
add_custom_target(profkit_standalone_package VERBATIM
    COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_SOURCE_DIR}/LICENSE ${folder}
    COMMAND ${CMAKE_COMMAND} -E create_symlink profkit ${folder}/profkit-profdata
    COMMAND ${CMAKE_CURRENT_LIST_DIR}/notices.sh ${folder}/NOTICES ${built_in}
    COMMAND ${CMAKE_COMMAND} -E tar czf ${folder}.tar.gz ${folder})
add_dependencies(profkit_standalone_package profkit_standalone)
