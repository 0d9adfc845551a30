# The dependencies of a build with one of cmake/toolchains/, for whose targets the host has no
# packages. Most are only headers, which serve any target.

set(cross ${PROJECT_BINARY_DIR}/cross)

# The host's include folder itself would bring its C library.
file(MAKE_DIRECTORY ${cross}/include)
foreach(header CL/opencl.hpp boost/version.hpp fmt/format.h nlohmann/json.hpp vulkan/vulkan_core.h
               vk_video/vulkan_video_codecs_common.h)
  cmake_path(GET header PARENT_PATH folder)
  find_path(CLFERRY_HOST_${folder} ${header} PATHS /usr/local/include /usr/include
            NO_CMAKE_FIND_ROOT_PATH REQUIRED)
  file(CREATE_LINK ${CLFERRY_HOST_${folder}}/${folder} ${cross}/include/${folder} SYMBOLIC)
endforeach()
include_directories(SYSTEM ${cross}/include)
set(CLFERRY_VULKAN_HEADERS ${cross}/include)
add_library(Boost::headers INTERFACE IMPORTED GLOBAL)
add_library(nlohmann_json::nlohmann_json INTERFACE IMPORTED GLOBAL)

add_library(fmt::fmt INTERFACE IMPORTED GLOBAL)
target_compile_definitions(fmt::fmt INTERFACE FMT_HEADER_ONLY)

# OpenCL's loader comes with the user's driver. The linker needs only the names of its functions.
clferry_function_symbols(functions "cl[A-Z][A-Za-z0-9]+" ${cross}/include/CL/cl.h
                         FLAGS -I${cross}/include -DCL_TARGET_OPENCL_VERSION=300)
add_library(OpenCL::OpenCL INTERFACE IMPORTED GLOBAL)
if(WIN32)
  list(JOIN functions "\n" lines)
  file(CONFIGURE OUTPUT ${cross}/OpenCL.def CONTENT "LIBRARY OpenCL.dll\nEXPORTS\n${lines}\n" @ONLY)
  set(loader ${cross}/OpenCL.lib)
  set(make_loader ${CMAKE_DLLTOOL} --kill-at --input-def OpenCL.def --output-lib ${loader})
else()
  list(TRANSFORM functions REPLACE ".+" "void \\0(void) {}\n")
  string(JOIN "" source ${functions})
  file(CONFIGURE OUTPUT ${cross}/OpenCL.c CONTENT "${source}")
  set(loader ${cross}/libOpenCL.so.1)
  set(make_loader ${CMAKE_C_COMPILER} -m32 -shared -Wl,-soname,libOpenCL.so.1 OpenCL.c -o ${loader})
  # Given by its path, the library would get into the programs' run paths.
  add_link_options(-L${cross} LINKER:-rpath-link,${cross})
endif()
if(NOT EXISTS ${loader} OR ${cross}/include/CL/cl.h IS_NEWER_THAN ${loader})
  execute_process(COMMAND ${make_loader} WORKING_DIRECTORY ${cross} COMMAND_ERROR_IS_FATAL ANY)
endif()
target_link_libraries(OpenCL::OpenCL INTERFACE $<IF:$<BOOL:${WIN32}>,${loader},-l:libOpenCL.so.1>)

# clferry_add_dependency(<target> <name>)
#
# A static library from the sources that scripts/fetch-sources has put in the user's cache folder.
function(clferry_add_dependency target name)
  execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/fetch-sources ${name}
                  OUTPUT_VARIABLE root OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  file(GLOB sources ${root}/src/*.cpp ${root}/src/*.cc)
  list(FILTER sources EXCLUDE REGEX "_main\\.cc$")
  add_library(${target} STATIC ${sources})
  if(EXISTS ${root}/include)
    target_include_directories(${target} SYSTEM PUBLIC ${root}/include)
  endif()
  # Neither does any work that is timed.
  target_compile_options(${target} PRIVATE -O0 -w)
endfunction()

if(CLFERRY_BUILD_TOOLS OR CLFERRY_BUILD_SAMPLES OR CLFERRY_BUILD_BENCHMARKS)
  clferry_add_dependency(clferry_program_options program_options)
  clferry_compile_as_one_unit(clferry_program_options)
  add_library(Boost::program_options ALIAS clferry_program_options)
endif()

if(CLFERRY_BUILD_BENCHMARKS)
  clferry_add_dependency(clferry_google_benchmark benchmark)
  target_compile_definitions(clferry_google_benchmark PUBLIC BENCHMARK_STATIC_DEFINE
                             PRIVATE HAVE_STD_REGEX HAVE_STEADY_CLOCK BENCHMARK_VERSION="")
  target_link_libraries(clferry_google_benchmark PRIVATE $<$<PLATFORM_ID:Windows>:shlwapi>)
  add_library(benchmark::benchmark ALIAS clferry_google_benchmark)
endif()

if(CLFERRY_BUILD_TESTS)
  find_path(CLFERRY_GOOGLETEST_SOURCES googlemock/src/gmock-all.cc PATHS /usr/src/googletest
            NO_CMAKE_FIND_ROOT_PATH REQUIRED DOC "The sources of GoogleTest")
  set(parts ${CLFERRY_GOOGLETEST_SOURCES}/googletest ${CLFERRY_GOOGLETEST_SOURCES}/googlemock)
  list(TRANSFORM parts APPEND /include OUTPUT_VARIABLE headers)
  add_library(clferry_gmock STATIC ${CLFERRY_GOOGLETEST_SOURCES}/googletest/src/gtest-all.cc
                                   ${CLFERRY_GOOGLETEST_SOURCES}/googlemock/src/gmock-all.cc)
  add_library(GTest::gmock ALIAS clferry_gmock)
  target_include_directories(clferry_gmock SYSTEM PUBLIC ${headers} PRIVATE ${parts})
  target_compile_options(clferry_gmock PRIVATE -O0 -w)
  clferry_compile_as_one_unit(clferry_gmock)
endif()
