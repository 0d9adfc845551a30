clferry_add_test_program(
  core_surface_tests
  SOURCES flip_test.cpp frame_pipeline_test.cpp frame_test.cpp
          host_queue_test.cpp image_test.cpp mirrored_buffer_test.cpp rect_test.cpp
  LIBRARIES clferry)
if(TARGET clferry_strict)
  target_sources(core_surface_tests PRIVATE faults_test.cpp flip_faults_test.cpp)
  target_link_libraries(core_surface_tests PRIVATE clferry_strict)
endif()
clferry_add_device_test(core.surfaces COMMAND core_surface_tests)
clferry_add_device_test(core.surfaces.images ONLY mesa
                        COMMAND core_surface_tests --gtest_filter=Images.*)
# ThreadSanitizer takes a minute over the large boxes, and finds the same threads in the small ones.
clferry_add_device_test(
  core.surfaces.small ONLY staged amd LABELS threads
  COMMAND core_surface_tests --gtest_filter=-*.Large*:Rect.OddWidths*:Images.SubRectangles*)

if(MPI_CXX_FOUND)
  clferry_add_test_program(core_mpi_tests SOURCES mpi_test.cpp LIBRARIES clferry MPI::MPI_CXX)
  clferry_add_device_test(
    core.mpi COMMAND ${CLFERRY_MPI_LAUNCHER} 3 $<TARGET_FILE:core_mpi_tests> --gtest_brief=1
    ENVIRONMENT ${CLFERRY_MPI_TEST_ENVIRONMENT} ONLY plain nvidia LABELS plain)
endif()
