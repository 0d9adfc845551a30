# What the clferry command, the samples and the benchmarks share. Not installed.

add_library(clferry_support INTERFACE)
target_include_directories(clferry_support INTERFACE include)
target_link_libraries(clferry_support INTERFACE clferry::clferry fmt::fmt Threads::Threads)

if(NOT TARGET Boost::program_options)
  find_package(Boost CONFIG REQUIRED COMPONENTS program_options)
endif()
add_library(clferry_command_line STATIC command_line.cpp system_${CLFERRY_SYSTEM}.cpp text.cpp)
clferry_compile_as_one_unit(clferry_command_line)
target_link_libraries(clferry_command_line PUBLIC clferry_support PRIVATE Boost::program_options)

add_library(clferry_timeline STATIC drawing.cpp timeline.cpp)
target_link_libraries(clferry_timeline PUBLIC clferry_command_line PRIVATE nlohmann_json::nlohmann_json)

if(CLFERRY_NATIVE AND CLFERRY_VULKAN_HEADERS)
  find_package(Vulkan QUIET)
  if(Vulkan_FOUND)
    add_library(clferry_vulkan_session STATIC vulkan_session.cpp)
    target_link_libraries(clferry_vulkan_session PUBLIC clferry_support Vulkan::Vulkan)
  else()
    clferry_leave_out(vulkan "the Vulkan sample, tests and benchmark need its loader")
  endif()
endif()
