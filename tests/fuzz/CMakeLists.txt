file(GLOB fuzz_sources CONFIGURE_DEPENDS *.c)
add_executable(fuzz ${fuzz_sources})
target_link_libraries(fuzz PRIVATE profkit_settings profkit_commands profkit_static)
target_compile_definitions(fuzz PRIVATE PK_CORPUS="${PROJECT_SOURCE_DIR}/corpus")
add_test(NAME fuzz_replay COMMAND fuzz replay)

# Empty arrays are null pointers here. Adding zero to one is defined by every compiler and by the
# next C standard, but clang reports it, and has no narrower switch.
if(PROFKIT_SANITIZE MATCHES undefined AND CMAKE_C_COMPILER_ID MATCHES Clang)
    target_compile_options(profkit_settings INTERFACE -fno-sanitize=pointer-overflow)
endif()
