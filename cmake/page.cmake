# Sets page_assets to a C file that holds the style and the script of the HTML report.
set(page_assets ${PROJECT_BINARY_DIR}/generated/page_assets.c)

function(profkit_embed symbol)
    set(bytes "")
    foreach(name IN LISTS ARGN)
        set(path ${PROJECT_SOURCE_DIR}/report/page/${name})
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
        file(READ ${path} hex HEX)
        string(APPEND bytes ${hex})
    endforeach()
    # An array, since compilers need not take a string literal of this length.
    string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes ${bytes})
    set(definitions "${definitions}const char ${symbol}[] = {${bytes}0};\n" PARENT_SCOPE)
endfunction()

set(definitions "#include \"report/html/assets.h\"\n")
profkit_embed(pk_page_style style.css)
profkit_embed(pk_page_script dom.js text.js guid.js data.js address.js table.js functions.js
              details.js verdict.js findings.js curve.js flame_layout.js flame.js changes.js
              runs.js files.js main.js)
file(CONFIGURE OUTPUT ${page_assets} CONTENT "${definitions}" @ONLY)
