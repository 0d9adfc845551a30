# A user's project that enables only C. FIND_CLFERRY is as in consumer/.
cmake_minimum_required(VERSION 3.25)
project(c_consumer LANGUAGES C)
add_compile_options(-Wall -Wextra -Werror -pedantic-errors)

add_executable(my_program ../first_stream_c.c)
include(${FIND_CLFERRY})

add_executable(with_c_target ../first_stream_c.c)
target_link_libraries(with_c_target PRIVATE clferry::c)
