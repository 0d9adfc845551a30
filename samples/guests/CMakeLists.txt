# Samples that work with other projects' libraries. Each is left out where its library is missing.

clferry_add_sample(boost_compute_guest LIBRARIES Boost::headers RUNS nvidia)

find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(FFmpeg QUIET IMPORTED_TARGET libavformat>=59 libavcodec libavutil libswscale)
endif()
if(FFmpeg_FOUND)
  clferry_add_sample(
    sharpen_video SOURCES sharpen_video/decoder.cpp sharpen_video/main.cpp
    LIBRARIES PkgConfig::FFmpeg)
  clferry_compile_as_one_unit(sharpen_video)
else()
  clferry_leave_out(samples.sharpen_video "it needs FFmpeg's libraries")
endif()

# Halide's own CMake package would also need LLVM's. Debian puts the version in the names.
find_path(Halide_INCLUDE_DIR Halide.h PATH_SUFFIXES halide halide19 halide17 halide14)
find_library(Halide_LIBRARY NAMES Halide Halide19 Halide17 Halide14)
if(Halide_INCLUDE_DIR AND Halide_LIBRARY AND NOT CMAKE_CROSSCOMPILING)
  add_executable(halide_blur_generator halide_blur/generator.cpp)
  target_include_directories(halide_blur_generator SYSTEM PRIVATE ${Halide_INCLUDE_DIR})
  target_link_libraries(halide_blur_generator PRIVATE ${Halide_LIBRARY})
  target_compile_options(halide_blur_generator PRIVATE -O0)
  set_target_properties(halide_blur_generator PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
  add_custom_command(OUTPUT blur.o blur.h COMMAND halide_blur_generator
                     DEPENDS halide_blur_generator)

  clferry_add_sample(halide_blur SOURCES halide_blur/main.cpp blur.o blur.h
                     LIBRARIES Threads::Threads ${CMAKE_DL_LIBS} RUNS nvidia)
  target_include_directories(halide_blur SYSTEM PRIVATE ${Halide_INCLUDE_DIR}
                                                        ${CMAKE_CURRENT_BINARY_DIR})
else()
  clferry_leave_out(samples.halide_blur "it needs Halide")
endif()

if(TARGET clferry_vulkan_session)
  clferry_add_sample(vulkan_filter LIBRARIES clferry_vulkan_session LABELS vulkan)
endif()

if(MPI_CXX_FOUND)
  clferry_add_sample(
    halo_exchange LIBRARIES MPI::MPI_CXX
    TEST_ARGUMENTS ${CLFERRY_MPI_LAUNCHER} ENVIRONMENT ${CLFERRY_MPI_TEST_ENVIRONMENT})
endif()
