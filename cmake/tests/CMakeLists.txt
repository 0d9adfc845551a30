set(here ${CMAKE_CURRENT_SOURCE_DIR})

if(NOT CLFERRY_NATIVE)
  if(CLFERRY_BUILD_TOOLS AND CLFERRY_BUILD_SAMPLES AND CLFERRY_BUILD_BENCHMARKS)
    math(EXPR bits "8 * ${CMAKE_SIZEOF_VOID_P}")
    clferry_add_test(
      package.${CLFERRY_SYSTEM}${bits} ENVIRONMENT OBJDUMP=${CMAKE_OBJDUMP}
      COMMAND sh ${here}/cross_${CLFERRY_SYSTEM}_test.sh ${CMAKE_CPACK_COMMAND} ${PROJECT_BINARY_DIR} ${bits})
  endif()
  return()
endif()

# Only the test of the Windows package compiles it. Here it meets the warnings and the linters.
add_library(msvc_client OBJECT msvc_client.c)
target_link_libraries(msvc_client PRIVATE clferry::c clferry_cal_headers)

clferry_add_test(
  package.fetch_content LABELS plain
  COMMAND sh ${here}/fetch_content_test.sh ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR})

# The manual's commands for installing switch the tests off, and must then need none of their packages.
clferry_add_test(
  package.without_tests LABELS plain
  COMMAND ${CMAKE_COMMAND} --fresh -S ${PROJECT_SOURCE_DIR} -B without_tests -DBUILD_TESTING=OFF
          -DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON -DCMAKE_DISABLE_FIND_PACKAGE_Python3=ON)

if(NOT CLFERRY_BUILD_TOOLS)
  message(STATUS "No clferry command: the tests of the packages are left out")
  return()
endif()

clferry_add_test(package.exports LABELS plain
                 COMMAND sh ${here}/exports.sh check ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
add_custom_target(update_exports sh ${here}/exports.sh update ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
add_dependencies(update_exports clferry aticalrt aticalcl clferry_cal_redirector clferry_accelerator
                 clferry_loader_shim)

foreach(kind tarball deb)
  clferry_add_test(
    package.${kind} LABELS plain
    COMMAND sh ${here}/${kind}_test.sh ${CMAKE_COMMAND} ${CMAKE_CPACK_COMMAND} ${PROJECT_BINARY_DIR}
            ${CMAKE_INSTALL_LIBDIR} $<TARGET_FILE:accelerator_loading_client>
    ENVIRONMENT CC=${CMAKE_C_COMPILER} CXX=${CMAKE_CXX_COMPILER})
  # CPack runs the build tool and writes a manifest in the build folder.
  set_tests_properties(package.${kind} PROPERTIES RESOURCE_LOCK build_folder)
endforeach()
