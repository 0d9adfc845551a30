#include "emit/values.hpp"

#include <algorithm>

namespace clferry::il {
namespace {

/// Up to four items, with no allocation.
template <typename Item>
struct FewItems {
  std::array<Item, 4> items{};
  std::size_t size = 0;

  void push_back(Item item) { items[size++] = std::move(item); }
  [[nodiscard]] std::span<const Item> view() const { return {items.data(), size}; }
};

FewItems<ir::Word> words_in(const ir::Words& words, LaneMask lanes) {
  FewItems<ir::Word> chosen;
  ir::for_each_lane(lanes, [&](std::uint32_t lane) { chosen.push_back(words[lane]); });
  return chosen;
}

/// Whether the words are their first `period`, over and over.
bool repeats(std::span<const ir::Word> words, std::size_t period) {
  return std::equal(words.begin() + period, words.end(), words.begin());
}

std::uint32_t count_of(LaneMask lanes) { return std::popcount(lanes); }

/// Whether the hole at `at` is all of an argument, or all of the code.
bool stands_alone(std::string_view code, std::size_t at) {
  const std::string_view before = code.substr(0, at);
  const std::string_view after = code.substr(at + 2);
  return (before.empty() || before.ends_with('(') || before.ends_with(", ") ||
          before.ends_with(" = ")) &&
         (after.empty() || after.front() == ')' || after.front() == ',');
}

}  // namespace

std::string Values::declare(ir::VariableId id) {
  const ir::Variable& variable = unit_.variables[id];
  std::string name = variable.name;
  if (variable.lanes != kAllLanes && variable.role != ir::Role::temporary) {
    name += '_';
    ir::for_each_lane(variable.lanes, [&](std::uint32_t lane) { name += kLaneNames[lane]; });
  }
  if (const std::uint32_t uses = ++uses_of_name_[name]; uses > 1) {
    name.append("_").append(std::to_string(uses));
  }
  substitute(id, {name, variable.type, count_of(variable.lanes)});
  return c_type(variable.type, count_of(variable.lanes)) + ' ' + name;
}

void Values::substitute(ir::VariableId id, Expression value) { whole_[id] = std::move(value); }

/// Words of one variable.
Expression Values::select(std::span<const ir::Word> words) const {
  const ir::Variable& variable = unit_.variables[words[0].variable];
  FewItems<std::uint32_t> components;
  for (const ir::Word word : words) {
    components.push_back(count_of(variable.lanes & ir::first_lanes(word.value)));
  }
  return swizzle(variable.role == ir::Role::given
                     ? Expression{variable.name, variable.type, count_of(variable.lanes)}
                     : whole_.at(words[0].variable),
                 components.view());
}

Expression Values::lanes_of(ir::VariableId id, LaneMask lanes) const {
  return select(words_in(ir::lanes_of(id), lanes).view());
}

Expression Values::gather(std::span<const ir::Word> words, Type type) const {
  const std::size_t step = is_wide(type) ? 2 : 1;
  if (words.size() > step && repeats(words, step)) {
    return repeat(gather(words.first(step), type), static_cast<std::uint32_t>(words.size()));
  }
  FewItems<Expression> parts;
  while (!words.empty()) {
    std::size_t length = 1;
    while (length < words.size() && words[length].variable == words[0].variable) ++length;
    if (length < step) {
      length = step;
      parts.push_back(reinterpret(gather(words.first(step), Type::u32), type));
    } else if (words[0].is_constant()) {
      length = step;
      const std::uint64_t high = step == 2 ? words[1].value : 0;
      parts.push_back(literal(high << 32 | words[0].value, type));
    } else {
      length -= length % step;
      parts.push_back(reinterpret(select(words.first(length)), type));
    }
    words = words.subspan(length);
  }
  return join(parts.view());
}

/// `lanes` are those that are computed, and `moved` is the type for inputs that are passed on.
std::string Values::fill(const ir::Statement& statement, LaneMask lanes, Type moved) const {
  const std::string_view code = statement.code;
  std::string text;
  for (std::size_t at = 0; at < code.size(); ++at) {
    if (code[at] != '$') {
      text += code[at];
    } else if (code[++at] == 'n') {
      if (count_of(lanes) > 1) text += static_cast<char>('0' + count_of(lanes));
    } else {
      const ir::Input& input = statement.inputs[code[at] - '0'];
      auto words = words_in(input.words, input.count == 0 ? lanes : ir::first_lanes(input.count));
      if (input.takes_scalar && repeats(words.view(), 1)) words.size = 1;
      Expression value = gather(words.view(), statement.passes_on(input) ? moved : input.type);
      text += stands_alone(code, at - 1) ? value.text : as_operand(std::move(value.text));
    }
  }
  return text;
}

std::string Values::code_of(const ir::Statement& statement) const {
  return fill(statement, 0, Type::u32);
}

Expression Values::compute(const ir::Statement& statement) const {
  const Type wanted = unit_.variables[statement.result].type;
  const LaneMask lanes = statement.lanes;
  if (statement.is_copy()) return gather(words_in(statement.inputs[0].words, lanes).view(), wanted);
  if (statement.count != 0) {
    FewItems<std::uint32_t> components;
    ir::for_each_lane(lanes >> statement.first_lane,
                      [&](std::uint32_t lane) { components.push_back(lane); });
    return swizzle({code_of(statement), statement.type, statement.count}, components.view());
  }
  Type type = statement.type;
  if (type == Type::bits && !statement.on_integers && !is_wide(wanted)) type = wanted;
  const bool is_uniform =
      std::all_of(statement.inputs.begin(), statement.inputs.end(), [&](const ir::Input& input) {
        return input.count != 0 || repeats(words_in(input.words, lanes).view(), 1);
      });
  const LaneMask computed = is_uniform ? 1U << std::countr_zero(lanes) : lanes;
  return repeat({fill(statement, computed, type), type, count_of(computed)}, count_of(lanes));
}

Expression Values::value_of(const ir::Statement& statement) const {
  Expression value = compute(statement);
  if (!statement.opaque) return value;
  value = reinterpret(std::move(value), Type::u32);
  value.text = as_operand(std::move(value.text)) + " ^ il_opaque_zero()";
  return value;
}

Expression Values::assigned_by(const ir::Statement& statement) const {
  return reinterpret(value_of(statement), unit_.variables[statement.result].type);
}

}  // namespace clferry::il
