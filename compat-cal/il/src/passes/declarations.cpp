#include <algorithm>
#include <unordered_map>

#include "passes/passes.hpp"

namespace clferry::il::ir {
namespace {

/// Whether a statement writes the value of a variable exactly once, given that one hole reads it.
bool writes_once(const Statement& reader, VariableId variable) {
  for (std::size_t i = 0; i < reader.inputs.size(); ++i) {
    bool reads = false;
    for_each_lane(reader.lanes_read(reader.inputs[i]), [&](std::uint32_t lane) {
      reads |= reader.inputs[i].words[lane].variable == variable;
    });
    if (!reads) continue;
    const std::string hole{'$', static_cast<char>('0' + i)};
    return reader.code.find(hole) == reader.code.rfind(hole);
  }
  return false;
}

/// A temporary that its own instruction reads once needs no name, if nothing that its expression
/// reads can change on the way there.
bool can_be_inlined(const Unit& unit, std::span<const Statement> rest,
                    std::span<const Usage> usage) {
  const auto is_temporary = [&](const Statement& statement) {
    return statement.is_pure() && unit.variables[statement.result].role == Role::temporary;
  };
  const Statement& definition = rest.front();
  if (!is_temporary(definition) || usage[definition.result].reads != 1) return false;
  for (const Statement& reader : rest.subspan(1)) {
    if (reader.kind == Kind::comment) continue;
    if (reader.origin != definition.origin) return false;
    if (writes_once(reader, definition.result)) return true;
    if (!is_temporary(reader)) return false;
  }
  return false;
}

/// A pair of braces. The two sides of an `if` have the same `opener`.
struct Scope {
  std::size_t parent;
  std::size_t opener;
  std::size_t end;
};

struct Mentions {
  VariableId variable;
  std::size_t first;
  std::size_t first_scope;
  std::size_t last;
  bool first_reads;
};

}  // namespace

Scoping place_declarations(const Unit& unit, const Function& function,
                           std::span<const Usage> usage) {
  const std::span<const Statement> body = function.body;
  std::vector<Scope> scopes{{0, 0, body.size()}};
  std::size_t scope = 0;
  std::vector<Mentions> mentions;
  std::unordered_map<VariableId, std::size_t> index;
  for (std::size_t place = 0; place < body.size(); ++place) {
    const auto mention = [&](VariableId id, bool reads) {
      const Role role = unit.variables[id].role;
      if (role == Role::given || role == Role::port) return;
      const auto [entry, added] = index.try_emplace(id, mentions.size());
      if (added) mentions.push_back({id, place, scope, place, reads});
      mentions[entry->second].last = place;
    };
    for_each_read(body[place], [&](const Word& word) { mention(word.variable, true); });
    if (body[place].result != kNoVariable) mention(body[place].result, false);

    const Form form = body[place].form;
    if (form == Form::begin_call || form == Form::end_call) continue;  // These have no braces.
    std::size_t opener = place;
    if (closes_block(form) || form == Form::else_block) {
      scopes[scope].end = place;
      opener = scopes[scope].opener;
      scope = scopes[scope].parent;
    }
    if (opens_block(form) || form == Form::else_block) {
      scopes.push_back({scope, opener, 0});
      scope = scopes.size() - 1;
    }
  }

  Scoping scoping{std::vector(body.size(), Scoping::Use::assigns), {}};
  for (const Mentions& each : mentions) {
    std::size_t place = each.first;
    for (scope = each.first_scope; scopes[scope].end < each.last; scope = scopes[scope].parent) {
      place = scopes[scope].opener;
    }
    const Statement& first = body[each.first];
    const bool is_whole =
        first.kind == Kind::receive || first.lanes == unit.variables[each.variable].lanes;
    if (place != each.first || each.first_reads || !is_whole || first.kind == Kind::clear) {
      scoping.cleared.emplace(place, each.variable);
    } else {
      scoping.uses[place] = can_be_inlined(unit, body.subspan(place), usage)
                                ? Scoping::Use::inlined
                                : Scoping::Use::declares;
    }
  }
  return scoping;
}

}  // namespace clferry::il::ir
