# clferry_function_symbols(<variable> <pattern> <header>... [FLAGS <compiler flag>...])
#
# Lists the functions that the C headers declare, and whose names match the pattern, as the target's
# linker knows them. On 32-bit Windows that includes the size of the arguments, as in clFlush@4,
# which only the compiler can tell.
function(clferry_function_symbols variable pattern)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "FLAGS")
  list(TRANSFORM arg_UNPARSED_ARGUMENTS PREPEND "-include;" OUTPUT_VARIABLE includes)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/symbols.c)
  set(compile ${CMAKE_C_COMPILER} -w ${arg_FLAGS} ${includes} ${source})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${arg_UNPARSED_ARGUMENTS})

  file(WRITE ${source} "")
  execute_process(COMMAND ${compile} -E OUTPUT_VARIABLE declarations COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[ \n]${pattern} *\\(" names "${declarations}")
  list(TRANSFORM names REPLACE "[ \n(]" "")
  list(JOIN names ", " names)

  file(WRITE ${source} "void* functions[] = {${names}};\n")
  execute_process(COMMAND ${compile} -S -o - OUTPUT_VARIABLE assembly COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "${pattern}(@[0-9]+)?" symbols "${assembly}")
  list(REMOVE_DUPLICATES symbols)
  list(SORT symbols)
  set(${variable} ${symbols} PARENT_SCOPE)
endfunction()

# clferry_write_def(<file> <symbol>...)
#
# A module-definition file for a DLL that exports those functions under their plain names.
function(clferry_write_def file)
  list(TRANSFORM ARGN REPLACE "^(.+)@[0-9]+$" "\\0 == \\1" OUTPUT_VARIABLE lines)
  list(JOIN lines "\n" lines)
  file(CONFIGURE OUTPUT ${file} CONTENT "EXPORTS\n${lines}\n" @ONLY)
endfunction()
