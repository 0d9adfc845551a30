# Runs while installing, because `cmake --install --prefix` chooses the prefix only then.

cmake_policy(VERSION 3.25)

# The folder under `prefix` in which a Python looks for packages, relative to the prefix. The
# system's Python is asked first, and then the one in PATH.
function(clferry_find_python_folder result prefix)
  set(ask "import site; print(';'.join([*site.getsitepackages(), site.getusersitepackages()]))")
  foreach(python /usr/bin/python3 python3 python)
    execute_process(COMMAND ${python} -c "${ask}" OUTPUT_VARIABLE folders ERROR_QUIET
                    OUTPUT_STRIP_TRAILING_WHITESPACE)
    foreach(folder IN LISTS folders)
      cmake_path(SET folder NORMALIZE "${folder}")
      cmake_path(RELATIVE_PATH folder BASE_DIRECTORY "${prefix}")
      # The first part rules out a folder of another prefix, such as /usr/local for /usr.
      if(folder MATCHES "^[Ll]ib[^/]*/")
        set(${result} ${folder} PARENT_SCOPE)
        return()
      endif()
    endforeach()
  endforeach()
  # Debian's folder for every version of Python. A .deb gets it, since CPack stages in a new prefix.
  set(${result} lib/python3/dist-packages PARENT_SCOPE)
endfunction()

# Installs `files` as the package, in `folder` if that is not empty.
function(clferry_install_python folder library files)
  cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX NORMALIZE OUTPUT_VARIABLE prefix)
  if(NOT folder)
    clferry_find_python_folder(folder "${prefix}")
  endif()
  cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY "${prefix}")
  cmake_path(ABSOLUTE_PATH library BASE_DIRECTORY "${prefix}")
  file(INSTALL ${files} DESTINATION "${folder}/clferry")

  set(note "${folder}/clferry/library.txt")
  file(RELATIVE_PATH library "${folder}/clferry" "${library}")
  file(WRITE "$ENV{DESTDIR}${note}" "${library}\n")
  file(CHMOD "$ENV{DESTDIR}${note}" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
  set(CMAKE_INSTALL_MANIFEST_FILES ${CMAKE_INSTALL_MANIFEST_FILES} "${note}" PARENT_SCOPE)
endfunction()

# Adds the libraries that a system with OpenCL may lack to the folder of the installed libclferry.
# A wheel cannot hold links, so each library is there once, under the name that is asked for.
function(clferry_complete_wheel library)
  set(package "${CMAKE_INSTALL_PREFIX}/clferry")
  file(GLOB installed "${package}/*")
  foreach(path IN LISTS installed)
    if(IS_SYMLINK "${path}")
      file(REMOVE "${path}")
    endif()
  endforeach()
  file(GET_RUNTIME_DEPENDENCIES LIBRARIES "${library}" RESOLVED_DEPENDENCIES_VAR needed
       PRE_INCLUDE_REGEXES "fmt|hwloc" PRE_EXCLUDE_REGEXES .)
  foreach(path IN LISTS needed)
    cmake_path(GET path FILENAME name)
    file(COPY_FILE "${path}" "${package}/${name}")
  endforeach()
  cmake_path(GET library FILENAME name)
  file(WRITE "${package}/library.txt" "${name}\n")
endfunction()
