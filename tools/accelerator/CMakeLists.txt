# The layer, in lib/clferry/, and the loader shim, in lib/clferry/loader/: both off the library
# path until `clferry run --accelerate` puts them there.
set(layer_dir ${CMAKE_INSTALL_LIBDIR}/clferry)
set(layer_file ${CMAKE_SHARED_MODULE_PREFIX}clferry_accelerator${CMAKE_SHARED_MODULE_SUFFIX})
set(shared_names CLFERRY_LAYER_FILE="${layer_file}"
                 CLFERRY_LOADER_VARIABLE="CLFERRY_INTERNAL_OPENCL_LOADER")

# What the layer and the clferry command share.
add_library(clferry_accelerator_counters STATIC counters.cpp)
target_compile_definitions(clferry_accelerator_counters INTERFACE ${shared_names})

add_library(
  clferry_accelerator MODULE
  background_work.cpp
  buffer_creation.cpp
  copy.cpp
  copy_calls.cpp
  copy_worker.cpp
  device_commands.cpp
  engines.cpp
  events.cpp
  host_memory.cpp
  layer.cpp
  memory.cpp
  profiler.cpp
  queue_lock.cpp
  queues.cpp
  staging_blocks.cpp
  take_over.cpp
  transfer.cpp
  write_run.cpp)
target_link_libraries(clferry_accelerator PRIVATE clferry_accelerator_counters clferry::clferry Threads::Threads)
set_target_properties(
  clferry_accelerator PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${layer_dir}
                                 INSTALL_RPATH "$ORIGIN/..")
clferry_compile_as_one_unit(clferry_accelerator)
clferry_export_only(clferry_accelerator clGetLayerInfo clInitLayer clInitLayerWithProperties)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/loader/exports.map)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${exports})
file(READ ${exports} export_text)
string(REGEX MATCHALL "cl[A-Z][A-Za-z0-9]+" entries "${export_text}")
list(TRANSFORM entries REPLACE "(.+)" "CLFERRY_ENTRY(\\1)\n")
list(JOIN entries "" entries)
file(CONFIGURE OUTPUT entries.inc CONTENT "${entries}")

add_library(clferry_loader_shim SHARED loader/shim.cpp)
target_include_directories(clferry_loader_shim PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(clferry_loader_shim SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_compile_definitions(clferry_loader_shim PRIVATE ${shared_names})
# The resolvers of indirect functions run before a sanitizer's runtime has started.
target_compile_options(clferry_loader_shim PRIVATE -fno-sanitize=all)
target_compile_options(clferry_loader_shim PRIVATE -Wno-deprecated-declarations)
target_link_options(clferry_loader_shim PRIVATE LINKER:--version-script=${exports})
target_link_libraries(clferry_loader_shim PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(
  clferry_loader_shim
  PROPERTIES OUTPUT_NAME OpenCL SOVERSION 1 CXX_VISIBILITY_PRESET default LINK_DEPENDS ${exports}
             LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${layer_dir}/loader)

foreach(target clferry_accelerator clferry_loader_shim)
  # Both must know every function that a program may call.
  target_compile_options(${target} PRIVATE -UCL_TARGET_OPENCL_VERSION -DCL_TARGET_OPENCL_VERSION=300)
  # Their threads and callbacks outlive a dlclose.
  target_link_options(${target} PRIVATE LINKER:-z,nodelete)
endforeach()

install(TARGETS clferry_accelerator LIBRARY DESTINATION ${layer_dir})
install(TARGETS clferry_loader_shim LIBRARY DESTINATION ${layer_dir}/loader)

if(CLFERRY_BUILD_TESTS AND CLFERRY_NATIVE)
  add_subdirectory(tests)
endif()
