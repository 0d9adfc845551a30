# AMD IL to OpenCL C. Text to text: it needs neither a device nor the rest of the project.
add_library(
  clferry_il STATIC
  src/analysis/barriers.cpp
  src/analysis/divergence.cpp
  src/analysis/interface.cpp
  src/analysis/overwrites.cpp
  src/emit/expression.cpp
  src/emit/functions.cpp
  src/emit/identifiers.cpp
  src/emit/library.cpp
  src/emit/translate.cpp
  src/emit/values.cpp
  src/format.cpp
  src/front/check.cpp
  src/front/expand.cpp
  src/front/parse.cpp
  src/front/parse_declaration.cpp
  src/front/parse_instruction.cpp
  src/front/parse_operand.cpp
  src/front/scanner.cpp
  src/front/source.cpp
  src/ir/definitions.cpp
  src/ir/ir.cpp
  src/launch.cpp
  src/lower/arithmetic.cpp
  src/lower/builder.cpp
  src/lower/flow.cpp
  src/lower/memory.cpp
  src/lower/operands.cpp
  src/lower/owned_lds.cpp
  src/lower/prologue.cpp
  src/lower/resources.cpp
  src/lower/surfaces.cpp
  src/opcodes.cpp
  src/parameters.cpp
  src/passes/conditions.cpp
  src/passes/constants.cpp
  src/passes/copies.cpp
  src/passes/dead_lanes.cpp
  src/passes/declarations.cpp
  src/passes/driver_faults.cpp
  src/passes/lock_step.cpp
  src/passes/split_variables.cpp
  src/passes/types.cpp
  src/program.cpp)
target_include_directories(clferry_il PUBLIC include PRIVATE src)
target_link_libraries(clferry_il PRIVATE fmt::fmt)
clferry_compile_as_one_unit(clferry_il)

if(CLFERRY_BUILD_TESTS)
  add_subdirectory(tests)
endif()
