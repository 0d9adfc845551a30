#include <fmt/format.h>

#include "front/syntax.hpp"

namespace clferry::il {
namespace {

/// One `dcl_` statement, read up to its operands.
struct Declaration {
  Scanner& scanner;
  Modifiers modifiers;
  std::uint32_t offset;
  Syntax& syntax;
  Declarations& declared;
  Literals& literals;

  [[noreturn]] void fail(std::string_view cause) const { scanner.fail_at(offset, cause); }
};

constexpr std::string_view kConflict = "this contradicts an earlier declaration";

/// Returns whether this is news. Saying the same thing twice is harmless, and generators do it.
template <typename Value>
bool declare(const Declaration& statement, std::map<std::uint32_t, Value>& table, std::uint32_t id,
             const Value& value) {
  const auto [entry, added] = table.try_emplace(id, value);
  if (entry->second != value) statement.fail(kConflict);
  return added;
}

Operand expect_operand(Declaration& statement, File file, std::string_view example) {
  const Operand operand = parse_destination(statement.scanner);
  if (operand.reg.file != file || operand.index.base.file != File::none) {
    statement.scanner.fail_at(operand.offset, fmt::format("expected the form {}", example));
  }
  return operand;
}

void require_compute(const Declaration& statement) {
  if (statement.declared.kind != ShaderKind::compute) {
    statement.fail("only a compute shader can declare this");
  }
}

std::uint32_t multiple_of_four(Scanner& scanner, std::uint32_t largest) {
  const std::size_t start = scanner.offset();
  const std::uint32_t value = scanner.number(largest);
  if (value == 0 || value % 4 != 0) scanner.fail_at(start, "expected a positive multiple of 4");
  return value;
}

void declare_literal(Declaration& statement) {
  const Operand name = expect_operand(statement, File::literal, "l0");
  Vector value{};
  for (std::uint32_t& lane : value) {
    statement.scanner.expect(',');
    lane = statement.scanner.literal();
  }
  std::vector<Vector>& immediates = statement.syntax.immediates;
  const auto [entry, added] = statement.literals.try_emplace(
      name.reg.number, static_cast<std::uint32_t>(immediates.size()));
  if (added) immediates.push_back(value);
  if (immediates[entry->second] != value) statement.scanner.fail_at(name.offset, kConflict);
}

/// The declared size is not a bound: real kernels read past it.
void declare_constants(Declaration& statement) {
  statement.declared.constants.insert(
      expect_operand(statement, File::constants, "cb0[4]").reg.number);
}

void declare_array(Declaration& statement) {
  const Operand array = expect_operand(statement, File::array, "x0[4]");
  if (array.index.offset == 0) statement.scanner.fail_at(array.offset, "this array is empty");
  if (!declare(statement, statement.declared.array_slots, array.reg.number, array.index.offset))
    return;
  if (statement.declared.private_slots() > kMaxArraySlots) {
    statement.scanner.fail_at(
        array.offset, fmt::format("indexed arrays may have {} elements in all", kMaxArraySlots));
  }
}

void declare_input(Declaration& statement) {
  bool position = statement.modifiers.flag("position");
  if (std::optional<Scanner> usage = statement.modifiers.arguments("usage")) {
    const std::string_view word = usage->peek_word();
    position = word == "position" || word == "pos" || word == "wincoord";
  }
  if (statement.modifiers.has("centered")) {
    statement.fail("_centered is not supported: pixel centres are at halves");
  }
  statement.modifiers.ignore({"generic", "interp"});
  const Operand input = parse_destination(statement.scanner);
  if (input.reg.file != File::input && input.reg.file != File::system) {
    statement.scanner.fail_at(input.offset, "expected an input register");
  }
  if (position && input.reg.file == File::input) {
    statement.declared.position_inputs.insert(input.reg.number);
  }
}

void declare_output(Declaration& statement) {
  statement.modifiers.ignore({"generic", "color", "usage"});
  statement.declared.outputs.insert(expect_operand(statement, File::output, "o0").reg.number);
}

/// The bound resource decides the format, so `_fmtx` to `_fmtw` are not kept.
Resource parse_typed_resource(Declaration& statement) {
  Scanner type = statement.modifiers.required("type");
  const std::string_view kind = type.peek_word();
  if (kind.starts_with("3d") || kind.starts_with("cube") || kind.ends_with("array") ||
      kind.find("ms") != std::string_view::npos) {
    type.fail("3D, cube, array and multisampled resources are not supported");
  }
  Resource resource;
  constexpr Layout kLayouts[] = {Layout::one_d, Layout::two_d, Layout::buffer};
  resource.layout = kLayouts[type.choice({"1d", "2d", "buffer"})];
  resource.normalised = true;
  if (type.accept(',')) resource.normalised = type.choice({"unnorm", "norm"}) == 1;
  type.expect_end();
  statement.modifiers.ignore({"fmtx", "fmty", "fmtz", "fmtw"});
  return resource;
}

template <Space kSpace, Layout kLayout>
void declare_resource(Declaration& statement) {
  constexpr std::uint32_t kMaxStride = 1U << 20;
  const std::uint32_t id = statement.modifiers.required_number("id", kResourceCount - 1);
  Resource resource{kLayout};
  if (kLayout == Layout::structured) {
    resource.stride = multiple_of_four(statement.scanner, kMaxStride);
  }
  if (is_typed(kLayout)) resource = parse_typed_resource(statement);
  Declarations& declared = statement.declared;
  declare(statement, kSpace == Space::input ? declared.inputs : declared.uavs, id, resource);
}

void declare_private_uav(Declaration& statement) {
  const std::uint32_t id = statement.modifiers.required_number("id", kResourceCount - 1);
  const std::uint32_t length = statement.modifiers.required_number("length", INT32_MAX);
  statement.modifiers.ignore({"stride"});
  declare(statement, statement.declared.uavs, id,
          Resource{.bytes = (length + 3) / 4 * 4, .is_private = true});
  if (statement.declared.private_slots() > kMaxArraySlots) {
    statement.fail(fmt::format("private UAVs and indexed arrays may have {} bytes in all",
                               16 * kMaxArraySlots));
  }
}

/// How AMD's OpenCL compiler declares a raw UAV.
void declare_typeless_uav(Declaration& statement) {
  if (std::optional<Scanner> access = statement.modifiers.arguments("access")) {
    const bool is_private =
        access->choice({"private", "read_write", "read_only", "write_only"}) == 0;
    access->expect_end();
    if (is_private) return declare_private_uav(statement);
  }
  statement.modifiers.ignore({"stride", "length"});
  declare_resource<Space::uav, Layout::raw>(statement);
}

void check_lds(const Declaration& statement) {
  const Declarations& declared = statement.declared;
  if (!declared.lds.empty() && declared.lds_words_per_thread != 0) {
    statement.fail("the LDS of R7xx and that of Evergreen cannot be mixed");
  }
  std::uint64_t bytes =
      std::uint64_t{declared.lds_words_per_thread} * 4 * declared.max_group_threads.value_or(1);
  for (const auto& [id, block] : declared.lds) bytes += block.bytes;
  if (bytes > kMaxLdsBytes) {
    statement.fail(
        fmt::format("this makes {} bytes of LDS, and a group has {}", bytes, kMaxLdsBytes));
  }
}

template <Layout kLayout>
void declare_lds(Declaration& statement) {
  require_compute(statement);
  const std::uint32_t id = statement.modifiers.required_number("id", kResourceCount - 1);
  Resource block{kLayout};
  if (kLayout == Layout::structured) {
    block.stride = multiple_of_four(statement.scanner, kMaxLdsBytes);
    statement.scanner.expect(',');
    block.bytes = block.stride * statement.scanner.number(kMaxLdsBytes);
  } else {
    block.bytes = (statement.scanner.number(INT32_MAX) + 3) / 4 * 4;
  }
  if (declare(statement, statement.declared.lds, id, block)) check_lds(statement);
}

void declare_lds_per_thread(Declaration& statement) {
  require_compute(statement);
  if (Scanner(statement.scanner).number() == 0) {  // Generators print this when they use none.
    statement.scanner.number();
    return;
  }
  const std::uint32_t words = multiple_of_four(statement.scanner, kMaxLdsWordsPerThread);
  std::uint32_t& declared = statement.declared.lds_words_per_thread;
  if (declared != 0 && declared != words) statement.fail(kConflict);
  declared = words;
  check_lds(statement);
}

void declare_lds_sharing(Declaration& statement) {
  require_compute(statement);
  if (statement.modifiers.flag("wavefrontabs")) {
    statement.declared.lds_sharing = Sharing::absolute;
  } else if (!statement.modifiers.flag("wavefrontrel")) {
    statement.fail("expected _wavefrontRel or _wavefrontAbs");
  }
}

template <bool kFixed>
void declare_group(Declaration& statement) {
  require_compute(statement);
  Size3 size{1, 1, 1};
  std::size_t axis = 0;
  do {
    size[axis] = statement.scanner.number(kMaxGroupThreads);
  } while (kFixed && ++axis < size.size() && statement.scanner.accept(','));
  const std::uint32_t threads = size[0] * size[1] * size[2];
  if (threads == 0 || threads > kMaxGroupThreads) {
    statement.fail(fmt::format("a group has 1 to {} threads, not {}", kMaxGroupThreads, threads));
  }
  Declarations& declared = statement.declared;
  const std::optional<Size3> fixed = kFixed ? std::optional(size) : std::nullopt;
  if (declared.max_group_threads &&
      (declared.max_group_threads != threads || declared.group_size != fixed)) {
    statement.fail(kConflict);
  }
  declared.group_size = fixed;
  declared.max_group_threads = threads;
  check_lds(statement);
}

/// A hint: the launch gives the number of groups.
void declare_group_count(Declaration& statement) {
  require_compute(statement);
  do {
    statement.scanner.number();
  } while (statement.scanner.accept(','));
}

bool accept_global_flag(Scanner& scanner) {
  const std::string_view word = scanner.peek_word();
  for (const std::string_view flag :
       {"refactoringallowed", "refactoring_allowed", "forceearlydepthstencil",
        "force_early_depth_stencil", "enablerawstructuredbuffers", "enable_raw_structured_buffers",
        "enabledoubleprecisionfloatops", "enable_double_precision_float_ops"}) {
    if (!word.starts_with(flag)) continue;
    scanner.advance(flag.size());
    return true;
  }
  return false;
}

/// The flags only permit liberties, which we do not take. Skipping any other word could lose a
/// statement on the same line.
void declare_global_flags(Declaration& statement) {
  Scanner& scanner = statement.scanner;
  while (accept_global_flag(scanner)) {
    if (!scanner.accept('|')) scanner.accept(',');
  }
  if (!scanner.at_end() && !starts_statement(scanner)) scanner.fail("unknown flag or instruction");
}

using Handler = void (*)(Declaration&);

constexpr std::pair<std::string_view, Handler> kDeclarations[] = {
    {"dcl_literal", declare_literal},
    {"dcl_cb", declare_constants},
    {"dcl_indexed_temp_array", declare_array},
    {"dcl_input", declare_input},
    {"dcl_output", declare_output},
    {"dcl_resource", declare_resource<Space::input, Layout::two_d>},
    {"dcl_raw_srv", declare_resource<Space::input, Layout::raw>},
    {"dcl_struct_srv", declare_resource<Space::input, Layout::structured>},
    {"dcl_uav", declare_resource<Space::uav, Layout::two_d>},
    {"dcl_typed_uav", declare_resource<Space::uav, Layout::two_d>},
    {"dcl_typeless_uav", declare_typeless_uav},
    {"dcl_raw_uav", declare_resource<Space::uav, Layout::raw>},
    {"dcl_arena_uav", declare_resource<Space::uav, Layout::raw>},
    {"dcl_struct_uav", declare_resource<Space::uav, Layout::structured>},
    {"dcl_lds", declare_lds<Layout::raw>},
    {"dcl_struct_lds", declare_lds<Layout::structured>},
    {"dcl_lds_size_per_thread", declare_lds_per_thread},
    {"dcl_lds_sharing_mode", declare_lds_sharing},
    {"dcl_num_thread_per_group", declare_group<true>},
    {"dcl_max_thread_per_group", declare_group<false>},
    {"dcl_total_num_thread_group", declare_group_count},
    {"dcl_global_flags", declare_global_flags},
};

Handler find_declaration(std::string_view name) {
  for (const auto& [known, handler] : kDeclarations) {
    if (known == name) return handler;
  }
  return nullptr;
}

}  // namespace

bool parse_declaration(Scanner& scanner, Syntax& syntax, Literals& literals) {
  if (!scanner.peek_word().starts_with("dcl_")) return false;
  const std::uint32_t offset = scanner.offset();
  const Handler handler = take_longest_name(scanner, find_declaration);
  if (handler == nullptr) return false;
  Declaration statement{scanner, Modifiers(scanner), offset, syntax, syntax.declarations, literals};
  handler(statement);
  statement.modifiers.expect_all_taken();
  return true;
}

}  // namespace clferry::il
