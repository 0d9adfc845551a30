clferry_add_test(tools.devices COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/devices_test.sh
                                       $<TARGET_FILE:clferry_command>)
