# A user's project. PROGRAM is its one source file.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

find_package(clferry 1.0 REQUIRED)

add_executable(consumer ${PROGRAM})
target_link_libraries(consumer PRIVATE clferry::clferry)
# The user's choice of OpenCL version must not clash with the package's default.
target_compile_definitions(consumer PRIVATE CL_TARGET_OPENCL_VERSION=300)
target_compile_options(consumer PRIVATE -Wall -Wextra -Werror)
