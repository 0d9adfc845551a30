# The pure functions need no device, and are not exported: this program links the objects.
clferry_add_test_program(
  core_pure_tests
  SOURCES pure/copy_plan_test.cpp pure/devices_test.cpp pure/copy_loops_test.cpp
          pure/batch_plan_test.cpp pure/file_test.cpp
          pure/settings_test.cpp pure/stream_plan_test.cpp pure/layout_test.cpp
          pure/quirks_test.cpp pure/row_ends_test.cpp pure/tuning_test.cpp
          $<$<PLATFORM_ID:Linux>:pure/control_groups_linux_test.cpp>
  LIBRARIES clferry_objects)
clferry_add_test(core.pure COMMAND core_pure_tests)

clferry_add_test(core.layers COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/layers_test.sh
                                   ${CMAKE_CURRENT_SOURCE_DIR}/../src LABELS plain)

# So does this one, for parts of an engine that are tested alone.
clferry_add_test_program(core_staging_tests SOURCES staging_test.cpp LIBRARIES clferry_objects)
clferry_add_device_test(core.staging COMMAND core_staging_tests ONLY nvidia)

clferry_add_test_program(
  core_engine_tests
  SOURCES engine/copy_test.cpp engine/event_test.cpp engine/memory_test.cpp engine/open_test.cpp
          engine/pinned_test.cpp engine/stream_callbacks_test.cpp engine/stream_refill_test.cpp
          engine/stream_test.cpp engine/trace_test.cpp engine/trace_${CLFERRY_SYSTEM}_test.cpp
          $<$<PLATFORM_ID:Linux>:engine/threads_linux_test.cpp>
  LIBRARIES clferry nlohmann_json::nlohmann_json)
clferry_add_device_test(core.engine COMMAND core_engine_tests LABELS threads)
clferry_add_device_test(core.engine.one-queue COMMAND core_engine_tests
                        ENVIRONMENT CLFERRY_QUEUES=1 ONLY discrete)

clferry_add_test_program(
  core_jobs_tests
  SOURCES engine/batch_test.cpp engine/file_test.cpp engine/launch_test.cpp engine/peer_test.cpp
          engine/stream_ports_test.cpp
  LIBRARIES clferry)
clferry_add_device_test(core.jobs COMMAND core_jobs_tests LABELS threads)

add_subdirectory(c)
add_subdirectory(sharing)
add_subdirectory(surfaces)
