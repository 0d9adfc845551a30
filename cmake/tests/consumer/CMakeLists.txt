# A user's project. FIND_CLFERRY is the file with the manual's lines for one way to get clferry.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES C CXX)

add_executable(my_program ../first_stream.cpp)
include(${FIND_CLFERRY})
# The user's choice of OpenCL version must not clash with the package's default.
target_compile_definitions(my_program PRIVATE CL_TARGET_OPENCL_VERSION=300)
target_compile_options(my_program PRIVATE -Wall -Wextra -Werror)

add_executable(old_program ../cal/first_kernel.c)
target_link_libraries(old_program PRIVATE clferry::cal)
