#include "interpreter.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace clferry::il::test {
namespace {

using Word = std::uint32_t;
using Four = std::array<Word, 4>;
using Threads = std::uint64_t;  ///< One bit each.

/// `name[base.x+offset].lanes_neg(negated)`; all but the name is optional.
struct Place {
  explicit Place(std::string text) {
    if (const std::size_t at = text.find("_neg("); at != std::string::npos) {
      negated = text.substr(at + 5);
      text.erase(at);
    }
    if (const std::size_t open = text.find('['); open != std::string::npos) {
      const std::size_t plus = text.find('+');
      base = text.substr(open + 1, text.find('.') - open - 1);
      offset = static_cast<Word>(std::stoul(text.substr(plus + 1)));
      text.erase(open, text.find(']') + 1 - open);
    }
    name = text.substr(0, text.find('.'));
    if (name != text) lanes = text.substr(name.size() + 1);
    lanes.resize(4, lanes.back());
  }

  std::string name, base, lanes = "xyzw", negated;
  Word offset = 0;
};

struct Statement {
  std::string name;
  std::vector<std::string> words;
  std::vector<Place> places;
};

float to_float(Word word) { return std::bit_cast<float>(word); }
int to_int(Word word) { return static_cast<int>(word); }
Word truth(bool holds) { return holds ? ~0U : 0U; }

template <typename Real>
bool is_below(Real a, Real b) {
  return a < b || (a == b && std::signbit(a) && !std::signbit(b));
}

/// What an LDS instruction with no result leaves in its word.
Word lds_result(const std::string& name, Word old, Word b, Word c) {
  if (name == "lds_store_id(0)") return b;
  if (name == "lds_add_id(0)") return old + b;
  if (name == "lds_rsub_id(0)") return b - old;
  if (name == "lds_inc_id(0)") return old >= b ? 0 : old + 1;
  if (name == "lds_cmp_id(0)") return old == b ? c : old;
  if (name == "lds_mskor_id(0)") return (old & ~b) | c;
  throw std::logic_error("the interpreter lacks " + name);
}

Word lane_result(const std::string& name, Word a, Word b, Word c) {
  const float x = to_float(a);
  const float y = to_float(b);
  const volatile float product = x * y;  // Rounded before any sum.
  if (name == "mov") return a;
  if (name == "iadd") return a + b;
  if (name == "imad") return a * b + c;
  if (name == "ixor") return a ^ b;
  if (name == "iand") return a & b;
  if (name == "ior") return a | b;
  if (name == "ishl") return a << (b % 32);
  if (name == "udiv") return b == 0 ? ~0U : a / b;
  if (name == "ushr") return a >> (b % 32);
  if (name == "ishr") return static_cast<Word>(to_int(a) >> (b % 32));
  if (name == "ilt") return truth(to_int(a) < to_int(b));
  if (name == "uge") return truth(a >= b);
  if (name == "imax") return to_int(a) > to_int(b) ? a : b;
  if (name == "umod") return b == 0 ? ~0U : a % b;
  if (name == "umul_high") return static_cast<Word>(std::uint64_t{a} * b >> 32);
  if (name == "bitalign") return static_cast<Word>((std::uint64_t{a} << 32 | b) >> (c % 32));
  if (name == "cmov_logical") return a != 0 ? b : c;
  if (name == "itof") return bits(static_cast<float>(to_int(a)));
  if (name == "add") return bits(x + y);
  if (name == "mad") return bits(product + to_float(c));
  if (name == "min") return is_below(x, y) ? a : b;
  if (name == "max") return is_below(x, y) ? b : a;
  if (name == "flr") return bits(std::floor(x));
  if (name == "lt") return truth(x < y);
  if (name == "ftoi") return static_cast<Word>(static_cast<int>(x));
  throw std::logic_error("the interpreter lacks " + name);
}

class Interpreter {
 public:
  Interpreter(const std::string& il, Words global) : global_(std::move(global)) {
    std::istringstream lines(il);
    for (std::string line; std::getline(lines, line);) {
      std::replace(line.begin(), line.end(), ',', ' ');
      std::istringstream words(line);
      Statement statement;
      words >> statement.name;
      for (std::string word; words >> word;) {
        statement.words.push_back(word);
        if (!statement.name.starts_with("dcl")) statement.places.emplace_back(word);
      }
      if (statement.name == "func") functions_[statement.words[0]] = code_.size() + 1;
      if (statement.name == "dcl_literal") declare(statement.words);
      if (!statement.name.starts_with("dcl") && statement.name != "il_cs_2_0") {
        code_.push_back(statement);
      }
    }
    for (Word thread = 0; thread < kWavefront; ++thread) registers_["vTid"][thread].fill(thread);
  }

  Words run() {
    call(0, ~Threads{0});
    return global_;
  }

 private:
  /// Threads that have left the blocks in which they were.
  struct Jumps {
    Threads broke = 0;
    Threads continued = 0;
  };

  void declare(const std::vector<std::string>& words) {
    Four value{};
    for (std::size_t lane = 0; lane < 4; ++lane) {
      value[lane] = static_cast<Word>(std::stoul(words[lane + 1]));
    }
    registers_[words[0]].fill(value);
  }

  /// Out of range, a place that reads as 0 and forgets what it is given.
  Word* locate(const Place& place, Word thread) {
    if (place.base.empty()) return registers_[place.name][thread].data();
    const std::size_t slot = registers_[place.base][thread][0] + place.offset;
    if (place.name == "g" && 4 * slot < global_.size()) return &global_[4 * slot];
    if (place.name == "x0" && slot < 3) return arrays_[thread][slot].data();
    nowhere_ = {};
    return nowhere_.data();
  }

  /// `kind` is 'i', 'f' or 'd', and says what `_neg` does.
  Four read(const Place& place, Word thread, char kind) {
    const Word* from = locate(place, thread);
    Four value{};
    for (std::size_t lane = 0; lane < 4; ++lane) {
      const char pick = place.lanes[lane];
      value[lane] = pick == '0' ? 0 : pick == '1' ? bits(1) : from[std::string("xyzw").find(pick)];
      if (place.negated.find("xyzw"[lane]) == std::string::npos) continue;
      if (kind == 'i') value[lane] = 0U - value[lane];
      if (kind == 'f' || (kind == 'd' && lane == 1)) value[lane] ^= 0x80000000U;
    }
    return value;
  }

  void write(const Place& place, Word thread, const Four& value) {
    Word* to = locate(place, thread);
    for (std::size_t lane = 0; lane < 4; ++lane) {
      const char mask = place.lanes[lane];
      if (mask != '_') to[lane] = mask == '0' ? 0 : mask == '1' ? bits(1) : value[lane];
    }
  }

  Word& lds(Word address) {
    nowhere_ = {};
    return address / 4 < lds_.size() ? lds_[address / 4] : nowhere_[0];
  }

  void compute(const Statement& statement, Word thread) {
    const std::string& name = statement.name;
    const bool integer = name[0] == 'i' || name[0] == 'u' || name == "bitalign";
    const char kind = integer ? 'i' : name[0] == 'd' ? 'd' : 'f';
    const bool changes_lds = name.starts_with("lds") && name != "lds_load_id(0)";
    std::array<Four, 4> in{};
    for (std::size_t i = 0; i < statement.places.size(); ++i) {
      if (i > 0 || changes_lds) {
        in[i] = read(statement.places[i], thread, kind);
      }
    }
    const auto real = [&](std::size_t i) { return std::bit_cast<std::array<double, 2>>(in[i])[0]; };
    const auto twice = [](double value) { return std::bit_cast<Four>(std::array{value, value}); };
    Four result{};
    if (changes_lds) {
      lds(in[0][0]) = lds_result(name, lds(in[0][0]), in[1][0], in[2][0]);
      return;
    }
    if (name == "uav_raw_store_id(1)") {
      std::copy_n(in[2].begin(), 4, &global_.at(in[1][0] / 4));
      return;
    }
    if (name == "lds_load_id(0)") {
      result.fill(lds(in[1][0]));
    } else if (name.ends_with("_raw_load_id(0)")) {
      std::copy_n(&global_.at(in[1][0] / 4), 4, result.begin());
    } else if (name == "dmin" || name == "dmax") {
      result = twice(is_below(real(1), real(2)) == (name == "dmin") ? real(1) : real(2));
    } else if (name == "dadd") {
      result = twice(real(1) + real(2));
    } else if (name == "dmad") {
      result = twice(__builtin_fma(real(1), real(2), real(3)));
    } else if (name == "dlt") {
      result.fill(truth(real(1) < real(2)));
    } else {
      for (std::size_t lane = 0; lane < 4; ++lane) {
        result[lane] = lane_result(name, in[1][lane], in[2][lane], in[3][lane]);
      }
    }
    write(statement.places[0], thread, result);
  }

  /// The threads for which lane x of the first operand satisfies `test`.
  template <typename Test>
  Threads where(const Statement& statement, Test test) {
    Threads found = 0;
    for (Word thread = 0; thread < kWavefront; ++thread) {
      if (test(read(statement.places[0], thread, 'i')[0])) found |= Threads{1} << thread;
    }
    return found;
  }

  Threads taking(const Statement& statement, Threads active) {
    if (statement.places.empty()) return active;
    const bool if_zero = statement.name.ends_with("logicalz");
    return active & where(statement, [&](Word value) { return (value == 0) == if_zero; });
  }

  void call(std::size_t at, Threads active) {
    Jumps none;
    block(at, active, none);
  }

  Threads branch(std::size_t& at, Threads active, Jumps& jumps) {
    const Threads taken = taking(code_[at++], active);
    const Threads after = block(at, taken, jumps);
    if (code_[at].name != "else") return after | (active & ~taken);
    return after | block(++at, active & ~taken, jumps);
  }

  Threads loop(std::size_t& at, Threads active) {
    const std::size_t head = at + 1;
    Jumps own;
    do {
      at = head;
      active = block(at, active, own);
      active |= std::exchange(own.continued, 0);
    } while (active != 0);
    return own.broke;
  }

  /// The generator puts `default` last, so it takes the threads that no case took.
  Threads choose(std::size_t& at, Threads waiting, Jumps& jumps) {
    const Statement& head = code_[at++];
    std::array<Threads, 4> with_value{};
    for (Word value = 0; value < 4; ++value) {
      with_value[value] = where(head, [&](Word found) { return found == value; });
    }
    Jumps own;
    Threads active = 0;
    while (code_[at].name != "endswitch") {
      const Statement& label = code_[at++];
      const Threads joining =
          label.name == "default" ? waiting : waiting & with_value.at(std::stoul(label.words[0]));
      waiting &= ~joining;
      active = block(at, active | joining, own);
    }
    jumps.continued |= own.continued;
    return active | waiting | own.broke;
  }

  /// Runs up to the statement that ends the block, and gives the threads that arrive there.
  Threads block(std::size_t& at, Threads active, Jumps& jumps) {
    for (;; ++at) {
      const Statement& statement = code_[at];
      const std::string& name = statement.name;
      if (name.starts_with("end") || name == "else" || name == "case" || name == "default") {
        return active;
      }
      if (name.starts_with("if")) {
        active = branch(at, active, jumps);
      } else if (name == "whileloop") {
        active = loop(at, active);
      } else if (name == "switch") {
        active = choose(at, active, jumps);
      } else if (name == "call") {
        call(functions_.at(statement.words[0]), active);
      } else if (name.starts_with("break") || name.starts_with("cont") || name.starts_with("ret")) {
        const Threads leaving = taking(statement, active);
        if (name[0] != 'r') (name[0] == 'b' ? jumps.broke : jumps.continued) |= leaving;
        active &= ~leaving;
      } else if (!name.starts_with("fence")) {
        for (Word thread = 0; thread < kWavefront; ++thread) {
          if ((active >> thread & 1) != 0) compute(statement, thread);
        }
      }
    }
  }

  std::vector<Statement> code_;
  std::map<std::string, std::size_t> functions_;
  std::map<std::string, std::array<Four, kWavefront>> registers_;
  std::array<std::array<Four, 3>, kWavefront> arrays_{};
  std::array<Word, kWavefront> lds_{};
  Words global_;
  Four nowhere_{};
};

}  // namespace

Words interpret(const std::string& il, Words global) {
  return Interpreter(il, std::move(global)).run();
}

}  // namespace clferry::il::test
