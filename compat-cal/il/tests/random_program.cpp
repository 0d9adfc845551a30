#include <random>

#include "interpreter.hpp"

// r0 to r5 hold anything, and r6 is the same in all threads. r7 to r9 are made fit for their use
// just before it, r10 is a thread's first slot, and from r20 on each loop or value that needs one
// has a register of its own.

namespace clferry::il::test {
namespace {

constexpr std::string_view kRandomHead = R"(il_cs_2_0
dcl_num_thread_per_group 64
dcl_lds_id(0) 256
dcl_indexed_temp_array x0[3]
dcl_literal l0, 0, 1, 2, 3
dcl_literal l1, 4, 8, 63, 1664525
dcl_literal l2, 2172649471, 1065353216, 2149580799, 1072693248
dcl_literal l3, 5, 17, 33, 255
dcl_literal l4, 2147483648, 128, 16, 0
imad r10.x___, vTid, l1.y, l0.x
imad r7.x___, vTid, l1.x, l0.x
lds_store_id(0) r7.x, vTid
)";

class Generator {
 public:
  explicit Generator(std::uint32_t seed)
      : random_(seed), lds_(static_cast<LdsUse>(seed % 3)), text_(kRandomHead) {}

  std::string program() {
    if (below(3) == 0) exchange_in_place();
    for (int i = 0; i < 6; ++i) line({"mov r", std::to_string(i), ", ", slot(i)});
    line({"iadd r6, l3, vTGroupid"});
    line({"call 0"});
    for (int i = 0; i < 6; ++i) line({"mov ", slot(i), ", r", std::to_string(i)});
    line({"imad r7.x___, vTid, l1.x, l0.x\nlds_load_id(0) ", slot(6), ", r7.x\nendmain"});
    for (function_ = 0; function_ < kFunctions; ++function_) {
      line({"func ", std::to_string(function_)});
      block({function_, function_ == 0}, function_ == 0 ? 8 : 3);
      line({"endfunc"});
    }
    return text_ + "end\n";
  }

 private:
  static constexpr std::uint32_t kFunctions = 3;

  /// The second kind needs no more than plain barriers, unless a loop turns out to diverge.
  enum class LdsUse { none, in_counted_loops, anywhere };

  struct Scope {
    std::uint32_t depth = 0;
    bool only_loops_around = false;
    bool in_loop = false;
    bool breakable = false;
  };

  // The standard fixes the engine's numbers but not its distributions', and the order in which a
  // braced list is evaluated but not that of operands. So a seed means one program everywhere.
  std::uint32_t below(std::size_t count) { return static_cast<std::uint32_t>(random_() % count); }
  std::string one_of(std::initializer_list<const char*> texts) {
    return texts.begin()[below(texts.size())];
  }
  void line(std::initializer_list<std::string> parts) {
    for (const std::string& part : parts) text_ += part;
    text_ += '\n';
  }

  [[nodiscard]] bool plain(const Scope& scope) const {
    return lds_ == LdsUse::in_counted_loops && scope.only_loops_around;
  }

  static std::string slot(int offset) { return "g[r10.x+" + std::to_string(offset) + "]"; }
  std::string new_register() { return "r" + std::to_string(20 + own_registers_++); }
  std::string any_register() { return "r" + std::to_string(below(6)); }
  std::string lane() { return one_of({".x", ".y", ".z", ".w"}); }

  std::string swizzle(std::string_view from) {
    std::string text = ".";
    for (int i = 0; i < 4; ++i) text += from[below(from.size())];
    return text;
  }

  std::string negation() { return one_of({"", "", "", "_neg(xyzw)", "_neg(yw)", "_neg(x)"}); }

  std::string source(bool may_negate = true) {
    std::string text = below(8) == 0 ? one_of({"vTid", "l3", "r6", "g[r10.x+7]"}) : any_register();
    text += swizzle("xyzwxyzwxyzwxyzw01");
    return may_negate ? text + negation() : text;
  }

  std::string destination() {
    std::string text = below(10) == 0 ? slot(7) : any_register();
    text += '.';
    for (const char own : {'x', 'y', 'z', 'w'}) {
      const std::uint32_t pick = below(32);
      text += pick == 0 ? '0' : pick == 1 ? '1' : pick < 16 ? '_' : own;
    }
    return text;
  }

  /// Keeps earlier results in play, which masks and comparisons would soon wipe out.
  void stir() { line({"imad r", std::to_string(below(3)), ", ", source(), ", l1.w, ", source()}); }

  void integer_operation() {
    if (below(3) == 0) {
      line({one_of({"imad ", "bitalign ", "cmov_logical "}), destination(), ", ", source(false),
            ", ", source(), ", ", source()});
    } else if (below(4) == 0) {
      line({one_of({"mov ", "itof "}), destination(), ", ", source()});
    } else {
      line({one_of({"iadd ", "ixor ", "ushr ", "ishr ", "ilt ", "uge ", "imax ", "umod ",
                    "umul_high ", "ishl ", "udiv "}),
            destination(), ", ", source(), ", ", source()});
    }
  }

  /// Operands are first given modest exponents, where devices agree to the bit.
  void real_operation() {
    const bool wide = below(2) == 0;
    for (const char* temp : {"r7", "r8"}) {
      line({"iand ", temp, ", ", source(false), wide ? ", l2.z" : ", l2.x"});
      line({"ior ", temp, ", ", temp, wide ? ", l2.w" : ", l2.y"});
    }
    const auto operand = [&](const char* temp) {
      std::string text = temp + (wide ? one_of({".xy", ".zw", ".yx", ".xw"}) : swizzle("xyzw"));
      return text + negation();
    };
    const std::string name =
        wide ? one_of({"dadd", "dmad", "dlt"}) : one_of({"add", "mad", "min", "flr", "lt", "ftoi"});
    const std::string pair = any_register();
    line({name, " ", wide && below(2) == 0 ? pair + one_of({".xy__", ".__zw"}) : destination(),
          ", ", operand("r7"), name == "flr" || name == "ftoi" ? "" : ", " + operand("r8"),
          name.ends_with("mad") ? ", " + operand("r7") : ""});
  }

  /// Adds a register to one of those that are stored at the end.
  void keep(const std::string& reg) {
    const std::string sum = any_register();
    line({"imad ", sum, ", ", sum, ", l1.w, ", reg});
  }

  /// The least or the greatest of two zeros, whose signs are random.
  void compare_zeros() {
    const bool wide = below(3) == 0;
    line({"iand r7, ", source(false), ", l4.", wide ? "wxwx" : "x"});
    line({"iand r8, ", source(false), ", l4.", wide ? "wxwx" : "x"});
    line({wide ? "d" : "", one_of({"min", "max"}), " r7, r7, r8\nushr r7, r7, l3.y"});
    keep("r7");
  }

  /// The threads that take a branch hold a float or a double there, and add to it. The others hold
  /// a small integer in the same lanes, which looks like a denormal.
  void add_in_some_threads() {
    const bool wide = below(2) == 0;
    const std::string value = new_register();
    roll();
    line({"iand r9.x___, r9.x, l0.y\niand ", value, ", ", source(false), ", l3.w"});
    line({"imad ", value, wide ? "._y__" : "", ", r9.x, l2.", wide ? "w" : "y", ", ", value});
    line({"iand r8, ", source(false), wide ? ", l2.z" : ", l2.x"});
    line({"ior r8, r8", wide ? ", l2.w" : ", l2.y", "\nif_logicalnz r9.x"});
    line({wide ? "dadd " : "add ", value, wide ? ".xy__, " : ", ", value, ", r8\nendif"});
    keep(value);
  }

  /// Counts the digits of a number. The count starts and steps alike in all threads, and they leave
  /// the loop at different times.
  void count_upwards() {
    const std::string count = new_register();
    line({"ushr r7.x___, ", any_register(), lane(), ", vTid\nmov ", count, ".x___, l0", lane()});
    line({"whileloop\nudiv r7.x___, r7.x, l3", lane()});
    line({"iadd ", count, ".x___, ", count, ".x, l0", one_of({".y", ".w"})});
    line({"break_logicalz r7.x\nendloop"});
    if (lds_ == LdsUse::anywhere && below(2) == 0) line({"fence_threads"});
    keep(count + ".x");
  }

  /// Loads another thread's slot under one name, and stores to its own under another.
  void exchange_in_place() {
    line({"dcl_raw_srv_id(0)\ndcl_raw_uav_id(0)\ndcl_raw_uav_id(1)"});
    line({"iadd r7.x___, vTid, l3", lane(), "\niand r7.x___, r7.x, l1.z"});
    line({"imad r7.x___, r7.x, l4.y, l4.z\nimad r9.x___, vTid, l4.y, l4.z"});
    line({one_of({"srv_raw_load_id(0)", "uav_raw_load_id(0)"}), " r8, r7.x"});
    line({"uav_raw_store_id(1) mem.xyzw, r9.x, r8"});
  }

  /// Leaves in r7.x the address of a word of LDS, which is another for each thread.
  void own_lds_word() {
    line({"iadd r7.x___, vTid, l3", lane(), "\niand r7.x___, r7.x, l1.z"});
    line({"imad r7.x___, r7.x, l1.x, l0.x"});
  }

  /// Two atomics of one kind, whose order matters.
  void ordered_atomics() {
    const std::string name = one_of({"lds_mskor", "lds_rsub", "lds_inc", "lds_cmp"});
    for (int i = 0; i < 2; ++i) {
      own_lds_word();
      line({"iand r8, ", source(false), name == "lds_cmp" ? ", l0.w" : ", l3.w"});
      line({name, "_id(0) r7.x, r8.x", name == "lds_mskor" || name == "lds_cmp" ? ", r8.y" : ""});
    }
  }

  void array_operation() {
    line({"iand r7.x___, ", source(), ", l0.w"});
    if (below(2) == 0) return line({"mov x0[r7.x+0]", one_of({"", ".x_z_"}), ", ", source()});
    line({"iadd ", destination(), ", x0[r7.x+0]", swizzle("xyzw"), ", ", source()});
  }

  void lds_operation() {
    const std::uint32_t kind = below(9);
    if (kind >= 7) return ordered_atomics();
    if (kind == 0) return line({one_of({"fence_threads", "fence_lds"})});
    if (kind < 3) {
      own_lds_word();
      return line({"lds_store_id(0) r7.x, ", source(false)});
    }
    line({"iand r7.x___, ", source(), ", l3.w\niadd r7.x___, r7.x, l1.y"});
    if (kind == 3) return line({"lds_add_id(0) r7.x, ", source(false)});
    line({"lds_load_id(0) r8, r7.x\niadd ", destination(), ", r8, ", source()});
  }

  /// Leaves a number from 0 to 3 in r9.x.
  void roll(bool uniform = false) {
    if (uniform) {
      line({"iadd r9.x___, r6", lane(), ", l0", lane()});
    } else {
      line({"iadd r9.x___, ", any_register(), lane(), ", vTid"});
    }
    line({"iand r9.x___, r9.x, l0.w"});
  }

  void jump(const Scope& scope) {
    roll();
    const std::uint32_t kind = below(5);
    if (kind < 2 && scope.breakable) return line({"break_logicalz r9.x"});
    if (kind < 4 && scope.in_loop) return line({"continue_logicalz r9.x"});
    if (lds_ != LdsUse::in_counted_loops || function_ != 0) line({"ret_logicalz r9.x"});
  }

  void nested(const Scope& scope) {
    const std::uint32_t kind = below(5);
    const bool counted = plain(scope) && kind > 0 && kind < 4;
    Scope inner{scope.depth + 1, counted, scope.in_loop && !plain(scope),
                scope.breakable && !plain(scope)};
    roll(counted ? below(8) != 0 : below(4) == 0);
    if (kind < 2 && !counted) {
      line({one_of({"if_logicalnz", "if_logicalz"}), " r9.x"});
      block(inner, 3);
      if (kind == 0) line({"else"});
      block(inner, 2);
      return line({"endif"});
    }
    inner.breakable = true;
    if (kind < 4) {
      const std::string counter = new_register();
      inner.in_loop = true;
      line({"iadd ", counter, ", r9.x, l0.y\nwhileloop"});
      if (counted) block(inner, static_cast<int>(below(3)));
      line({"break_logicalz ", counter, ".x\niadd ", counter, ", ", counter, ", l0.y_neg(xyzw)"});
      block(inner, counted ? static_cast<int>(below(5)) : 4);
      return line({"endloop"});
    }
    line({"switch r9.x"});
    for (const char* label : {"case 2", "case 0", below(2) == 0 ? "default" : "case 1"}) {
      line({label});
      block(inner, 2);
      if (below(2) == 0) line({"break"});
    }
    line({"endswitch"});
  }

  void block(const Scope& scope, int statements) {
    for (int i = 0; i < statements; ++i) {
      const std::uint32_t kind = below(23);
      if (kind < 5 && scope.depth < 3) {
        nested(scope);
      } else if (kind == 5 && function_ + 1 < kFunctions) {
        line({"call ", std::to_string(function_ + 1)});
      } else if ((kind == 6 || (kind == 7 && scope.breakable)) && !plain(scope)) {
        jump(scope);
      } else if (kind < 12 && (lds_ == LdsUse::anywhere || plain(scope))) {
        lds_operation();
      } else if (kind == 13) {
        array_operation();
      } else if (kind == 20) {
        compare_zeros();
      } else if (kind == 21) {
        add_in_some_threads();
      } else if (kind == 22) {
        count_upwards();
      } else {
        below(3) == 0 ? real_operation() : integer_operation();
        stir();
      }
    }
  }

  std::mt19937 random_;
  LdsUse lds_;
  std::string text_;
  std::uint32_t function_ = 0;
  std::uint32_t own_registers_ = 0;
};

}  // namespace

std::string random_program(std::uint32_t seed) { return Generator(seed).program(); }

}  // namespace clferry::il::test
