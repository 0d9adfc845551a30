clferry_add_test_program(tools_tests SOURCES text_test.cpp timeline_test.cpp verdict_test.cpp
                                 $<$<PLATFORM_ID:Linux>:pci_test.cpp>
                         LIBRARIES clferry_check clferry_trace)
clferry_add_test(tools.units COMMAND tools_tests)

# On Windows, the test of the package runs the commands.
if(WIN32)
  return()
endif()
clferry_add_device_test(
  tools.devices ONLY plain
  COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/devices_test.sh $<TARGET_FILE:clferry_command>)
clferry_add_test(
  tools.run LABELS plain
  COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/run_test.sh $<TARGET_FILE:clferry_command>
          ${CMAKE_C_COMPILER} $<TARGET_FILE_DIR:aticalrt>)
clferry_add_test(tools.il2cl COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/il2cl_test.sh
                                     $<TARGET_FILE:clferry_command>)
clferry_add_test(tools.signals LABELS plain COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/signals_test.sh
                                                    $<TARGET_FILE:clferry_command>)
clferry_add_device_test(
  tools.check ONLY plain discrete freezing-apu
  COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/check_test.sh $<TARGET_FILE:clferry_command>)

clferry_add_device_test(
  tools.cal ONLY staged LABELS plain
  COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/cal_tools_test.sh $<TARGET_FILE:clferry_command>
          $<TARGET_FILE:cal_process_probe> $<TARGET_FILE_DIR:aticalrt>)
clferry_add_test(tools.trace COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/trace_test.sh
                                     $<TARGET_FILE:clferry_command>)
clferry_add_test(tools.large_trace LABELS plain
                 COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/large_trace_test.sh $<TARGET_FILE:clferry_command>)
