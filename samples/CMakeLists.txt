# clferry_add_sample(<name> [SOURCES <file>...] [LIBRARIES <target>...] [RUNS <run>...]
#                    [TEST_ARGUMENTS <word>...] [ENVIRONMENT <VAR=value>...] [LABELS <label>...])
#
# The sources default to <name>.cpp. tests/<name>_test.sh is its test, and gets the program's path.
# It runs on the real driver, and in the further runs of clferry_add_device_test that RUNS names.
function(clferry_add_sample name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;RUNS;TEST_ARGUMENTS;ENVIRONMENT;LABELS")
  if(NOT arg_SOURCES)
    set(arg_SOURCES ${name}.cpp)
  endif()
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE clferry_command_line ${arg_LIBRARIES})
  if(CLFERRY_BUILD_TESTS AND NOT WIN32)
    set(script ${CMAKE_CURRENT_SOURCE_DIR}/tests/${name}_test.sh)
    clferry_add_device_test(
      samples.${name} COMMAND sh ${script} $<TARGET_FILE:${name}> ${arg_TEST_ARGUMENTS}
      ENVIRONMENT ${arg_ENVIRONMENT} LABELS ${arg_LABELS} ONLY plain ${arg_RUNS})
  endif()
endfunction()

clferry_add_sample(first_stream)
add_executable(first_stream_c first_stream_c.c)
target_link_libraries(first_stream_c PRIVATE clferry::c)
set_target_properties(first_stream_c PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
clferry_add_sample(stream_file RUNS nvidia)
clferry_add_sample(
  transfer_overlap
  SOURCES transfer_overlap/flags.cpp transfer_overlap/job.cpp transfer_overlap/main.cpp
          transfer_overlap/methods.cpp transfer_overlap/recorder.cpp transfer_overlap/report.cpp
  LIBRARIES clferry_timeline
  RUNS amd)
clferry_compile_as_one_unit(transfer_overlap)

add_subdirectory(cal)
# Other projects' libraries are not built for sanitizers, or for other systems.
if(CLFERRY_NATIVE AND NOT CLFERRY_SANITIZE)
  add_subdirectory(guests)
endif()

install(TARGETS stream_file transfer_overlap)

if(CLFERRY_BUILD_TESTS)
  clferry_add_device_test(
    samples.first_stream_c ONLY plain
    COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/tests/first_stream_test.sh $<TARGET_FILE:first_stream_c>)
  clferry_add_device_test(
    samples.dropped_copy ONLY discrete LABELS plain
    COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/tests/dropped_copy_test.sh
            $<TARGET_FILE:transfer_overlap>)
endif()
