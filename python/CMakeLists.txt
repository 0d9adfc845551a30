# The Python package needs no compiling. Each copy of it gets a library.txt, which says where
# libclferry is, relative to the package.

set(CLFERRY_PYTHON_DIR "" CACHE STRING
    "Where to install the Python package, relative to the prefix; empty asks Python")

file(GLOB files CONFIGURE_DEPENDS clferry/*.py clferry/py.typed)
if(WIN32)
  set(library ${CMAKE_INSTALL_BINDIR}/$<TARGET_FILE_NAME:clferry>)
else()
  set(library ${CMAKE_INSTALL_LIBDIR}/$<TARGET_SONAME_FILE_NAME:clferry>)
endif()

# With <build>/python in PYTHONPATH, Python uses the library of the build tree.
set(package ${CMAKE_CURRENT_BINARY_DIR}/clferry)
file(GENERATE OUTPUT ${package}/library.txt CONTENT "../../${library}\n")
add_custom_target(clferry_python ALL ${CMAKE_COMMAND} -E copy_if_different ${files} ${package})
add_dependencies(clferry_python clferry)

install(CODE "
  include([[${CMAKE_CURRENT_SOURCE_DIR}/Install.cmake]])
  clferry_install_python([[${CLFERRY_PYTHON_DIR}]] [[${library}]] [[${files}]])")

# What setup.py adds to the package in a wheel.
install(TARGETS clferry
        LIBRARY DESTINATION clferry NAMELINK_SKIP COMPONENT wheel EXCLUDE_FROM_ALL
        RUNTIME DESTINATION clferry COMPONENT wheel EXCLUDE_FROM_ALL
        ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(CODE "
  include([[${CMAKE_CURRENT_SOURCE_DIR}/Install.cmake]])
  clferry_complete_wheel([[$<TARGET_FILE:clferry>]])" COMPONENT wheel EXCLUDE_FROM_ALL)

if(CLFERRY_BUILD_TESTS)
  add_subdirectory(tests)
endif()
