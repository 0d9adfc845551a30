add_library(clferry SHARED src/version.cpp)
add_library(clferry::clferry ALIAS clferry)
set_target_properties(clferry PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION
                                                                    ${PROJECT_VERSION_MAJOR})
target_compile_features(clferry PUBLIC cxx_std_20)
target_include_directories(clferry PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                          $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_definitions(clferry PUBLIC CL_TARGET_OPENCL_VERSION=120 PRIVATE CLFERRY_VERSION="${PROJECT_VERSION}")
target_link_libraries(clferry PUBLIC OpenCL::OpenCL)
