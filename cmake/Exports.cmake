# What a shared library shows to the dynamic linker: its name and its symbols.

# Functions, member functions, virtual tables and type information in namespace clferry. They are
# matched by mangled name, because a readable one may start with a return type from that namespace.
set(CLFERRY_NAMESPACE_SYMBOLS _ZN7clferry* _ZN[KRO]7clferry* _ZNK[RO]7clferry* _ZT[VIS]N7clferry*)

# clferry_export_only(<target> <pattern>...)
#
# Hides every symbol that matches no pattern. Hidden visibility alone leaves the instances of the
# standard library's templates exported. A DLL exports nothing unasked, and needs no such list.
function(clferry_export_only target)
  if(WIN32)
    return()
  endif()
  list(JOIN ARGN "; " patterns)
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "{ global: ${patterns}; local: *; };\n")
  target_link_options(${target} PRIVATE LINKER:--version-script=${script})
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
endfunction()

# clferry_keep_loaded(<target>)
#
# Keeps dlclose from unloading a library. A DLL does that for itself, in process_hooks_windows.cpp.
function(clferry_keep_loaded target)
  target_link_options(${target} PRIVATE $<$<NOT:$<PLATFORM_ID:Windows>>:LINKER:-z,nodelete>)
endfunction()

function(clferry_version_library target)
  set_target_properties(${target} PROPERTIES VERSION ${PROJECT_VERSION}
                                             SOVERSION ${CLFERRY_ABI_VERSION})
endfunction()
