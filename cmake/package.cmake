# What `cpack` makes: a tarball, and Debian packages where Debian's tools can work out what they
# depend on.
set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME
    profkit-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
# Debian's tools want an address.
if(NOT CPACK_PACKAGE_CONTACT MATCHES "@")
    set(CPACK_PACKAGE_CONTACT "The profkit contributors <profkit@example.org>")
endif()
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

# The Debian packages whose code is linked into the program.
set(CPACK_PROFKIT_BUILT_IN libdeflate-dev libzstd-dev libyaml-dev libmd-dev libxxhash-dev)
if(PROFKIT_DEMANGLE)
    list(APPEND CPACK_PROFKIT_BUILT_IN libiberty-dev)
endif()

find_program(PROFKIT_SHLIBDEPS dpkg-shlibdeps)
if(PROFKIT_SHLIBDEPS AND CMAKE_VERSION VERSION_GREATER_EQUAL 3.19)
    list(APPEND CPACK_GENERATOR DEB)
    set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/package_documents.cmake)
    include(${CMAKE_CURRENT_LIST_DIR}/standalone.cmake)
endif()

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

macro(profkit_debian_package component name section contents)
    set(CPACK_DEBIAN_${component}_PACKAGE_NAME ${name})
    set(CPACK_DEBIAN_${component}_PACKAGE_SECTION ${section})
    set(CPACK_DEBIAN_${component}_DESCRIPTION
        "profkit reads, merges, converts, validates and shows the profiles of LLVM and
GCC. This package holds ${contents}.")
endmacro()

set(library_package libprofkit${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
profkit_debian_package(PROGRAM profkit devel "the program, which can stand in for llvm-profdata")
profkit_debian_package(LIBRARY ${library_package} libs "the shared library")
profkit_debian_package(DEVELOPMENT libprofkit-dev libdevel "the headers and the static library")

# The exported CMake targets include the program, and the static library needs the other archives.
set(needed "${library_package} (= ${PROJECT_VERSION})" "profkit (= ${PROJECT_VERSION})"
    ${CPACK_PROFKIT_BUILT_IN})
if(PROFKIT_ELF)
    list(APPEND needed libelf-dev)
    foreach(component PROGRAM LIBRARY)
        set(CPACK_DEBIAN_${component}_PACKAGE_RECOMMENDS libdw1)
        set(CPACK_DEBIAN_${component}_PACKAGE_SUGGESTS libdebuginfod1)
    endforeach()
endif()
list(JOIN needed ", " CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS)
# One package held everything in 0.1.0.
foreach(component LIBRARY DEVELOPMENT)
    set(CPACK_DEBIAN_${component}_PACKAGE_REPLACES "profkit (<= 0.1.0)")
endforeach()
file(WRITE ${staged}/triggers "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_CONTROL_EXTRA ${staged}/triggers)
include(CPack)
