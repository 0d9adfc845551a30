# How a test that uses an OpenCL device is declared.

# clferry_add_device_test(<name> COMMAND <word>... [ENVIRONMENT <VAR=value>...] [LABELS <label>...]
#                         [ONLY <run>...] [SKIP <run>...])
#
# One CTest entry, <name>.<run>, for each of these runs:
#   plain, staged      the real driver, with the label `driver`; the second with CLFERRY_PATH=staged
#   discrete, nvidia, amd, aligned-apu, freezing-apu, rocm, rocm-apu, mesa
#                      the strict driver with that device model, with the label `strict`
#
# The strict driver is part of a native build alone, so any other has only the first two.
# Without ONLY, a sanitizer build keeps just the runs that between them reach all the product's code.
function(clferry_add_device_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "COMMAND;ENVIRONMENT;LABELS;ONLY;SKIP")
  set(runs plain staged discrete nvidia amd aligned-apu freezing-apu rocm rocm-apu mesa)
  foreach(run IN LISTS arg_ONLY arg_SKIP)
    if(NOT run IN_LIST runs)
      message(FATAL_ERROR "${name}: '${run}' is none of ${runs}")
    endif()
  endforeach()

  if(NOT arg_ONLY)
    list(REMOVE_ITEM runs mesa)
  endif()
  if(CLFERRY_SANITIZE AND NOT arg_ONLY)
    set(runs staged nvidia freezing-apu rocm)
  endif()
  if(NOT CLFERRY_NATIVE)
    list(FILTER runs INCLUDE REGEX "^(plain|staged)$")
  endif()
  list(POP_FRONT arg_COMMAND program)
  if(TARGET ${program})
    set(program $<TARGET_FILE:${program}>)
  endif()

  foreach(run IN LISTS runs)
    if(run IN_LIST arg_SKIP OR (arg_ONLY AND NOT run IN_LIST arg_ONLY))
      continue()
    endif()
    set(labels ${arg_LABELS})
    set(launcher)
    set(environment)
    if(CLFERRY_SANITIZE)
      set(suppressions ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/suppressions)
      # Up to GCC 13, ASan takes a loaded library's thread-local block that starts 16 bytes into a
      # page for one of glibc 2.19's, reads a wild range from it, and crashes in the leak check.
      list(APPEND environment ASAN_OPTIONS=intercept_tls_get_addr=0
           "LSAN_OPTIONS=suppressions=${suppressions}/leaks.txt:print_suppressions=0"
           "TSAN_OPTIONS=suppressions=${suppressions}/threads.txt")
    endif()
    if(run STREQUAL "staged")
      list(APPEND environment CLFERRY_PATH=staged)
    endif()
    if(run MATCHES "^(plain|staged)$")
      list(APPEND labels driver)
    else()
      list(APPEND labels strict)
      set(launcher strict_launcher)
      # The model hides every other device, so a choice made in the user's shell would fail.
      list(APPEND environment "OPENCL_LAYERS=$<TARGET_FILE:clferry_strict>"
           CLFERRY_STRICT_MODEL=${run} CLFERRY_DEVICE=gpu)
    endif()
    clferry_add_test(${name}.${run} COMMAND ${launcher} ${program} ${arg_COMMAND}
                     ENVIRONMENT ${environment} ${arg_ENVIRONMENT} LABELS ${labels})
  endforeach()
endfunction()
