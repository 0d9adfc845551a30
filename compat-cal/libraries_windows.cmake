# How the two CAL libraries are linked on Windows. Each must work when it alone is copied beside a
# program, so each holds the engine and the C++ runtime.

# An object file asks for its exports in a section, which this copy of the engine loses.
add_library(clferry_static STATIC $<TARGET_OBJECTS:clferry_objects>)
target_link_libraries(clferry_static PUBLIC OpenCL::OpenCL ntdll)
add_custom_command(TARGET clferry_static POST_BUILD
                   COMMAND ${CMAKE_OBJCOPY} --remove-section .drectve $<TARGET_FILE:clferry_static>)

add_library(clferry_cal_images OBJECT common/image_registry.cpp)
target_link_libraries(clferry_cal_images PRIVATE clferry_cal_common)

set(width)
if(CMAKE_SIZEOF_VOID_P EQUAL 8)
  set(width 64)
endif()

# clferry_link_cal_dll(<rt or cl> <pattern of its functions> <header>)
function(clferry_link_cal_dll part pattern header)
  set(library atical${part})
  clferry_function_symbols(functions ${pattern} ${CMAKE_CURRENT_SOURCE_DIR}/include/${header})
  clferry_write_def(${CMAKE_CURRENT_BINARY_DIR}/${library}.def ${functions})
  target_sources(${library} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${library}.def)
  set_target_properties(${library} PROPERTIES PREFIX "" OUTPUT_NAME ${library}${width})
  target_link_libraries(${library} PRIVATE clferry_cal_images clferry_cal_common clferry_static)
  target_link_options(${library} PRIVATE -static)

  # Programs from before 2009 ask for this name.
  set(old_name amdcal${part}${width}.dll)
  add_custom_command(
    TARGET ${library} POST_BUILD
    COMMAND ${CMAKE_STRIP} $<TARGET_FILE:${library}> -o ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${old_name})
  install(PROGRAMS ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${old_name} TYPE BIN)
endfunction()

clferry_link_cal_dll(rt "cal[A-Z][A-Za-z0-9]+" cal_ext.h)
clferry_link_cal_dll(cl "calcl[A-Z][A-Za-z0-9]+" calcl_ext.h)

if(CMAKE_SIZEOF_VOID_P EQUAL 4)
  foreach(library aticalrt aticalcl)
    target_sources(${library} PRIVATE common/unwinder_windows.cpp)
    target_link_options(${library} PRIVATE "LINKER:--defsym=_clferry_unwinding_tables=ADDR(.eh_frame)")
  endforeach()
endif()
