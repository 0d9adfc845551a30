clferry_add_test(
  package.install
  COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR}
          ${CMAKE_INSTALL_LIBDIR} ${PROJECT_SOURCE_DIR}/samples/first_stream.cpp
  ENVIRONMENT CXX=${CMAKE_CXX_COMPILER}
  LABELS plain)
