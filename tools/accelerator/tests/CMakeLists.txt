add_executable(accelerator_random_program random_program.cpp)
target_link_libraries(accelerator_random_program PRIVATE clferry_support Threads::Threads)
target_compile_options(accelerator_random_program PRIVATE -O1)

add_executable(accelerator_loading_client loading_client.cpp)
target_include_directories(accelerator_loading_client SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_include_directories(accelerator_loading_client PRIVATE ${PROJECT_SOURCE_DIR}/testing)
target_compile_definitions(accelerator_loading_client PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(accelerator_loading_client PRIVATE ${CMAKE_DL_LIBS})

add_executable(accelerator_summary_client summary_client.cpp)
target_link_libraries(accelerator_summary_client PRIVATE clferry_support)
target_compile_options(accelerator_summary_client PRIVATE -UCL_TARGET_OPENCL_VERSION
                       -DCL_TARGET_OPENCL_VERSION=300 -Wno-deprecated-declarations)

set_target_properties(accelerator_random_program accelerator_loading_client accelerator_summary_client
                      PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

clferry_add_test_program(
  accelerator_tests SOURCES behaviour_test.cpp creation_test.cpp faults_test.cpp transfer_test.cpp
  write_run_test.cpp ../transfer.cpp
  LIBRARIES clferry_accelerator_counters clferry_support clferry_strict Threads::Threads)

set(clferry $<TARGET_FILE:clferry_command>)
set(here ${CMAKE_CURRENT_SOURCE_DIR})

foreach(run staged discrete nvidia)
  clferry_add_device_test(
    accelerator.behaviour ONLY ${run} LABELS threads
    COMMAND ${clferry} run --accelerate -- $<TARGET_FILE:accelerator_tests>)
endforeach()

set(first_seed 0)
foreach(run staged discrete nvidia amd)
  clferry_add_device_test(
    accelerator.random ONLY ${run}
    COMMAND sh ${here}/random_test.sh ${clferry} $<TARGET_FILE:accelerator_random_program>
            ${first_seed} 4)
  math(EXPR first_seed "${first_seed} + 100")
endforeach()

clferry_add_device_test(
  accelerator.loading ONLY staged discrete LABELS plain
  COMMAND sh ${here}/loading_test.sh ${clferry} $<TARGET_FILE:accelerator_loading_client>)
clferry_add_test(
  accelerator.oclgrind LABELS plain
  COMMAND sh ${here}/oclgrind_test.sh ${clferry} $<TARGET_FILE:accelerator_loading_client>)
clferry_add_device_test(accelerator.summary ONLY staged discrete LABELS plain
                        COMMAND sh ${here}/summary_test.sh ${clferry} $<TARGET_FILE:accelerator_summary_client>)
clferry_add_device_test(accelerator.pyopencl ONLY staged LABELS plain
                        COMMAND sh ${here}/pyopencl_test.sh ${clferry})
clferry_add_device_test(accelerator.ffmpeg ONLY staged LABELS plain
                        COMMAND sh ${here}/ffmpeg_test.sh ${clferry})
