# What `clferry check` measures, and what it makes of that.
add_library(clferry_check STATIC measure.cpp overlap.cpp pattern.cpp pci.cpp report.cpp verdict.cpp)
target_link_libraries(clferry_check PUBLIC clferry_command_line PRIVATE nlohmann_json::nlohmann_json)
clferry_compile_as_one_unit(clferry_check)
