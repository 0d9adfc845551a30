clferry_add_test_program(
  il_tests
  SOURCES barrier_test.cpp launch_test.cpp limits_test.cpp pass_test.cpp printing_test.cpp
          syntax_test.cpp
  LIBRARIES clferry_il)
target_include_directories(il_tests PRIVATE ../src)
clferry_add_test(il.translator COMMAND il_tests)

clferry_add_test_program(
  il_device_tests
  SOURCES arithmetic_cases.cpp
          device.cpp
          group_test.cpp
          interpreter.cpp
          opcode_test.cpp
          pixel_test.cpp
          random_program.cpp
          random_test.cpp
          statement_cases.cpp
  LIBRARIES clferry_il OpenCL::OpenCL)
target_include_directories(il_device_tests PRIVATE ../src)
target_compile_definitions(il_device_tests PRIVATE CL_TARGET_OPENCL_VERSION=120)
# The fma of mingw's library rounds twice, so the interpreter uses the instruction.
target_compile_options(il_device_tests PRIVATE $<$<PLATFORM_ID:Windows>:-mfma>)
clferry_add_device_test(il.kernels ONLY plain COMMAND il_device_tests)
clferry_add_test(
  il.oclgrind LABELS plain
  COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/oclgrind_test.sh $<TARGET_FILE:il_device_tests>
  ENVIRONMENT CLFERRY_TEST_IL_SEEDS=45)

clferry_add_test(
  il.amd_compiler LABELS plain
  COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/amd_compiler_test.sh $<TARGET_FILE:il_device_tests>)

# The fuzzer compiles the whole library again, as one unit.
get_target_property(units clferry_il SOURCES)
list(TRANSFORM units REPLACE "^src/(.+)$" "#include \"\\1\"\n")
string(JOIN "" units ${units})
file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/translator.cpp CONTENT "${units}")
file(RELATIVE_PATH translator ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR}/translator.cpp)
set(seeds compute.il owned_lds.il pixel.il)
list(TRANSFORM seeds PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/corpus/)
list(JOIN seeds "," seeds)
clferry_add_fuzzer(
  il_parser_fuzzer
  SOURCES parser_fuzzer.cpp ${translator}
  INCLUDES ../include ../src
  OPTIONS -seed_inputs=${seeds})
# Also compiled with the rest, so that it meets the same warnings and linters.
add_library(il_parser_fuzzer_object OBJECT parser_fuzzer.cpp)
target_link_libraries(il_parser_fuzzer_object PRIVATE clferry_il)
