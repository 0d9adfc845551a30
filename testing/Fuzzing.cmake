# How a libFuzzer target is declared.

# clferry_add_fuzzer(<name> SOURCES <file>... [INCLUDES <folder>...] [OPTIONS <libFuzzer flag>...])
#
# One CTest entry, which builds <build>/tests/<name> with Clang, whatever compiles the rest, and runs
# it briefly with a fixed seed. Run that program by hand for a real campaign.
function(clferry_add_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;INCLUDES;OPTIONS")
  foreach(list arg_SOURCES arg_INCLUDES)
    list(TRANSFORM ${list} PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  endforeach()
  list(TRANSFORM arg_INCLUDES PREPEND -I)
  list(JOIN arg_OPTIONS " " options)
  clferry_add_test(
    fuzz.${name} LABELS plain
    COMMAND sh ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/fuzz.sh ${PROJECT_BINARY_DIR}/tests/${name}
            ${arg_INCLUDES} ${arg_SOURCES}
    ENVIRONMENT "FUZZER_OPTIONS=${options}")
endfunction()
