# cpack runs this on the staged files. It adds licence notices, and what Debian's policy asks for.
get_filename_component(source ${CMAKE_CURRENT_LIST_DIR} DIRECTORY)

function(run)
    execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(add_notices documents)
    run(${source}/cmake/notices.sh ${documents}/NOTICES ${CPACK_PROFKIT_BUILT_IN})
endfunction()

if(NOT CPACK_GENERATOR STREQUAL "DEB")
    add_notices(${CPACK_TEMPORARY_DIRECTORY}/share/doc/profkit)
    return()
endif()

string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
foreach(component program library development)
    string(TOUPPER ${component} key)
    set(name ${CPACK_DEBIAN_${key}_PACKAGE_NAME})
    set(root ${CPACK_TEMPORARY_DIRECTORY}/${component}/usr)
    set(documents ${root}/share/doc/${name})
    configure_file(${source}/LICENSE ${documents}/copyright COPYONLY)
    file(REMOVE ${documents}/LICENSE)
    add_notices(${documents})
    file(WRITE ${documents}/changelog "profkit (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium

  * NEWS.gz lists the changes.

 -- ${CPACK_PACKAGE_CONTACT}  ${date}
")
    configure_file(${source}/CHANGELOG.md ${documents}/NEWS COPYONLY)
    file(GLOB man_pages ${root}/share/man/man1/*.1)
    run(gzip -9n ${documents}/changelog ${documents}/NEWS ${man_pages})
    run(chmod -R u=rwX,go=rX ${root})
endforeach()
