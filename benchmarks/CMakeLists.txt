if(NOT TARGET benchmark::benchmark)
  find_package(benchmark CONFIG REQUIRED)
endif()

add_library(
  clferry_bench_harness OBJECT
  harness/comparison.cpp
  harness/console.cpp
  harness/copies.cpp
  harness/cuda_link.cpp
  harness/data.cpp
  harness/main.cpp
  harness/opencl_links.cpp
  harness/suite.cpp
  harness/workbench.cpp
  harness/workload.cpp
)
target_include_directories(clferry_bench_harness PUBLIC .)
target_link_libraries(clferry_bench_harness PUBLIC clferry_command_line benchmark::benchmark)

# A family of cases is one file, which defines a Family, and its line here. They run in this order.
add_executable(
  clferry_bench
  harness/cal_session.cpp
  transfer.cpp
  pitched.cpp
  frames.cpp
  stream.cpp
  batch.cpp
  file.cpp
  filter.cpp
  peer.cpp
  launch.cpp
  pool.cpp
  latency.cpp
  $<$<PLATFORM_ID:Linux>:accelerated.cpp>
  cal.cpp
  il.cpp
  il_first_launch.cpp
)
target_link_libraries(clferry_bench PRIVATE clferry_bench_harness clferry::cal clferry_il)
clferry_compile_as_one_unit(clferry_bench clferry_bench_harness)
install(TARGETS clferry_bench)
if(NOT CLFERRY_NATIVE)
  return()
endif()

# languages.py loads it.
add_library(clferry_bench_languages MODULE languages.cpp)
target_link_libraries(clferry_bench_languages PRIVATE clferry)
set_target_properties(clferry_bench_languages PROPERTIES
                      PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

if(MPI_CXX_FOUND)
  add_executable(clferry_bench_mpi mpi.cpp)
  target_link_libraries(clferry_bench_mpi PRIVATE clferry_bench_harness MPI::MPI_CXX)
endif()

if(TARGET clferry_vulkan_session)
  add_executable(clferry_bench_vulkan vulkan.cpp)
  target_link_libraries(clferry_bench_vulkan PRIVATE clferry_bench_harness clferry_vulkan_session)
endif()

# The static runtime loads NVIDIA's driver on demand, so the program still starts without one. The
# toolkit's include folder has OpenCL headers of its own: it is searched last, and for one file.
find_package(CUDAToolkit QUIET)
if(TARGET CUDA::cudart_static)
  list(TRANSFORM CUDAToolkit_INCLUDE_DIRS PREPEND -idirafter OUTPUT_VARIABLE cuda_includes)
  set_source_files_properties(
    harness/cuda_link.cpp PROPERTIES COMPILE_DEFINITIONS CLFERRY_BENCH_HAS_CUDA COMPILE_OPTIONS
                                                                                "${cuda_includes}")
  target_link_libraries(clferry_bench_harness PUBLIC ${CUDA_cudart_static_LIBRARY}
                                                     ${CMAKE_DL_LIBS} rt)
endif()

if(CLFERRY_BUILD_TESTS)
  set(tests ${CMAKE_CURRENT_SOURCE_DIR}/tests)
  set(bench $<TARGET_FILE:clferry_bench>)
  clferry_add_device_test(bench.usage COMMAND sh ${tests}/usage_test.sh ${bench} ONLY plain)
  clferry_add_test(bench.report COMMAND sh ${tests}/report_test.sh LABELS plain)
  clferry_add_device_test(bench.smoke COMMAND sh ${tests}/smoke_test.sh ${bench} ONLY plain nvidia)
  clferry_add_device_test(bench.dropped_copy COMMAND sh ${tests}/dropped_copy_test.sh ${bench}
                          ONLY discrete LABELS plain)
  if(CLFERRY_TEST_PYTHON)
    clferry_add_device_test(
      bench.languages ONLY nvidia LABELS plain
      COMMAND sh ${tests}/languages_test.sh ${CLFERRY_TEST_PYTHON}
              $<TARGET_FILE:clferry_bench_languages>
      ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
  endif()
  if(CLFERRY_BUILD_TOOLS)
    clferry_add_device_test(
      bench.accelerated ONLY staged LABELS plain
      COMMAND sh ${tests}/accelerated_test.sh ${bench} $<TARGET_FILE:clferry_command>)
  endif()
  if(TARGET clferry_bench_vulkan)
    clferry_add_device_test(bench.vulkan ONLY plain LABELS plain vulkan
                            COMMAND sh ${tests}/vulkan_test.sh $<TARGET_FILE:clferry_bench_vulkan>)
  endif()
  if(MPI_CXX_FOUND)
    clferry_add_device_test(
      bench.mpi COMMAND sh ${tests}/mpi_test.sh $<TARGET_FILE:clferry_bench_mpi>
                        ${CLFERRY_MPI_LAUNCHER}
      ENVIRONMENT ${CLFERRY_MPI_TEST_ENVIRONMENT} ONLY plain LABELS plain)
  endif()
  if(MPI_CXX_FOUND AND CLFERRY_BUILD_TOOLS)
    clferry_add_device_test(
      bench.measure COMMAND sh ${tests}/measure_test.sh ${PROJECT_BINARY_DIR}
      ENVIRONMENT ${CLFERRY_MPI_TEST_ENVIRONMENT} ONLY staged LABELS plain)
  endif()
endif()
