# How the project's tests are declared.

if(NOT TARGET GTest::gmock)
  find_package(GTest CONFIG REQUIRED)
endif()

add_library(clferry_test_main STATIC ${PROJECT_SOURCE_DIR}/testing/main.cpp
                                     ${PROJECT_SOURCE_DIR}/testing/system_${CLFERRY_SYSTEM}.cpp)
target_link_libraries(clferry_test_main PUBLIC GTest::gmock)
target_include_directories(clferry_test_main INTERFACE ${PROJECT_SOURCE_DIR}/testing)
target_compile_options(clferry_test_main PRIVATE -O0)

# Windows finds a program's DLLs beside it.
if(WIN32)
  set(CLFERRY_TEST_PROGRAM_FOLDER ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
else()
  set(CLFERRY_TEST_PROGRAM_FOLDER ${PROJECT_BINARY_DIR}/tests)
endif()

# The programs of the tests that are labelled `threads`, which is all that ThreadSanitizer needs.
add_custom_target(threaded_tests)

# clferry_add_test_program(<name> SOURCES <file>... [LIBRARIES <target>...])
#
# A GoogleTest program. Its sources compile as one unit and without optimisation, because parsing
# GoogleTest is most of the cost of a test file: helper names must be unique within a program.
function(clferry_add_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} clferry_test_main)
  target_compile_options(${name} PRIVATE -O0)
  clferry_compile_as_one_unit(${name})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CLFERRY_TEST_PROGRAM_FOLDER})
endfunction()

# Replaces each of the project's programs in a list of words by a script that runs it under Wine.
function(clferry_run_under_wine words)
  set(result)
  foreach(word IN LISTS ${words})
    string(REGEX REPLACE "^\\$<TARGET_FILE:(.+)>$" "\\1" target "${word}")
    if(TARGET "${target}")
      set(word ${PROJECT_BINARY_DIR}/wine/${target})
      get_target_property(name ${target} OUTPUT_NAME)
      if(NOT name)
        set(name ${target})
      endif()
      set(command "'${PROJECT_SOURCE_DIR}/scripts/wine' '${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name}.exe'")
      file(WRITE ${word} "#!/bin/sh\nexec ${command} \"$@\"\n")
      file(CHMOD ${word} PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
    endif()
    list(APPEND result "${word}")
  endforeach()
  set(${words} "${result}" PARENT_SCOPE)
endfunction()

# clferry_add_test(<name> COMMAND <word>... [ENVIRONMENT <VAR=value>...] [LABELS <label>...])
#
# One CTest entry. Labels: `threads` also runs under ThreadSanitizer; `plain` is left out of
# sanitizer builds and cross builds, for tests that start programs which are not ours.
function(clferry_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "COMMAND;ENVIRONMENT;LABELS")
  if(NOT CLFERRY_NATIVE AND plain IN_LIST arg_LABELS)
    return()
  elseif(WIN32)
    clferry_run_under_wine(arg_COMMAND)
  endif()
  add_test(NAME ${name} COMMAND ${arg_COMMAND})
  set_tests_properties(
    ${name} PROPERTIES ENVIRONMENT "${arg_ENVIRONMENT}" LABELS "${arg_LABELS}" TIMEOUT 600
                       SKIP_RETURN_CODE 77)
  if(threads IN_LIST arg_LABELS AND NOT WIN32)
    foreach(word IN LISTS arg_COMMAND)
      if(word MATCHES "^\\$<TARGET_FILE:(.+)>$")
        add_dependencies(threaded_tests ${CMAKE_MATCH_1})
      elseif(TARGET "${word}")
        add_dependencies(threaded_tests ${word})
      endif()
    endforeach()
  endif()
endfunction()
