clferry_add_device_test(
  tools.devices ONLY plain
  COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/devices_test.sh $<TARGET_FILE:clferry_command>)
