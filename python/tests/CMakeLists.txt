# A Python that was not built for a sanitizer cannot load a library that was.
if(CLFERRY_SANITIZE)
  return()
endif()

# The distribution's packages belong to the distribution's Python, which need not be first in PATH.
function(clferry_has_python_packages result python)
  execute_process(COMMAND ${python} -c "import numpy, pytest" RESULT_VARIABLE failed ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(CLFERRY_TEST_PYTHON python3 VALIDATOR clferry_has_python_packages)
if(NOT CLFERRY_TEST_PYTHON)
  clferry_leave_out(python "the tests of the Python package need a Python with NumPy and pytest")
  return()
endif()

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python PYTHONDONTWRITEBYTECODE=1
                PYOPENCL_NO_CACHE=1 CC=${CMAKE_C_COMPILER})
clferry_add_device_test(
  python.package ONLY plain nvidia ENVIRONMENT ${environment}
  COMMAND ${CLFERRY_TEST_PYTHON} -m pytest -q -rs -p no:cacheprovider
          -W error::pytest.PytestUnraisableExceptionWarning ${here})
clferry_add_device_test(
  python.sample ONLY plain ENVIRONMENT ${environment}
  COMMAND sh ${PROJECT_SOURCE_DIR}/samples/tests/first_stream_test.sh ${CLFERRY_TEST_PYTHON}
          ${PROJECT_SOURCE_DIR}/samples/first_stream.py)
clferry_add_test(
  python.installing COMMAND sh ${here}/installing_test.sh ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR}
                            ${CLFERRY_TEST_PYTHON})
set_tests_properties(python.installing PROPERTIES RESOURCE_LOCK build_folder)
