# What every target shares in a build for Windows.

add_compile_definitions(NOMINMAX WIN32_LEAN_AND_MEAN _WIN32_WINNT=0x0601)
# A unity unit has more sections than the ordinary object format can count.
add_compile_options(-Wa,-mbig-obj)
# Microsoft's linker and mingw's both find an import library under this name.
set(CMAKE_IMPORT_LIBRARY_PREFIX "")
set(CMAKE_IMPORT_LIBRARY_SUFFIX .lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})

# libclferry.dll and a C++ program must share one C++ runtime: exceptions pass between them, and an
# Event asks whether its owner is unwinding. So the compiler's DLLs go beside the programs.
file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
set(unwinder libgcc_s_seh-1.dll)
if(CMAKE_SIZEOF_VOID_P EQUAL 4)
  set(unwinder libgcc_s_dw2-1.dll)
endif()
foreach(name libstdc++-6.dll libwinpthread-1.dll ${unwinder})
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${name} OUTPUT_VARIABLE original
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(copy ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name})
  if(${original} IS_NEWER_THAN ${copy})
    execute_process(COMMAND ${CMAKE_STRIP} ${original} -o ${copy} COMMAND_ERROR_IS_FATAL ANY)
  endif()
  install(FILES ${copy} TYPE BIN)
endforeach()
