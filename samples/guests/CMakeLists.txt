# Samples that work with other projects' libraries. Each is left out where its library is missing.

# clferry_add_guest_sample(<name> SOURCES <file>... [LIBRARIES <target>...] [RUNS <run>...]
#                          [TEST_ARGUMENTS <word>...] [ENVIRONMENT <VAR=value>...])
#
# As clferry_add_sample, with further arguments and an environment for its test.
function(clferry_add_guest_sample name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;RUNS;TEST_ARGUMENTS;ENVIRONMENT")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE clferry_command_line ${arg_LIBRARIES})
  if(CLFERRY_BUILD_TESTS)
    clferry_add_device_test(
      samples.${name} COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/tests/${name}_test.sh
                              $<TARGET_FILE:${name}> ${arg_TEST_ARGUMENTS}
      ENVIRONMENT ${arg_ENVIRONMENT} ONLY plain ${arg_RUNS} LABELS plain)
  endif()
endfunction()

clferry_add_guest_sample(boost_compute_guest SOURCES boost_compute_guest.cpp
                         LIBRARIES Boost::headers RUNS nvidia)

find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(FFmpeg QUIET IMPORTED_TARGET libavformat>=59 libavcodec libavutil libswscale)
endif()
if(FFmpeg_FOUND)
  clferry_add_guest_sample(
    sharpen_video SOURCES sharpen_video/decoder.cpp sharpen_video/main.cpp
    LIBRARIES PkgConfig::FFmpeg)
else()
  message(STATUS "No FFmpeg libraries: sharpen_video is left out")
endif()

# Halide's own CMake package would also need LLVM's. Debian puts the version in the names.
find_path(Halide_INCLUDE_DIR Halide.h PATH_SUFFIXES halide halide17 halide14)
find_library(Halide_LIBRARY NAMES Halide Halide17 Halide14)
if(Halide_INCLUDE_DIR AND Halide_LIBRARY AND NOT CMAKE_CROSSCOMPILING)
  add_executable(halide_blur_generator halide_blur/generator.cpp)
  target_include_directories(halide_blur_generator SYSTEM PRIVATE ${Halide_INCLUDE_DIR})
  target_link_libraries(halide_blur_generator PRIVATE ${Halide_LIBRARY})
  target_compile_options(halide_blur_generator PRIVATE -O0)
  set_target_properties(halide_blur_generator PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
  add_custom_command(OUTPUT blur.o blur.h COMMAND halide_blur_generator
                     DEPENDS halide_blur_generator)

  clferry_add_guest_sample(halide_blur SOURCES halide_blur/main.cpp blur.o blur.h
                           LIBRARIES Threads::Threads ${CMAKE_DL_LIBS} RUNS nvidia)
  target_include_directories(halide_blur SYSTEM PRIVATE ${Halide_INCLUDE_DIR}
                                                        ${CMAKE_CURRENT_BINARY_DIR})
else()
  message(STATUS "No Halide: halide_blur is left out")
endif()

if(MPI_CXX_FOUND)
  clferry_add_guest_sample(
    halo_exchange SOURCES halo_exchange.cpp LIBRARIES MPI::MPI_CXX
    TEST_ARGUMENTS ${CLFERRY_MPI_LAUNCHER} ENVIRONMENT ${CLFERRY_MPI_TEST_ENVIRONMENT})
endif()
