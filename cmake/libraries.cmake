# libprofkit, static and shared, from library_objects.
add_library(profkit_static STATIC ${library_objects})
foreach(archive IN LISTS profkit_archives)
    target_link_libraries(profkit_static PRIVATE $<BUILD_INTERFACE:${archive}>)
endforeach()
foreach(name IN LISTS profkit_library_names ITEMS pthread)
    target_link_libraries(profkit_static PRIVATE $<INSTALL_INTERFACE:${name}>)
endforeach()

add_library(profkit_shared SHARED ${library_objects})
target_link_libraries(profkit_shared PRIVATE $<BUILD_INTERFACE:profkit_settings> ${profkit_libraries})
if(APPLE)
    target_link_options(profkit_shared PRIVATE "LINKER:-exported_symbol,_pk_*")
else()
    configure_file(cmake/profkit.map.in profkit.map @ONLY)
    target_link_options(profkit_shared PRIVATE
        "LINKER:--version-script=${PROJECT_BINARY_DIR}/profkit.map")
endif()
# Before 1.0, a minor release may change the interface.
set_target_properties(profkit_shared PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

foreach(form static shared)
    target_include_directories(profkit_${form} INTERFACE
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    set_target_properties(profkit_${form} PROPERTIES OUTPUT_NAME profkit EXPORT_NAME ${form})
    add_library(profkit::${form} ALIAS profkit_${form})
endforeach()

# A project that builds profkit itself gets the form that it uses for its own libraries.
if(BUILD_SHARED_LIBS)
    add_library(profkit::profkit ALIAS profkit_shared)
else()
    add_library(profkit::profkit ALIAS profkit_static)
endif()

# A wholly static link also has to name what libelf decompresses with, after libelf.
set(profkit_static_names ${profkit_library_names})
if(PROFKIT_ELF)
    list(APPEND profkit_static_names z zstd)
endif()
