clferry_add_test(
  cal.headers LABELS plain
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/headers_test.sh ${CMAKE_C_COMPILER} ${CMAKE_CXX_COMPILER}
          ${CMAKE_CURRENT_BINARY_DIR}/../include ${CMAKE_CURRENT_SOURCE_DIR}/old_source.c)

set(libraries $<TARGET_FILE_DIR:aticalrt>)

clferry_add_test_program(
  cal_tests
  SOURCES abi_test.cpp copy_test.cpp extension_test.cpp image_test.cpp
          launch_test.cpp library_test.cpp opencl_test.cpp other_drivers_test.cpp porting_test.cpp resource_test.cpp
  LIBRARIES clferry::cal OpenCL::OpenCL)
if(CLFERRY_NATIVE)
  target_sources(cal_tests PRIVATE driver_view_test.cpp)
  target_link_libraries(cal_tests PRIVATE clferry_strict)
endif()
target_compile_definitions(cal_tests PRIVATE CL_TARGET_OPENCL_VERSION=120)
clferry_add_device_test(cal.runtime LABELS threads
                        COMMAND cal_tests --gtest_filter=-CalDriverView.*:CalBurst.*:CalCopyRun.*:CalStall.*:CalOnApu.*:CalPorting.*:CalTwoDevices.*)
clferry_add_device_test(cal.porting ONLY plain nvidia
                        COMMAND cal_tests --gtest_filter=CalPorting.*)
clferry_add_device_test(cal.driver_view ONLY nvidia
                        COMMAND cal_tests --gtest_filter=CalDriverView.*:CalBurst.*:CalCopyRun.*:CalStall.*)
clferry_add_device_test(cal.in_place ONLY aligned-apu COMMAND cal_tests --gtest_filter=CalOnApu.*)
clferry_add_device_test(
  cal.two_devices ONLY plain staged
  COMMAND cal_tests --gtest_filter=CalTwoDevices.*
  ENVIRONMENT "POCL_DEVICES=pthread pthread" CLFERRY_DEVICE=cpu)

clferry_add_test_program(
  cal_difference_tests SOURCES difference_test.cpp ../runtime/porting/difference.cpp
  LIBRARIES clferry_cal_common clferry_il clferry::clferry)
target_include_directories(cal_difference_tests PRIVATE ../runtime)
clferry_add_test(cal.difference COMMAND cal_difference_tests)

clferry_add_device_test(
  cal.two_drivers ONLY plain LABELS plain
  COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/two_drivers_test.sh $<TARGET_FILE:cal_tests>)

add_executable(cal_process_probe process_probe.cpp process_probe_${CLFERRY_SYSTEM}.cpp)
set_target_properties(cal_process_probe PROPERTIES ENABLE_EXPORTS ON RUNTIME_OUTPUT_DIRECTORY
                                                   ${CLFERRY_TEST_PROGRAM_FOLDER})
target_link_libraries(cal_process_probe PRIVATE clferry_cal_headers Threads::Threads
                                                ${CMAKE_DL_LIBS})
target_include_directories(cal_process_probe PRIVATE ${PROJECT_SOURCE_DIR}/testing)
clferry_compile_as_one_unit(cal_process_probe)
add_dependencies(cal_process_probe aticalrt aticalcl)
if(NOT CLFERRY_SANITIZE)
  clferry_add_device_test(
    cal.process ONLY plain staged nvidia aligned-apu
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/process_test.sh $<TARGET_FILE:cal_process_probe> ${libraries}
            ${CLFERRY_SYSTEM})
endif()

clferry_add_fuzzer(
  cal_image_fuzzer
  SOURCES image_fuzzer.cpp ../common/entry_point.cpp ../common/image.cpp
  INCLUDES ../common ../include
  OPTIONS -max_len=256)

# What the tests above compile for themselves also meets the project's warnings and linters.
add_library(cal_test_sources OBJECT image_fuzzer.cpp old_source.c)
target_link_libraries(cal_test_sources PRIVATE clferry_cal_common)
