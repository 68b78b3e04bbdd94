# What `cpack` makes: a tarball, and a .deb where Debian's tools can work out its dependencies.
set(CPACK_GENERATOR TGZ)
find_program(PROFKIT_SHLIBDEPS dpkg-shlibdeps)
if(PROFKIT_SHLIBDEPS)
    list(APPEND CPACK_GENERATOR DEB)
endif()

set(CPACK_PACKAGE_FILE_NAME
    profkit-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The profkit contributors" CACHE STRING "The maintainer that packages name")
set(CPACK_PACKAGE_DESCRIPTION
    "Reads, merges, converts, validates and shows the profiles of LLVM and GCC, and
stands in for llvm-profdata. It includes the C library and its headers.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
include(CPack)
