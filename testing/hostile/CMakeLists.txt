# Optimised in every build, because the host model does as much work as the product.
add_library(
  clferry_scenarios STATIC
  scenarios/arena.cpp scenarios/cal_session.cpp scenarios/host_memory.cpp scenarios/mixer.cpp
  scenarios/random_cal.cpp scenarios/random_copies.cpp scenarios/random_stream.cpp
  scenarios/scenario.cpp scenarios/stream_data.cpp scenarios/work_graph.cpp)
target_include_directories(clferry_scenarios PUBLIC . ..)
target_compile_options(clferry_scenarios PRIVATE -O1)
target_link_libraries(clferry_scenarios PUBLIC clferry::clferry clferry::cal)
clferry_compile_as_one_unit(clferry_scenarios)

clferry_add_test_program(
  hostile_tests
  SOURCES tests/cal_test.cpp tests/drivers_test.cpp
          tests/lifetime_test.cpp tests/memory_test.cpp tests/ordering_test.cpp tests/path_test.cpp
          tests/properties_test.cpp tests/scale_test.cpp tests/sweeps_test.cpp
  LIBRARIES clferry_scenarios clferry_strict)

# hostile_test(<name> <GoogleTest filter> <arguments of clferry_add_device_test>...)
function(hostile_test name filter)
  # PoCL would otherwise compile the kernel again for each work-group size that it picks.
  clferry_add_device_test(hostile.${name} COMMAND hostile_tests --gtest_filter=${filter}
                          ENVIRONMENT POCL_WORK_GROUP_SPECIALIZATION=0 ${ARGN})
endfunction()

set(also_for_races staged discrete aligned-apu)
hostile_test(properties *Properties.* ONLY ${also_for_races} LABELS threads)
hostile_test(properties *Properties.* SKIP ${also_for_races})
hostile_test(properties *Properties.* ONLY mesa)
hostile_test(sweeps *Sweep.* SKIP plain staged)
# These choose their own models, or need none.
hostile_test(cases -*Properties.*:*Sweep.*:CalLife.*:Scale.* ONLY discrete LABELS threads)
hostile_test(cal_life CalLife.* ONLY discrete)
hostile_test(scale Scale.* ONLY discrete LABELS plain)

if(CLFERRY_BUILD_TOOLS)
  add_executable(clferry_soak soak.cpp watchdog.cpp)
  target_link_libraries(clferry_soak PRIVATE clferry_scenarios clferry_command_line)
  set_target_properties(clferry_soak PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                ${PROJECT_BINARY_DIR}/tests)
  set(one_round clferry_soak --seconds 0 --size 64K --patience 200)
  clferry_add_device_test(soak COMMAND ${one_round} ONLY discrete
                          ENVIRONMENT POCL_WORK_GROUP_SPECIALIZATION=0)
  clferry_add_device_test(soak_sees_wrong_bytes COMMAND ${one_round} ONLY discrete
                          ENVIRONMENT POCL_WORK_GROUP_SPECIALIZATION=0 CLFERRY_STRICT_DROP_FROM=1)
  set_tests_properties(soak_sees_wrong_bytes.discrete
                       PROPERTIES PASS_REGULAR_EXPRESSION "copies, seed [0-9]+: .* instead of")
  clferry_add_device_test(soak_sees_a_hang COMMAND clferry_soak --size 64K --patience 1
                          ONLY discrete ENVIRONMENT CLFERRY_STRICT_DELAY_US=5000000)
  set_tests_properties(soak_sees_a_hang.discrete
                       PROPERTIES PASS_REGULAR_EXPRESSION "seed [0-9]+: no progress")
endif()
