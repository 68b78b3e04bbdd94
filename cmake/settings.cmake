# How every C file of the project is compiled.
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

add_library(profkit_settings INTERFACE)
target_include_directories(profkit_settings INTERFACE
    ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_include_directories(profkit_settings SYSTEM INTERFACE ${profkit_includes})
target_compile_definitions(profkit_settings INTERFACE
    _GNU_SOURCE _DARWIN_C_SOURCE _FILE_OFFSET_BITS=64 PK_VERSION="${PROJECT_VERSION}"
    PK_HAVE_ELF=$<BOOL:${PROFKIT_ELF}> PK_HAVE_DEMANGLE=$<BOOL:${PROFKIT_DEMANGLE}>)
# Tables leave out their zero fields on purpose.
target_compile_options(profkit_settings INTERFACE
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla -Wwrite-strings
    -Wstrict-prototypes -Wmissing-prototypes -Wno-missing-field-initializers
    $<$<NOT:$<PLATFORM_ID:Darwin>>:-fno-semantic-interposition>
    $<$<BOOL:${PROFKIT_WERROR}>:-Werror>)

# The x87 rounds otherwise than every other processor, which would change shares and scaled counts.
if(CMAKE_SIZEOF_VOID_P EQUAL 4)
    include(CheckSymbolExists)
    check_symbol_exists(__i386__ "" PROFKIT_IS_I386)
    if(PROFKIT_IS_I386)
        target_compile_options(profkit_settings INTERFACE -msse2 -mfpmath=sse)
    endif()
endif()

if(PROFKIT_SANITIZE)
    target_compile_definitions(profkit_settings INTERFACE PK_SANITIZED)
    target_compile_options(profkit_settings INTERFACE
        -fsanitize=${PROFKIT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_link_options(profkit_settings INTERFACE -fsanitize=${PROFKIT_SANITIZE})
endif()
