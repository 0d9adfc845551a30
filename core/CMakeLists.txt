# The object library lets the tests reach the pure functions, which libclferry does not export.
add_library(
  clferry_objects OBJECT
  src/api/batches.cpp
  src/api/buffer.cpp
  src/api/c/copies.cpp
  src/api/c/engine.cpp
  src/api/c/entry_point.cpp
  src/api/c/event.cpp
  src/api/c/frame.cpp
  src/api/c/launch.cpp
  src/api/c/memory.cpp
  src/api/c/sharing.cpp
  src/api/c/stream.cpp
  src/api/copies.cpp
  src/api/core.cpp
  src/api/engine.cpp
  src/api/event.cpp
  src/api/exchange.cpp
  src/api/files.cpp
  src/api/frame.cpp
  src/api/frame_copies.cpp
  src/api/frame_pipeline.cpp
  src/api/image.cpp
  src/api/kernel.cpp
  src/api/launch.cpp
  src/api/mirrored_buffer.cpp
  src/api/peer.cpp
  src/api/pinned_memory.cpp
  src/api/sharing/adapter.cpp
  src/api/sharing/external_memory.cpp
  src/api/sharing/handover_operation.cpp
  src/api/sharing/import.cpp
  src/api/sharing/resource_shape.cpp
  src/api/sharing/shared_resource.cpp
  src/api/sharing/view.cpp
  src/api/streams.cpp
  src/base/copy_loops.cpp
  src/base/environment.cpp
  src/base/error.cpp
  src/base/logger.cpp
  src/base/names.cpp
  src/base/process.cpp
  src/base/process_hooks_${CLFERRY_SYSTEM}.cpp
  src/base/size.cpp
  src/base/system_${CLFERRY_SYSTEM}.cpp
  src/base/topology.cpp
  src/base/version.cpp
  src/compute/compute_batch.cpp
  src/compute/fill.cpp
  src/compute/launch.cpp
  src/compute/launch_record.cpp
  src/copy/batch_copy.cpp
  src/copy/copier.cpp
  src/copy/copy_threads.cpp
  src/copy/data_file.cpp
  src/copy/flip_kernel.cpp
  src/copy/helper_kernel.cpp
  src/copy/host_job.cpp
  src/copy/peer_copy.cpp
  src/copy/planned_copy.cpp
  src/copy/scatter_kernel.cpp
  src/copy/scratch_copy.cpp
  src/copy/small_copy_batch.cpp
  src/copy/staging_ring.cpp
  src/copy/transfer.cpp
  src/device/command.cpp
  src/device/copy_command.cpp
  src/device/device.cpp
  src/device/missing_devices.cpp
  src/device/missing_devices_${CLFERRY_SYSTEM}.cpp
  src/device/program.cpp
  src/device/properties.cpp
  src/device/queues.cpp
  src/device/quirks.cpp
  src/device/selection.cpp
  src/device/settings.cpp
  src/memory/device_memory.cpp
  src/memory/driver_memory.cpp
  src/memory/host_claim.cpp
  src/memory/ownership.cpp
  src/memory/pinned_budget.cpp
  src/memory/pinned_pool.cpp
  src/memory/pinned_registry.cpp
  src/memory/storage.cpp
  src/plan/batch_plan.cpp
  src/plan/copy_plan.cpp
  src/plan/endpoint.cpp
  src/plan/frame_shape.cpp
  src/plan/launch_plan.cpp
  src/plan/layout.cpp
  src/plan/pitched_rules.cpp
  src/plan/stream_plan.cpp
  src/plan/stream_ports.cpp
  src/plan/tuning.cpp
  src/stream/chunk_slot.cpp
  src/stream/counted_output.cpp
  src/stream/frame_graph.cpp
  src/stream/pipeline.cpp
  src/stream/port.cpp
  src/stream/producer_window.cpp
  src/stream/stream.cpp
  src/work/callback_threads.cpp
  src/work/operation.cpp
  src/work/operation_group.cpp
  src/work/scheduler.cpp
  src/work/trace.cpp
  src/work/trace_file.cpp
)
target_include_directories(clferry_objects PUBLIC include src)
target_compile_definitions(clferry_objects PUBLIC CL_TARGET_OPENCL_VERSION=120
                           PRIVATE CLFERRY_BUILDING_LIBRARY CLFERRY_VERSION="${PROJECT_VERSION}"
                                   _FILE_OFFSET_BITS=64)
target_link_libraries(clferry_objects PUBLIC OpenCL::OpenCL Threads::Threads fmt::fmt Boost::headers
                             $<$<PLATFORM_ID:Windows>:ntdll>
                      PRIVATE nlohmann_json::nlohmann_json)
find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(CLFERRY_HWLOC QUIET IMPORTED_TARGET hwloc>=2.5)
endif()
if(CLFERRY_HWLOC_FOUND)
  target_compile_definitions(clferry_objects PUBLIC CLFERRY_HAS_HWLOC)
  target_link_libraries(clferry_objects PUBLIC PkgConfig::CLFERRY_HWLOC)
endif()
# The library links no graphics API, and needs only their headers.
if(CLFERRY_VULKAN_HEADERS)
  target_include_directories(clferry_objects SYSTEM PRIVATE ${CLFERRY_VULKAN_HEADERS})
  target_sources(
    clferry_objects
    PRIVATE src/api/c/vulkan.cpp src/api/sharing/vulkan.cpp src/api/sharing/vulkan_functions.cpp
            src/api/sharing/vulkan_export_${CLFERRY_SYSTEM}.cpp src/api/sharing/vulkan_resource.cpp)
else()
  clferry_leave_out(vulkan "sharing with Vulkan needs its headers")
endif()
if(WIN32)
  target_sources(
    clferry_objects
    PRIVATE src/api/c/direct3d.cpp src/api/sharing/d3d11.cpp src/api/sharing/d3d11_resource.cpp
            src/api/sharing/d3d12.cpp src/api/sharing/d3d12_resource.cpp src/api/sharing/direct3d.cpp)
  # Without it, mingw calls a COM method that returns a struct in another way than Windows expects.
  target_compile_definitions(clferry_objects PUBLIC WIDL_EXPLICIT_AGGREGATE_RETURNS)
endif()
# Most of the time to compile a file goes into opencl.hpp, so each folder is one unit.
clferry_compile_by_folder(clferry_objects)

add_library(clferry SHARED $<TARGET_OBJECTS:clferry_objects>)
add_library(clferry::clferry ALIAS clferry)
clferry_version_library(clferry)
clferry_export_only(clferry ${CLFERRY_NAMESPACE_SYMBOLS} clferry_*)
# CMake refuses to ask a C++ standard of a folder that has enabled only C.
target_compile_features(clferry INTERFACE $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_20>)
target_include_directories(clferry INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(clferry PUBLIC OpenCL::OpenCL PRIVATE Threads::Threads fmt::fmt
                      $<$<PLATFORM_ID:Windows>:ntdll>
                      $<TARGET_NAME_IF_EXISTS:PkgConfig::CLFERRY_HWLOC>)
# The exit and fork handlers must outlive a dlclose.
clferry_keep_loaded(clferry)
target_compile_definitions(
  clferry INTERFACE CLFERRY_DEFAULT_OPENCL_VERSION=120
  $<BUILD_INTERFACE:$<$<BOOL:$<TARGET_PROPERTY:CLFERRY_OWN_TARGET>>:CL_TARGET_OPENCL_VERSION=120>>)

# The same library for C and for C++ before 20: this target leaves the language level alone.
add_library(clferry_c INTERFACE)
add_library(clferry::c ALIAS clferry_c)
set_target_properties(clferry_c PROPERTIES EXPORT_NAME c)
target_link_libraries(clferry_c INTERFACE $<LINK_ONLY:clferry> OpenCL::OpenCL)
target_include_directories(clferry_c INTERFACE $<TARGET_PROPERTY:clferry,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(clferry_c INTERFACE CLFERRY_DEFAULT_OPENCL_VERSION=120)

install(TARGETS clferry clferry_c EXPORT clferry-targets)
install(DIRECTORY include/clferry TYPE INCLUDE)
clferry_install_pkg_config(clferry.pc.in)

if(CLFERRY_BUILD_TESTS)
  add_subdirectory(tests)
endif()
