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
install(TARGETS clferry_cal_headers EXPORT clferry-targets)

if(CLFERRY_BUILD_TESTS)
  add_subdirectory(tests)
endif()
