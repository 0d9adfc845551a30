# AMD IL to OpenCL C. Text to text: it needs neither a device nor the rest of the project.
add_library(clferry_il STATIC src/format.cpp)
target_include_directories(clferry_il PUBLIC include)
target_link_libraries(clferry_il PRIVATE fmt::fmt)
