#include "passes/passes.hpp"

// A move must pass every bit, but compilers take liberties with floats. LLVM rewrites
// `c ? x + y : x` as `x + (c ? y : -0.0f)`, and the addition then flushes an integer in `x` that
// looks like a denormal. So a lane is a float only if it holds nothing but the results of float
// arithmetic, or if nothing but float arithmetic reads it. The same goes for doubles.

namespace clferry::il::ir {
namespace {

/// A set of the ways in which a lane's values are made, or are read.
using Kinds = std::uint32_t;
constexpr Kinds kFloat = 1;
constexpr Kinds kDouble = 2;
constexpr Kinds kSigned = 4;
constexpr Kinds kUnsigned = 8;
constexpr Kinds kLong = 16;
constexpr Kinds kBits = 32;  ///< Loaded or stored.
// Constants that a float or a double could not hold safely.
constexpr Kinds kOddFloat = 64;
constexpr Kinds kOddDouble = 128;

Kinds kind_of(Type type) {
  if (type == Type::f32) return kFloat;
  if (type == Type::f64) return kDouble;
  if (type == Type::i32) return kSigned;
  if (type == Type::u32) return kUnsigned;
  return is_wide(type) ? kLong : kBits;
}

/// Half of a wide value that is parted from the other half is just bits.
Kinds carried(Kinds kinds, bool as_pair) {
  constexpr Kinds kWide = kDouble | kLong;
  return as_pair || (kinds & kWide) == 0 ? kinds : (kinds & ~kWide) | kBits;
}

constexpr bool is_whole_pairs(LaneMask lanes) { return (lanes & 0b0101) << 1 == (lanes & 0b1010); }

class TypeInference {
 public:
  explicit TypeInference(Unit& unit)
      : unit_(unit),
        made_(4 * unit.variables.size()),
        read_(made_.size()),
        links_(made_.size()),
        assigned_in_halves_(unit.variables.size()) {}

  void run() {
    for (std::size_t place = 0; place < made_.size(); ++place) {
      const Variable& variable = unit_.variables[place / 4];
      if (variable.role == Role::given) made_[place] = kind_of(variable.type);
    }
    for_each_statement([&](const Statement& statement) { learn(statement); });
    spread();
    for (VariableId id = 0; id < unit_.variables.size(); ++id) {
      if (unit_.variables[id].type == Type::bits) unit_.variables[id].type = choose(id);
    }
    const std::vector<Usage> usage = count_usage(unit_);
    for_each_statement([&](Statement& statement) {
      if (statement.result == kNoVariable) return;
      Variable& result = unit_.variables[statement.result];
      if (statement.kind == Kind::receive) {
        const Word first = statement.inputs[0].words[std::countr_zero(statement.lanes)];
        result.type = unit_.variables[first.variable].type;
        result.lanes = unit_.variables[first.variable].lanes;
      } else if (usage[statement.result].writes > 1 && result.role != Role::port) {
        statement.opaque |= mixes_bits_with_reals(statement);
      }
    });
  }

 private:
  /// A lane that is copied to another. It is listed under both.
  struct Link {
    std::size_t from;
    std::size_t to;
    bool as_pair;
  };

  template <typename Visit>
  void for_each_statement(Visit visit) {
    for (Function& function : unit_.functions) {
      for (Statement& statement : function.body) visit(statement);
    }
  }

  static bool moves_as_pair(const Statement& statement, const Input& input, std::uint32_t lane) {
    const std::uint32_t low = lane & 2;
    return (statement.lanes_read(input) >> low & 3) == 3 &&
           is_pair(input.words[low], input.words[low + 1]);
  }

  static Kinds constant_kinds(const Words& words, std::uint32_t lane) {
    const Word low = words[lane & 2];
    const Word high = words[lane | 1];
    const bool is_double =
        low.is_constant() && high.is_constant() && is_ordinary_double(low.value, high.value);
    return (is_ordinary_float(words[lane].value) ? 0 : kOddFloat) | (is_double ? 0 : kOddDouble);
  }

  /// What a statement puts in one lane of its result.
  [[nodiscard]] Kinds made_by(const Statement& statement, std::uint32_t lane) const {
    if (statement.type != Type::bits || statement.count != 0) return kind_of(statement.type);
    Kinds kinds = 0;
    for (const Input& input : statement.inputs) {
      if (!statement.passes_on(input)) continue;
      const Word word = input.words[lane];
      kinds |= word.is_constant()
                   ? constant_kinds(input.words, lane)
                   : carried(made_[word.place()], moves_as_pair(statement, input, lane));
    }
    return kinds;
  }

  void learn(const Statement& statement) {
    for_each_lane(statement.lanes, [&](std::uint32_t lane) {
      made_[Word{statement.result, lane}.place()] |= made_by(statement, lane);
    });
    if (!is_whole_pairs(statement.lanes) && statement.kind != Kind::clear) {
      assigned_in_halves_[statement.result] = true;
    }
    for (const Input& input : statement.inputs) {
      for_each_lane(statement.lanes_read(input), [&](std::uint32_t lane) {
        if (input.words[lane].is_constant()) return;
        const std::size_t from = input.words[lane].place();
        const bool as_pair = moves_as_pair(statement, input, lane);
        if (!statement.passes_on(input)) {
          read_[from] |= carried(kind_of(input.type), as_pair);
          return;
        }
        const Link link{from, Word{statement.result, lane}.place(), as_pair};
        links_[link.from].push_back(link);
        links_[link.to].push_back(link);
      });
    }
  }

  /// What is made flows along copies, and what is read flows against them.
  void spread() {
    std::vector<std::size_t> waiting;
    for (std::size_t place = 0; place < links_.size(); ++place) {
      if (!links_[place].empty()) waiting.push_back(place);
    }
    const auto add = [&](std::vector<Kinds>& table, std::size_t place, Kinds kinds) {
      if ((kinds & ~table[place]) == 0) return;
      table[place] |= kinds;
      waiting.push_back(place);
    };
    while (!waiting.empty()) {
      const std::size_t place = waiting.back();
      waiting.pop_back();
      for (const Link& link : links_[place]) {
        add(made_, link.to, carried(made_[link.from], link.as_pair));
        add(read_, link.from, carried(read_[link.to], link.as_pair));
      }
    }
  }

  /// Whether a lane needs no care as a float (`kFloat`) or as half of a double (`kDouble`).
  static bool suits(Kinds real, Kinds made, Kinds read) {
    const Kinds harmless = real | (real == kFloat ? kOddDouble : kOddFloat);
    return (made & ~harmless) == 0 || (read & ~real) == 0;
  }

  [[nodiscard]] Type choose(VariableId id) const {
    const LaneMask lanes = unit_.variables[id].lanes;
    Kinds made = 0;
    Kinds seen = 0;
    bool floats = true;
    bool doubles = true;
    for_each_lane(lanes, [&](std::uint32_t lane) {
      const std::size_t place = Word{id, lane}.place();
      made |= made_[place];
      seen |= made_[place] | read_[place];
      floats &= suits(kFloat, made_[place], read_[place]);
      doubles &= suits(kDouble, made_[place], read_[place]);
    });
    const bool wide = is_whole_pairs(lanes) && !assigned_in_halves_[id];
    if (wide && doubles && (seen & kDouble) != 0) return Type::f64;
    if (floats && (seen & kFloat) != 0) return Type::f32;
    if (wide && (made & (kDouble | kLong)) != 0) return Type::u64;
    return (seen & kSigned) != 0 && (seen & kUnsigned) == 0 ? Type::i32 : Type::u32;
  }

  /// LLVM looks through casts where paths meet, so that an integer variable alone does not keep
  /// loaded bits or a constant from being taken for a float.
  [[nodiscard]] bool mixes_bits_with_reals(const Statement& statement) const {
    bool mixes = false;
    for_each_lane(statement.lanes, [&](std::uint32_t lane) {
      const std::size_t place = Word{statement.result, lane}.place();
      for (const Kinds real : {kFloat, kDouble}) {
        mixes |= (made_[place] & real) != 0 && !suits(real, made_by(statement, lane), read_[place]);
      }
    });
    return mixes;
  }

  Unit& unit_;
  std::vector<Kinds> made_;  ///< By `Word::place`, like the next two.
  std::vector<Kinds> read_;
  std::vector<std::vector<Link>> links_;
  std::vector<bool> assigned_in_halves_;
};

}  // namespace

void infer_types(Unit& unit) { TypeInference(unit).run(); }

}  // namespace clferry::il::ir
