add_subdirectory(il)

# The headers answer to "cal.h", <CAL/cal.h> and <cal/cal.h>, in the build tree too.
add_library(clferry_cal_headers INTERFACE)
set_target_properties(clferry_cal_headers PROPERTIES EXPORT_NAME cal_headers)
target_include_directories(
  clferry_cal_headers
  INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
            $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/include>
            $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
            $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/CAL>)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/include)
foreach(folder CAL cal)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/include ${CMAKE_CURRENT_BINARY_DIR}/include/${folder}
       SYMBOLIC)
  install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/${folder})
endforeach()

# What both libraries are made with. The clferry command takes its part of the porting tools here.
add_library(
  clferry_cal_common STATIC common/entry_point.cpp common/image.cpp common/kernel_files.cpp
                            common/latest_error.cpp common/system_${CLFERRY_SYSTEM}.cpp common/usage.cpp)
target_include_directories(clferry_cal_common PUBLIC common ../core/include)
target_compile_definitions(clferry_cal_common PUBLIC CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(clferry_cal_common PUBLIC clferry_cal_headers fmt::fmt Boost::headers)
clferry_compile_as_one_unit(clferry_cal_common)

add_library(aticalcl SHARED compiler/calcl.cpp)

add_library(
  aticalrt SHARED
  runtime/api/contexts.cpp
  runtime/api/copies.cpp
  runtime/api/counters.cpp
  runtime/api/devices.cpp
  runtime/api/extensions.cpp
  runtime/api/interop.cpp
  runtime/api/launches.cpp
  runtime/api/library.cpp
  runtime/api/modules.cpp
  runtime/api/resources.cpp
  runtime/porting/comparison.cpp
  runtime/porting/difference.cpp
  runtime/porting/dump.cpp
  runtime/porting/ported_function.cpp
  runtime/porting/replacement.cpp
  runtime/porting/report.cpp
  runtime/address_index.cpp
  runtime/assumptions.cpp
  runtime/budget.cpp
  runtime/counter.cpp
  runtime/device.cpp
  runtime/device_list.cpp
  runtime/event_queue.cpp
  runtime/exit.cpp
  runtime/hazards.cpp
  runtime/host_buffer.cpp
  runtime/il_function.cpp
  runtime/launch.cpp
  runtime/launch_burst.cpp
  runtime/layout.cpp
  runtime/mirrors.cpp
  runtime/module.cpp
  runtime/opencl_function.cpp
  runtime/operation.cpp
  runtime/resource.cpp
  runtime/runtime.cpp
  runtime/sampler_state.cpp
  runtime/shared_kernel.cpp
  runtime/transfer.cpp)
target_include_directories(aticalrt PRIVATE runtime)
target_link_libraries(aticalrt PRIVATE Threads::Threads)
# The files are small and their headers are not.
clferry_compile_by_folder(aticalrt)

foreach(library aticalrt aticalcl)
  target_link_libraries(${library} PUBLIC clferry_cal_headers PRIVATE clferry_cal_common clferry_il)
endforeach()
include(libraries_${CLFERRY_SYSTEM}.cmake)

add_library(clferry_cal INTERFACE)
add_library(clferry::cal ALIAS clferry_cal)
set_target_properties(clferry_cal PROPERTIES EXPORT_NAME cal)
target_link_libraries(clferry_cal INTERFACE aticalrt aticalcl)
install(TARGETS clferry_cal clferry_cal_headers aticalrt aticalcl EXPORT clferry-targets)

clferry_install_pkg_config(clferry-cal.pc.in)

if(CLFERRY_BUILD_TESTS)
  add_subdirectory(tests)
endif()
