# Gives profkit::shared, profkit::static and the program, profkit::cli. profkit::profkit is the
# shared library, which needs no other development package.
include(${CMAKE_CURRENT_LIST_DIR}/profkit-targets.cmake)
if(NOT TARGET profkit::profkit)
    add_library(profkit::profkit INTERFACE IMPORTED)
    set_target_properties(profkit::profkit PROPERTIES INTERFACE_LINK_LIBRARIES profkit::shared)
endif()
