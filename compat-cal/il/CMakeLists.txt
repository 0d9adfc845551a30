# AMD IL to OpenCL C. Text to text: it needs neither a device nor the rest of the project.
add_library(
  clferry_il STATIC
  src/analysis/barriers.cpp
  src/analysis/divergence.cpp
  src/analysis/interface.cpp
  src/analysis/overwrites.cpp
  src/emit/arithmetic.cpp
  src/emit/flow.cpp
  src/emit/library.cpp
  src/emit/memory.cpp
  src/emit/operands.cpp
  src/emit/owned_lds.cpp
  src/emit/registers.cpp
  src/emit/resources.cpp
  src/emit/surfaces.cpp
  src/emit/translate.cpp
  src/emit/value.cpp
  src/format.cpp
  src/front/check.cpp
  src/front/expand.cpp
  src/front/parse.cpp
  src/front/parse_declaration.cpp
  src/front/parse_instruction.cpp
  src/front/parse_operand.cpp
  src/front/scanner.cpp
  src/front/source.cpp
  src/launch.cpp
  src/opcodes.cpp
  src/parameters.cpp
  src/program.cpp)
target_include_directories(clferry_il PUBLIC include PRIVATE src)
target_link_libraries(clferry_il PRIVATE fmt::fmt)
clferry_compile_as_one_unit(clferry_il)

if(CLFERRY_BUILD_TESTS)
  add_subdirectory(tests)
endif()
