#include <algorithm>

#include "passes/passes.hpp"

namespace clferry::il::ir {
namespace {

using Bits = std::uint32_t;

constexpr Bits mask_of(bool holds) { return holds ? ~0U : 0U; }
constexpr std::int32_t as_signed(Bits bits) { return static_cast<std::int32_t>(bits); }

constexpr std::pair<std::string_view, Folder> kFolders[] = {
    {"iadd", [](Bits a, Bits b, Bits) { return a + b; }},
    {"inegate", [](Bits a, Bits, Bits) { return 0U - a; }},
    {"imul", [](Bits a, Bits b, Bits) { return a * b; }},
    {"umul", [](Bits a, Bits b, Bits) { return a * b; }},
    {"imad", [](Bits a, Bits b, Bits c) { return a * b + c; }},
    {"umad", [](Bits a, Bits b, Bits c) { return a * b + c; }},
    {"iand", [](Bits a, Bits b, Bits) { return a & b; }},
    {"and", [](Bits a, Bits b, Bits) { return a & b; }},
    {"ior", [](Bits a, Bits b, Bits) { return a | b; }},
    {"ixor", [](Bits a, Bits b, Bits) { return a ^ b; }},
    {"inot", [](Bits a, Bits, Bits) { return ~a; }},
    {"ishl", [](Bits a, Bits b, Bits) { return a << b % 32; }},
    {"ushr", [](Bits a, Bits b, Bits) { return a >> b % 32; }},
    {"ishr", [](Bits a, Bits b, Bits) { return static_cast<Bits>(as_signed(a) >> b % 32); }},
    {"ieq", [](Bits a, Bits b, Bits) { return mask_of(a == b); }},
    {"ine", [](Bits a, Bits b, Bits) { return mask_of(a != b); }},
    {"ult", [](Bits a, Bits b, Bits) { return mask_of(a < b); }},
    {"uge", [](Bits a, Bits b, Bits) { return mask_of(a >= b); }},
    {"ilt", [](Bits a, Bits b, Bits) { return mask_of(as_signed(a) < as_signed(b)); }},
    {"ige", [](Bits a, Bits b, Bits) { return mask_of(as_signed(a) >= as_signed(b)); }},
    {"cmov_logical", [](Bits a, Bits b, Bits c) { return a != 0 ? b : c; }},
};

}  // namespace

Folder folder_for(std::string_view opcode) {
  const auto* found = std::find_if(std::begin(kFolders), std::end(kFolders),
                                   [&](const auto& row) { return row.first == opcode; });
  return found == std::end(kFolders) ? nullptr : found->second;
}

void fold_constants(Statement& statement) {
  if (statement.fold == nullptr) return;
  bool reads_variable = false;
  for_each_read(statement, [&](const Word&) { reads_variable = true; });
  if (reads_variable) return;
  Words folded{};
  statement.inputs.resize(3);
  for_each_lane(statement.lanes, [&](std::uint32_t lane) {
    const auto bits = [&](std::size_t i) { return statement.inputs[i].words[lane].value; };
    folded[lane] = constant(statement.fold(bits(0), bits(1), bits(2)));
  });
  const std::uint32_t origin = statement.origin;
  statement = move(statement.result, statement.lanes, folded);
  statement.origin = origin;
}

}  // namespace clferry::il::ir
