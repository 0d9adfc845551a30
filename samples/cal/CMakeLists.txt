# Programs in the C of CAL's day, and one of them ported. Each checks its own result.
foreach(name remote_copy user_memory first_kernel double_buffer)
  add_executable(cal_${name} ${name}.c)
  set_target_properties(cal_${name} PROPERTIES C_STANDARD 90 C_EXTENSIONS OFF)
  target_link_libraries(cal_${name} PRIVATE clferry::cal)
endforeach()

add_executable(cal_user_memory_ported user_memory_ported.cpp)
target_link_libraries(cal_user_memory_ported PRIVATE clferry::clferry)

if(CLFERRY_BUILD_TESTS)
  foreach(name remote_copy user_memory user_memory_ported first_kernel double_buffer)
    clferry_add_device_test(samples.cal_${name} COMMAND cal_${name} ONLY plain nvidia)
    list(APPEND programs $<TARGET_FILE:cal_${name}>)
    clferry_add_device_test(
      samples.cal_${name}.dropped_copy ONLY discrete LABELS plain
      COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/dropped_copy_test.sh $<TARGET_FILE:cal_${name}>)
  endforeach()
  clferry_add_test(samples.cal_arguments LABELS plain
                   COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/arguments_test.sh ${programs})
endif()
