# What `clferry trace` reads from a trace, and what it works out.
add_library(clferry_trace STATIC analysis.cpp figures.cpp reader.cpp)
target_link_libraries(clferry_trace PUBLIC clferry_timeline PRIVATE nlohmann_json::nlohmann_json)
clferry_compile_as_one_unit(clferry_trace)
