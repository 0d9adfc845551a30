add_subdirectory(check)
add_subdirectory(trace)

# A subcommand is one file, which defines a Subcommand, and its line here.
add_executable(
  clferry_command
  clferry/main.cpp
  clferry/cal_summary.cpp
  clferry/check.cpp
  clferry/devices.cpp
  clferry/run.cpp
  clferry/program_${CLFERRY_SYSTEM}.cpp
  clferry/trace.cpp
  clferry/il2cl.cpp
)
set_target_properties(clferry_command PROPERTIES OUTPUT_NAME clferry)
clferry_compile_as_one_unit(clferry_command)
target_link_libraries(clferry_command PRIVATE clferry_command_line nlohmann_json::nlohmann_json)
target_link_libraries(clferry_command PRIVATE clferry_cal_common clferry_check clferry_il clferry_trace)
add_dependencies(clferry_command aticalrt aticalcl)
install(TARGETS clferry_command)

if(NOT WIN32)
  add_subdirectory(accelerator)
  target_sources(clferry_command PRIVATE clferry/accelerate.cpp clferry/summary.cpp
                                         clferry/supervisor.cpp)
  target_link_libraries(clferry_command PRIVATE clferry_accelerator_counters ${CMAKE_DL_LIBS})
  add_dependencies(clferry_command clferry_accelerator clferry_loader_shim clferry_cal_redirector)
  target_compile_definitions(
    clferry_command PRIVATE CLFERRY_BIN_TO_LIB="${CLFERRY_BIN_TO_LIB}"
                            CLFERRY_CAL_REDIRECTOR_FILE="$<TARGET_FILE_NAME:clferry_cal_redirector>")
endif()

if(CLFERRY_BUILD_TESTS)
  add_subdirectory(tests)
endif()
