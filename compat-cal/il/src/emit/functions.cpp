#include <fmt/format.h>

#include <algorithm>

#include "emit/emit.hpp"
#include "emit/values.hpp"
#include "passes/passes.hpp"

namespace clferry::il {
namespace {

using ir::Kind;
using ir::Statement;
using Use = ir::Scoping::Use;

/// What a caller needs to know about a function that has been printed.
struct Signature {
  std::string name;
  std::string result_type = "void";
  std::vector<ir::VariableId> results{};    ///< With more than one, they are members of a struct.
  std::vector<std::string> kernel_names{};  ///< The arguments that follow the registers.
};

/// Prints the body of one function, or of the kernel.
class BodyPrinter {
 public:
  BodyPrinter(const ir::Unit& unit, const ir::Function& function, std::span<const ir::Usage> usage,
              std::span<const Signature> callees, Values& values)
      : unit_(unit),
        body_(function.body),
        usage_(usage),
        callees_(callees),
        values_(values),
        scoping_(ir::place_declarations(unit, function, usage)) {
    // The moves to the function's results come last, and only comments can stand among them.
    while (tail_ > 0 &&
           (body_[tail_ - 1].kind == Kind::comment || moves_to_port(body_[tail_ - 1]))) {
      --tail_;
    }
  }

  std::string run(const Signature& own) && {
    own_ = &own;
    for (place_ = 0; place_ < body_.size(); ++place_) {
      const auto [first, last] = scoping_.cleared.equal_range(place_);
      for (auto entry = first; entry != last; ++entry)
        line(values_.declare(entry->second) + " = 0;");
      if (place_ < tail_ || body_[place_].kind == Kind::comment) print(body_[place_]);
    }
    if (!own.results.empty()) line(return_statement());
    return std::move(text_);
  }

 private:
  static constexpr std::size_t kDeepestIndent = 24;

  [[nodiscard]] bool moves_to_port(const Statement& statement) const {
    return statement.is_copy() && unit_.variables[statement.result].role == ir::Role::port;
  }

  /// `outdent` is 1 for a label, an `else` or a closing brace.
  void line(std::string_view text, std::size_t outdent = 0) {
    text_.append(2 * std::min(depth_ - outdent, kDeepestIndent), ' ').append(text) += '\n';
    last_origin_ = place_ < body_.size() ? body_[place_].origin : 0;
  }

  void open(const std::string& head) {
    line(head + " {");
    ++depth_;
  }

  void comment(const Statement& statement) {
    if (!statement.trailing || text_.empty() || last_origin_ != statement.origin) {
      return line("// " + statement.code);
    }
    text_.insert(text_.size() - 1, "  // " + statement.code);
  }

  /// The left side of an assignment, which declares the variable if this is its first mention.
  std::string target(std::size_t place) {
    const Statement& statement = body_[place];
    if (scoping_.uses[place] == Use::assigns) {
      return values_.lanes_of(statement.result, statement.lanes).text;
    }
    return (usage_[statement.result].writes == 1 ? "const " : "") +
           values_.declare(statement.result);
  }

  void assignment(const Statement& statement) {
    if (moves_to_port(statement)) return arguments_.push_back(values_.assigned_by(statement).text);
    if (scoping_.uses[place_] == Use::inlined) {
      return values_.substitute(statement.result, values_.value_of(statement));
    }
    const std::string value = values_.assigned_by(statement).text;
    line(target(place_) + " = " + value + ';');
  }

  /// Prints a call together with the statements that receive its results.
  void call(const Signature& callee) {
    arguments_.insert(arguments_.end(), callee.kernel_names.begin(), callee.kernel_names.end());
    const std::string text = fmt::format("{}({})", callee.name, fmt::join(arguments_, ", "));
    arguments_.clear();
    const auto receives = [&] {
      return place_ + 1 < body_.size() && body_[place_ + 1].kind == Kind::receive;
    };
    if (!receives()) return line(text + ';');
    std::string results = text;
    if (callee.results.size() > 1) {
      results = fmt::format("call{}", ++calls_);
      line(fmt::format("const {} {} = {};", callee.result_type, results, text));
    }
    while (receives()) {
      const Statement& receive = body_[++place_];
      const ir::Variable& variable = unit_.variables[receive.result];
      Expression value{results, variable.type,
                       static_cast<std::uint32_t>(std::popcount(variable.lanes))};
      if (callee.results.size() > 1) value.text += '.' + variable.name;
      if (scoping_.uses[place_] == Use::assigns) {
        line(values_.lanes_of(receive.result, variable.lanes).text + " = " + value.text + ';');
      } else if (callee.results.size() > 1) {
        values_.substitute(receive.result, std::move(value));
      } else {
        line(target(place_) + " = " + value.text + ';');
      }
    }
  }

  [[nodiscard]] std::string return_statement() const {
    std::vector<std::string> results;
    for (const Statement& statement : body_.subspan(tail_)) {
      if (statement.kind != Kind::comment) results.push_back(values_.assigned_by(statement).text);
    }
    if (results.size() <= 1) return results.empty() ? "return;" : "return " + results[0] + ';';
    return fmt::format("return ({}){{{}}};", own_->result_type, fmt::join(results, ", "));
  }

  std::string jump(const Statement& statement) {
    if (statement.form == Form::break_jump) return "break;";
    if (statement.form == Form::continue_jump) return "continue;";
    const Statement& last = body_[tail_ - 1];
    if (last.form == Form::end_call && last.block == statement.block) return return_statement();
    const auto number = labels_.try_emplace(statement.block, labels_.size() + 1).first->second;
    return fmt::format("goto done{};", number);
  }

  void flow(const Statement& statement) {
    const std::string code = values_.code_of(statement);
    switch (statement.form) {
      case Form::if_block:
        return open("if (" + code + ")");
      case Form::else_block:
        return line("} else {", 1);
      case Form::loop:
        return open("for (;;)");
      case Form::switch_block:
        return open("switch (" + code + ")");
      case Form::case_label:
        return line("case " + code + ":;", 1);
      case Form::default_label:
        return line("default:;", 1);
      case Form::begin_call:
        return;
      case Form::end_call:
        if (const auto label = labels_.find(statement.block); label != labels_.end()) {
          line(fmt::format("done{}:;", label->second), 1);
        }
        return;
      default:
        if (is_jump(statement.form)) {
          return line(code.empty() ? jump(statement) : "if (" + code + ") " + jump(statement));
        }
        --depth_;
        return line("}");
    }
  }

  void print(const Statement& statement) {
    if (statement.kind == Kind::comment) return comment(statement);
    if (statement.kind == Kind::flow) return flow(statement);
    if (statement.kind == Kind::call) return call(callees_[statement.block]);
    if (statement.kind == Kind::clear) return;  // Its declaration has done that.
    if (statement.result != ir::kNoVariable) return assignment(statement);
    const std::string code = values_.code_of(statement);
    line(code.ends_with('}') ? code : code + ';');
  }

  const ir::Unit& unit_;
  std::span<const Statement> body_;
  std::span<const ir::Usage> usage_;
  std::span<const Signature> callees_;
  Values& values_;
  ir::Scoping scoping_;
  const Signature* own_ = nullptr;
  std::size_t tail_ = body_.size();

  std::string text_;
  std::size_t place_ = 0;
  std::size_t depth_ = 1;
  std::uint32_t last_origin_ = 0;
  std::vector<std::string> arguments_;
  std::map<std::uint32_t, std::size_t> labels_;  ///< Of the blocks that a `goto` leaves.
  std::size_t calls_ = 0;
};

/// Decides what a function returns, and gives the definition of a struct if it needs one.
std::string describe_results(const ir::Unit& unit, const ir::Function& function, Signature& own) {
  std::string members;
  for (const ir::VariableId id : function.results) {
    const ir::Variable& result = unit.variables[id];
    if (result.lanes == 0) continue;
    own.results.push_back(id);
    own.result_type = c_type(result.type, std::popcount(result.lanes));
    members += fmt::format("  {} {};\n", own.result_type, result.name);
  }
  if (own.results.size() <= 1) return {};
  own.result_type = fmt::format("il_results_{}", function.label);
  return fmt::format("typedef struct {{\n{}}} {};\n\n", members, own.result_type);
}

/// Adds the function's own signature to those of the functions that it may call.
std::string print_function(const ir::Unit& unit, const ir::Function& function,
                           std::span<const ir::Usage> usage, std::vector<Signature>& signatures) {
  Signature own{fmt::format("il_function_{}", function.label)};
  const std::string result_struct = describe_results(unit, function, own);
  Values values(unit);
  std::vector<std::string> parameters;
  for (const ir::VariableId id : function.parameters) {
    if (unit.variables[id].lanes != 0) parameters.push_back(values.declare(id));
  }
  const std::string body = BodyPrinter(unit, function, usage, signatures, values).run(own);
  Identifiers mentioned;
  collect_identifiers(body, mentioned);
  for (const ir::KernelName& name : unit.names) {
    if (!mentioned.contains(name.name)) continue;
    own.kernel_names.push_back(name.name);
    parameters.push_back(type_of(unit, name) + ' ' + name.name);
  }
  if (parameters.empty()) parameters.emplace_back("void");
  signatures.push_back(own);
  return fmt::format("{}static {} {}({}) {{\n{}}}\n\n", result_struct, own.result_type, own.name,
                     fmt::join(parameters, ", "), body);
}

/// Defines the names that the kernel's body mentions, and those that their definitions mention.
std::string prologue_for(const ir::Unit& unit, std::string_view body) {
  Identifiers mentioned;
  collect_identifiers(body, mentioned);
  std::string text;
  for (auto name = unit.names.rbegin(); name != unit.names.rend(); ++name) {
    if (name->definition.empty() || !mentioned.contains(name->name)) continue;
    std::string definition = name->definition;
    if (name->variable != ir::kNoVariable) {
      const std::string type = type_of(unit, *name);
      if (type != name->type) definition = fmt::format("as_{}({})", type, definition);
      definition = fmt::format("const {} {} = {};", type, name->name, definition);
    }
    collect_identifiers(definition, mentioned);
    text.insert(0, "  " + definition + '\n');
  }
  return text;
}

}  // namespace

std::string type_of(const ir::Unit& unit, const ir::KernelName& name) {
  if (name.variable == ir::kNoVariable) return name.type;
  const ir::Variable& variable = unit.variables[name.variable];
  return c_type(variable.type, std::popcount(variable.lanes));
}

PrintedUnit print(const ir::Unit& unit) {
  const std::vector<ir::Usage> usage = ir::count_usage(unit);
  PrintedUnit printed;
  std::vector<Signature> signatures;
  for (const ir::Function& function : std::span(unit.functions).first(unit.functions.size() - 1)) {
    printed.functions += print_function(unit, function, usage, signatures);
  }
  Values values(unit);
  const std::string body =
      BodyPrinter(unit, unit.functions.back(), usage, signatures, values).run({});
  printed.kernel_body = prologue_for(unit, body) + '\n' + body;
  return printed;
}

}  // namespace clferry::il
