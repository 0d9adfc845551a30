# What every target of the project shares: language level, warnings, output folders, run path.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# What differs between systems is in files whose names end in _linux or _windows.
if(WIN32)
  set(CLFERRY_SYSTEM windows)
else()
  set(CLFERRY_SYSTEM linux)
endif()

# A native build is one on Linux, for the same system. Only there can the tests use the system's
# Python, libraries and OpenCL layers.
if(WIN32 OR CMAKE_CROSSCOMPILING)
  set(CLFERRY_NATIVE OFF)
else()
  set(CLFERRY_NATIVE ON)
endif()

# Tells the project's targets from those of a project that includes it.
set(CLFERRY_OWN_TARGET ON)
define_property(TARGET PROPERTY CLFERRY_OWN_TARGET INITIALIZE_FROM_VARIABLE CLFERRY_OWN_TARGET)

# The build tree has the layout of an installation, so programs find the libraries the same way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR})
file(RELATIVE_PATH CLFERRY_BIN_TO_LIB ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
list(PREPEND CMAKE_INSTALL_RPATH "$ORIGIN" "$ORIGIN/${CLFERRY_BIN_TO_LIB}")
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion)
if(CLFERRY_WERROR)
  add_compile_options(-Werror)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 reports overlaps that do not exist in std::string's operator+ (GCC bug 105329).
  add_compile_options(-Wno-restrict)
endif()
if(CLFERRY_SANITIZE)
  add_compile_options(-fsanitize=${CLFERRY_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${CLFERRY_SANITIZE})
  # A sanitizer misses an index that is past the end of a vector but within other memory.
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
endif()

# clferry_leave_out(<name> <reason>)
#
# Reports a part that is not built because an optional package is missing, both while configuring
# and as a skipped test of that name.
function(clferry_leave_out name reason)
  message(STATUS "${name} is left out: ${reason}")
  if(CLFERRY_BUILD_TESTS)
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "Skipped: ${reason}.")
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
  endif()
endfunction()

# clferry_compile_as_one_unit(<target>...)
#
# Parsing the shared headers is most of what a small file costs the compiler and clang-tidy.
# File-local names must be unique within such a target.
function(clferry_compile_as_one_unit)
  set_target_properties(${ARGN} PROPERTIES UNITY_BUILD ${CLFERRY_UNITY_BUILD}
                                           UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# clferry_compile_by_folder(<target>)
#
# The same for a large target, with one unit for each folder of its sources.
function(clferry_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${CLFERRY_UNITY_BUILD}
                                             UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
  endforeach()
endfunction()
