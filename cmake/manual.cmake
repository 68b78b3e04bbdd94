# Man pages and completions, which a program writes from the tables that --help comes from.
if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
    message(STATUS "profkit: no man pages or completions without CMAKE_CROSSCOMPILING_EMULATOR")
    return()
endif()

file(GLOB describe_sources CONFIGURE_DEPENDS cli/describe/*.c)
add_executable(profkit_describe ${describe_sources})
target_link_libraries(profkit_describe PRIVATE profkit_settings profkit_commands profkit_static)

set(descriptions "")
function(profkit_describe form program file destination)
    add_custom_command(OUTPUT ${staged}/${file} DEPENDS profkit_describe VERBATIM
                       COMMAND profkit_describe ${form} ${program} ${staged}/${file})
    install(FILES ${staged}/${file} DESTINATION ${destination})
    set(descriptions ${descriptions} ${staged}/${file} PARENT_SCOPE)
endfunction()

set(completions ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
file(MAKE_DIRECTORY ${staged}/bash)
foreach(program profkit profkit-profdata)
    profkit_describe(man ${program} ${program}.1 ${CMAKE_INSTALL_MANDIR}/man1)
    profkit_describe(bash ${program} bash/${program} ${completions})
    profkit_describe(zsh ${program} _${program} ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
    # Below /usr, Debian's zsh looks only here.
    if(EXISTS /etc/debian_version)
        install(FILES ${staged}/_${program}
                DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
    endif()
endforeach()
add_custom_target(profkit_manual ALL DEPENDS ${descriptions})
