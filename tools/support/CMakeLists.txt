# What the clferry command, the samples and the benchmarks share. Not installed.

add_library(clferry_support INTERFACE)
target_include_directories(clferry_support INTERFACE include)
target_link_libraries(clferry_support INTERFACE clferry::clferry fmt::fmt Threads::Threads)

find_package(Boost CONFIG REQUIRED COMPONENTS program_options)
add_library(clferry_command_line STATIC command_line.cpp system.cpp text.cpp)
target_link_libraries(clferry_command_line PUBLIC clferry_support PRIVATE Boost::program_options)

add_library(clferry_timeline STATIC drawing.cpp timeline.cpp)
target_link_libraries(clferry_timeline PUBLIC clferry_command_line PRIVATE nlohmann_json::nlohmann_json)
