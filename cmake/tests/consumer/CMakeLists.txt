# A user's project. FIND_CLFERRY is the file with the manual's lines for one way to get clferry.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES C CXX)

add_executable(my_program ../first_stream.cpp)
include(${FIND_CLFERRY})
# The user's choice of OpenCL version must not clash with the package's default.
target_compile_definitions(my_program PRIVATE CL_TARGET_OPENCL_VERSION=300)
target_compile_options(my_program PRIVATE -Wall -Wextra -Werror)

# The target of the C interface must not raise the language level.
file(WRITE ${PROJECT_BINARY_DIR}/cpp98.cpp
     "#include <clferry/clferry.h>\nint main() { int concept = !clferry_version(); return concept; }\n")
add_executable(cpp98_program ${PROJECT_BINARY_DIR}/cpp98.cpp)
set_target_properties(cpp98_program PROPERTIES CXX_STANDARD 98)
target_link_libraries(cpp98_program PRIVATE clferry::c)

add_executable(old_program ../cal/first_kernel.c)
target_link_libraries(old_program PRIVATE clferry::cal)
