find_package(benchmark CONFIG REQUIRED)

# A family of cases is one file, which defines a Family, and its line here. They run in this order.
add_executable(
  clferry_bench
  harness/cal_session.cpp
  harness/comparison.cpp
  harness/copies.cpp
  harness/cuda_link.cpp
  harness/data.cpp
  harness/main.cpp
  harness/opencl_links.cpp
  harness/suite.cpp
  harness/workbench.cpp
  harness/workload.cpp
  transfer.cpp
  stream.cpp
  pool.cpp
  latency.cpp
  accelerated.cpp
  cal.cpp
  il.cpp
)
target_include_directories(clferry_bench PRIVATE .)
target_link_libraries(clferry_bench PRIVATE clferry_support benchmark::benchmark Threads::Threads)
target_link_libraries(clferry_bench PRIVATE clferry::cal clferry_il)
install(TARGETS clferry_bench)

# The static runtime loads NVIDIA's driver on demand, so the program still starts without one. The
# toolkit's include folder has OpenCL headers of its own: it is searched last, and for one file.
find_package(CUDAToolkit QUIET)
if(TARGET CUDA::cudart_static)
  list(TRANSFORM CUDAToolkit_INCLUDE_DIRS PREPEND -idirafter OUTPUT_VARIABLE cuda_includes)
  set_source_files_properties(
    harness/cuda_link.cpp PROPERTIES COMPILE_DEFINITIONS CLFERRY_BENCH_HAS_CUDA COMPILE_OPTIONS
                                                                                "${cuda_includes}")
  target_link_libraries(clferry_bench PRIVATE ${CUDA_cudart_static_LIBRARY} ${CMAKE_DL_LIBS} rt)
endif()

if(CLFERRY_BUILD_TESTS)
  set(tests ${CMAKE_CURRENT_SOURCE_DIR}/tests)
  set(bench $<TARGET_FILE:clferry_bench>)
  clferry_add_device_test(bench.usage COMMAND sh ${tests}/usage_test.sh ${bench} ONLY plain)
  clferry_add_device_test(bench.smoke COMMAND sh ${tests}/smoke_test.sh ${bench} ONLY plain nvidia)
  clferry_add_device_test(bench.dropped_copy COMMAND sh ${tests}/dropped_copy_test.sh ${bench}
                          ONLY discrete LABELS plain)
  if(CLFERRY_BUILD_TOOLS)
    clferry_add_device_test(
      bench.accelerated ONLY staged LABELS plain
      COMMAND sh ${tests}/accelerated_test.sh ${bench} $<TARGET_FILE:clferry_command>)
  endif()
endif()
