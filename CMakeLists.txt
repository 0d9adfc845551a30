cmake_minimum_required(VERSION 3.25...4.1)
project(
  clferry
  VERSION 1.0.0
  DESCRIPTION "Host to OpenCL device transfers at the speed of the link"
  LANGUAGES C CXX)

include(CMakeDependentOption)
include(GNUInstallDirs)

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests" ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
endif()
cmake_dependent_option(CLFERRY_BUILD_TESTS "Build clferry's tests" ON
                       "PROJECT_IS_TOP_LEVEL;BUILD_TESTING" OFF)
option(CLFERRY_BUILD_TOOLS "Build the clferry command" ${PROJECT_IS_TOP_LEVEL})
option(CLFERRY_BUILD_SAMPLES "Build the samples" ${PROJECT_IS_TOP_LEVEL})
option(CLFERRY_BUILD_BENCHMARKS "Build clferry_bench" ${PROJECT_IS_TOP_LEVEL})
option(CLFERRY_UNITY_BUILD "Compile several source files as one unit, which is quicker" ON)
option(CLFERRY_WERROR "Treat warnings as errors" OFF)
set(CLFERRY_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined")

# The number in the sonames. Raise it when old binaries would break, as when a public struct grows.
set(CLFERRY_ABI_VERSION 1)

include(cmake/Targets.cmake)
include(cmake/Exports.cmake)
include(cmake/Install.cmake)

find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Boost CONFIG REQUIRED)

if(CLFERRY_BUILD_TESTS)
  enable_testing()
  include(cmake/Testing.cmake)
  add_subdirectory(testing)
endif()
if(CLFERRY_BUILD_TESTS OR CLFERRY_BUILD_SAMPLES OR CLFERRY_BUILD_BENCHMARKS)
  include(cmake/Mpi.cmake)
endif()

add_subdirectory(core)
add_subdirectory(compat-cal)
if(CLFERRY_BUILD_TOOLS OR CLFERRY_BUILD_SAMPLES OR CLFERRY_BUILD_BENCHMARKS)
  add_subdirectory(tools/support)
endif()
if(CLFERRY_BUILD_TOOLS)
  add_subdirectory(tools)
endif()
if(CLFERRY_BUILD_SAMPLES)
  add_subdirectory(samples)
endif()
if(CLFERRY_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(docs)
  include(cmake/Package.cmake)
endif()
if(CLFERRY_BUILD_TESTS)
  add_subdirectory(cmake/tests)
endif()
