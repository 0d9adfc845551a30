clferry_add_test_program(cal_abi_tests SOURCES abi_test.cpp LIBRARIES clferry_cal_headers)
target_compile_definitions(cal_abi_tests PRIVATE CL_TARGET_OPENCL_VERSION=120)
clferry_add_test(cal.abi COMMAND cal_abi_tests)
clferry_add_test(
  cal.headers LABELS plain
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/headers_test.sh ${CMAKE_C_COMPILER} ${CMAKE_CXX_COMPILER}
          ${CMAKE_CURRENT_BINARY_DIR}/../include ${CMAKE_CURRENT_SOURCE_DIR}/old_source.c)
