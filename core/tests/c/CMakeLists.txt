# The C interface adds nothing that depends on the device, so two device models are enough.
clferry_add_test_program(
  core_c_tests SOURCES copy_test.cpp engine_test.cpp event_test.cpp frame_test.cpp launch_test.cpp
                       stream_test.cpp
  LIBRARIES clferry)
clferry_add_device_test(core.c COMMAND core_c_tests ONLY plain nvidia LABELS threads)

set(include ${PROJECT_SOURCE_DIR}/core/include)
clferry_add_test(core.c.header COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/header_test.sh ${include}
                 ENVIRONMENT CC=${CMAKE_C_COMPILER} CXX=${CMAKE_CXX_COMPILER} LABELS plain)
clferry_add_device_test(
  core.c.shorter_structs ONLY plain LABELS plain ENVIRONMENT CC=${CMAKE_C_COMPILER}
  COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/shorter_structs_test.sh ${include} $<TARGET_FILE:clferry>)
