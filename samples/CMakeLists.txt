# clferry_add_sample(<name> [SOURCES <file>...] [LIBRARIES <target>...])
#
# The sources default to <name>.cpp. tests/<name>_test.sh is its test, and gets the program's path.
function(clferry_add_sample name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  if(NOT arg_SOURCES)
    set(arg_SOURCES ${name}.cpp)
  endif()
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE clferry_command_line ${arg_LIBRARIES})
  if(CLFERRY_BUILD_TESTS)
    clferry_add_test(samples.${name} COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/tests/${name}_test.sh
                                             $<TARGET_FILE:${name}>)
  endif()
endfunction()

clferry_add_sample(first_stream)
clferry_add_sample(stream_file)
clferry_add_sample(
  transfer_overlap
  SOURCES transfer_overlap/flags.cpp transfer_overlap/job.cpp transfer_overlap/main.cpp
          transfer_overlap/methods.cpp transfer_overlap/report.cpp transfer_overlap/timeline.cpp)

install(TARGETS stream_file transfer_overlap)
