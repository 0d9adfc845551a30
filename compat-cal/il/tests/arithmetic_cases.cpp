#include "opcode_cases.hpp"

namespace clferry::il::test {

// clang-format off
std::vector<OpcodeCase> float_cases() {
  const Quad a{1.5, -2.0, 0.25, 4.0};
  const Quad b{2.0, 3.0, -0.5, 4.0};
  const Quad c{10.0, 20.0, 30.0, 40.0};
  const Quad halves{-2.5, -0.75, 2.5, 3.5};
  const Quad zeros{0.0, kInf, 0.0, 2.0};
  const Quad infinities{kInf, 0.0, kNan, 3.0};
  const Quad left{1.0, 2.0, 3.0, kNan};
  const Quad twos = all(2.0);
  const Quad dividends{1.0, -1.0, 0.0, 6.0};
  const Quad divisors{0.0, 0.0, 0.0, 3.0};
  // 1 + 2^-12 squared is 1 + 2^-11 + 2^-24, and a float cannot hold the last term.
  const Quad inexact = all(1 + 0x1p-12);
  const Quad rounded = all(-1 - 0x1p-11);
  const auto w = [](double value) { return Quad{7.0, 8.0, 9.0, value}; };
  return {
      {"add D, A, B", {a, b}, {3.5, 1.0, -0.25, 8.0}},
      {"sub D, A, B", {a, b}, {-0.5, -5.0, 0.75, 0.0}},
      {"mul D, A, B", {a, b}, {3.0, -6.0, -0.125, 16.0}},
      {"mul D, A, B", {zeros, infinities}, {0.0, 0.0, 0.0, 6.0}},
      {"mul_ieee D, A, B", {zeros, infinities}, {kNan, kNan, kNan, 6.0}, Match::floats},
      {"mad D, A, B, C", {zeros, infinities, c}, {10.0, 20.0, 30.0, 46.0}},
      {"mad_ieee D, A, B, C", {zeros, infinities, c}, {kNan, kNan, kNan, 46.0}, Match::floats},
      {"mad D, A, A, B", {inexact, rounded}, all(0.0)},
      {"mad_ieee D, A, A, B", {inexact, rounded}, all(0.0)},
      {"mul_ieee D, A, A | add D, D, B", {inexact, rounded}, all(0.0)},
      {"fma D, A, A, B", {inexact, rounded}, all(0x1p-24)},
      {"div D, A, B", {dividends, divisors}, {kMax, -kMax, kMax, 2.0}},
      {"div_zeroop(zero) D, A, B", {dividends, divisors}, {0.0, -0.0, 0.0, 2.0}},
      {"div_zeroop(infinity) D, A, B", {dividends, divisors}, {kInf, -kInf, kNan, 2.0}, Match::floats},
      {"mod D, A, B", {{7.5, -7.5, 6.0, 5.0}, {2.0, 2.0, 3.0, 0.0}}, {1.5, -1.5, 0.0, 5.0}},
      {"min D, A, B", {left, twos}, {1.0, 2.0, 2.0, 2.0}},
      {"min_ieee D, B, A", {left, twos}, {1.0, 2.0, 2.0, 2.0}},
      {"max D, A, B", {left, twos}, {2.0, 2.0, 3.0, 2.0}},
      {"min D, A, A.yxxy", {{0.0, -0.0, 0.0, -0.0}}, {-0.0, -0.0, 0.0, -0.0}},
      {"max D, A, A.yxxy", {{0.0, -0.0, 0.0, -0.0}}, {0.0, 0.0, 0.0, -0.0}},
      {"clamp D, A, A.x, A.xxyy", {{0.0, -0.0, 0.0, -0.0}}, {0.0, 0.0, -0.0, -0.0}},
      {"ldexp D, A, B", {{1.5, -3.0, 1.0, -1.0}, {4, -1, 0x7FFFFFFF, -130}}, {24.0, -1.5, kInf, -0.0}},
      {"max_ieee D, B, A", {left, twos}, {2.0, 2.0, 3.0, 2.0}},
      {"clamp D, A, B, C", {a, all(0.0), twos}, {1.5, 0.0, 0.25, 2.0}},
      {"abs D, A", {halves}, {2.5, 0.75, 2.5, 3.5}},
      {"sgn D, A", {{-3.0, 0.0, 0.5, kInf}}, {-1.0, 0.0, 1.0, 1.0}},
      {"flr D, A", {halves}, {-3.0, -1.0, 2.0, 3.0}},
      {"round_neginf D, A", {halves}, {-3.0, -1.0, 2.0, 3.0}},
      {"round_plusinf D, A", {halves}, {-2.0, -0.0, 3.0, 4.0}},
      {"round_posinf D.xy, A | clg D.zw, A", {halves}, {-2.0, -0.0, 3.0, 4.0}},
      {"round_z D, A", {halves}, {-2.0, -0.0, 2.0, 3.0}},
      {"trc D, A", {halves}, {-2.0, -0.0, 2.0, 3.0}},
      {"round_nearest D, A", {halves}, {-2.0, -1.0, 2.0, 4.0}},
      {"rnd D, A", {halves}, {-2.0, -1.0, 3.0, 4.0}},
      {"frc D, A", {{-0.75, 2.5, 3.0, -1e-20}}, {0.25, 0.5, 0.0, 1 - 0x1p-24}},
      {"lrp D, A, B, C", {{0.0, 1.0, 0.5, 0.25}, b, c}, {10.0, 3.0, 14.75, 31.0}},
      {"pireduce D, A", {{1.0, 7.0, -4.0, 10.0}}, {1.0, 0.716815, 2.283185, -2.566371}, Match::close},
      {"eq D, A, B", {left, twos}, {0, kTrue, 0, 0}},
      {"ne D, A, B", {left, twos}, {kTrue, 0, kTrue, kTrue}},
      {"lt D, A, B", {left, twos}, {kTrue, 0, 0, 0}},
      {"ge D, A, B", {left, twos}, {0, kTrue, kTrue, 0}},
      {"set_relop(gt) D, A, B", {left, twos}, {0.0, 0.0, 1.0, 0.0}},
      {"set_relop(le) D, A, B", {left, twos}, {1.0, 1.0, 0.0, 0.0}},
      {"cmp_relop(lt)_cmpval(0.5) D, A, B, C", {a, b, c}, {10.0, 3.0, -0.5, 40.0}},
      {"cmp_cmpval(-1.0)_relop(ge) D, A, B, C", {a, b, c}, {2.0, 20.0, -0.5, 4.0}},
      {"cmov D, A, B", {{0.0, -0.0, 1.0, kNan}, b}, {kKept, kKept, -0.5, 4.0}},
      {"cmov_logical D, A, B, C", {{0, -0.0, 1, 0}, b, c}, {10.0, 3.0, -0.5, 40.0}},
      {"sqrt_vec D, A", {{4.0, 9.0, 0.0, 2.0}}, {2.0, 3.0, 0.0, 1.414214}, Match::close},
      {"rsq_vec D, A", {{4.0, 0.25, 0.0, 2.0}}, {0.5, 2.0, kInf, 0.707107}, Match::close},
      {"rcp_vec D, A", {b}, {0.5, 0.333333, -2.0, 0.25}, Match::close},
      {"exp_vec D, A", {b}, {4.0, 8.0, 0.707107, 16.0}, Match::close},
      {"log_vec D, A", {{8.0, 0.5, 0.0, 10.0}}, {3.0, -1.0, -kInf, 3.321928}, Match::close},
      {"sin_vec D, A", {b}, {0.909297, 0.141120, -0.479426, -0.756802}, Match::close},
      {"cos_vec D, A", {b}, {-0.416147, -0.989992, 0.877583, -0.653644}, Match::close},

      {"rcp D, A", {w(4)}, all(0.25)},
      {"rcp D, A", {w(0)}, all(kMax)},
      {"rcp_zeroop(inf_else_max) D, A", {w(0)}, all(kInf)},
      {"rsq D, A", {w(4)}, all(0.5), Match::close},
      {"rsq D, A", {w(0)}, all(kMax)},
      {"sqrt D, A", {w(16)}, all(4.0), Match::close},
      {"exp D, A", {w(3)}, all(8.0), Match::close},
      {"exn D, A", {w(1)}, all(2.718282), Match::close},
      {"log D, A", {w(32)}, all(5.0), Match::close},
      {"log D, A", {w(0)}, all(-kMax)},
      {"ln D, A", {w(10)}, all(2.302585), Match::close},
      {"ln_zeroop(infinity) D, A", {w(0)}, all(-kInf)},
      {"pow D, A, B", {w(3), w(4)}, all(81.0), Match::close},
      {"pow D, A, B", {w(0), w(0)}, all(1.0), Match::close},
      {"sin D, A", {w(1)}, all(0.841471), Match::close},
      {"cos D, A", {w(1)}, all(0.540302), Match::close},
      {"tan D, A", {w(1)}, all(1.557408), Match::close},
      {"asin D, A", {w(0.5)}, all(0.523599), Match::close},
      {"acos D, A", {w(0.5)}, all(1.047198), Match::close},
      {"atan D, A", {w(1)}, all(0.785398), Match::close},
      {"sincos D, A", {w(1)}, {0.540302, 0.841471, kKept, kKept}, Match::close},
      {"expp D, A", {w(2.5)}, {4.0, 0.5, 5.656854, 1.0}, Match::close},
      {"logp D, A", {w(12)}, {3.0, 1.5, 3.584963, 1.0}, Match::close},

      {"dp2 D, A, B", {a, b}, all(-3.0)},
      {"dp3 D, A, B", {a, b}, all(-3.125)},
      {"dp4 D, A, B", {zeros, infinities}, all(6.0)},
      {"dp2_ieee D, A, B", {a, b}, all(-3.0)},
      {"dp3_ieee D, A, B", {zeros, infinities}, all(kNan), Match::floats},
      {"dp4_ieee D, A, B", {a, b}, all(12.875)},
      {"dp2add D, A, B, C", {zeros, infinities, c}, all(30.0)},
      {"dp2add_ieee D, A, B, C", {a, b, c}, all(27.0)},
      {"len D, A", {{2.0, 3.0, 6.0, 99.0}}, all(7.0), Match::close},
      {"dist D, A, B", {{3.0, 4.0, 7.0, 99.0}, all(1.0)}, all(7.0), Match::close},
      {"nrm D, A", {{0.0, 3.0, 4.0, 10.0}}, {0.0, 0.6, 0.8, 2.0}, Match::close},
      {"nrm_nrm3 D, A", {all(0.0)}, all(0.0)},
      {"nrm_zeroop(zero)_nrm4 D, A", {all(3.0)}, all(0.5), Match::close},
      {"nrm_nrm4 D, A", {{1.0, 2.0, 2.0, 4.0}}, {0.2, 0.4, 0.4, 0.8}, Match::close},
      {"crs D, A, B", {{1.0, 2.0, 3.0, 9.0}, {4.0, 5.0, 7.0, 9.0}}, {-1.0, 5.0, -3.0, kKept}},
      {"dst D, A, B", {a, c}, {1.0, -40.0, 0.25, 40.0}},
  };
}

std::vector<OpcodeCase> integer_cases() {
  const Quad a{7, -7, 0x80000000U, 100000};
  const Quad b{3, 3, -1, 100000};
  const Quad c{1, 2, 3, 4};
  const Quad wide24{0xFF000003U, 0x00800000, 0x00FFFFFF, 0x01400000};
  const Quad by24{0x7F000005, 2, 0x00FFFFFF, 0x00400000};
  const Quad pattern = all(0x9ABCDEF0U);
  const Quad counts{0, 4, 31, 36};
  const Quad searched{0, 1, 0x00F0, 0xFFFF0000U};
  const Quad widths{0, 8, 8, 36};
  const Quad offsets{4, 8, 28, 32};
  const Quad bytes = all(0x10FF0380U);
  const Quad other_bytes = all(0x2000017FU);
  const Quad awkward{2.9, -2.9, 5e9, kNan};
  const Quad thirds{1.0 / 3, -1.0 / 3, 1 + 0x1.8p-11, -2.0};
  return {
      {"iadd D, A, B", {a, b}, {10, -4, 0x7FFFFFFF, 200000}},
      {"inegate D, A", {a}, {-7, 7, 0x80000000U, -100000}},
      {"imul D, A, B", {a, b}, {21, -21, 0x80000000U, 1410065408}},
      {"umul D, A, B", {a, b}, {21, -21, 0x80000000U, 1410065408}},
      {"imad D, A, B, C", {a, b, c}, {22, -19, 0x80000003U, 1410065412}},
      {"umad D, A, B, C", {a, b, c}, {22, -19, 0x80000003U, 1410065412}},
      {"imul_high D, A, B", {a, b}, {0, -1, 0, 2}},
      {"umul_high D, A, B", {a, b}, {0, 2, 0x7FFFFFFF, 2}},
      {"umul24 D, A, B", {wide24, by24}, {15, 0x01000000, 0xFE000001U, 0}},
      {"imul24 D, A, B", {wide24, by24}, {15, 0xFF000000U, 1, 0}},
      {"umad24 D, A, B, C", {wide24, by24, all(0x10000000)}, {0x1000000F, 0x11000000, 0x0E000001, 0x10000000}},
      {"imad24 D, A, B, C", {wide24, by24, c}, {16, 0xFF000002U, 4, 4}},
      {"umul24_high D, A, B", {wide24, by24}, {0, 0, 0xFFFF, 0x1000}},
      {"imul24_high D, A, B", {wide24, by24}, {0, -1, 0, 0x1000}},
      {"udiv D, A, B", {a, {3, 2, -1, 0}}, {2, 0x7FFFFFFC, 0, -1}},
      {"umod D, A, B", {a, {3, 2, -1, 0}}, {1, 1, 0x80000000U, -1}},
      {"imin D, A, B", {a, b}, {3, -7, 0x80000000U, 100000}},
      {"imax D, A, B", {a, b}, {7, 3, -1, 100000}},
      {"umin D, A, B", {a, b}, {3, 3, 0x80000000U, 100000}},
      {"umax D, A, B", {a, b}, {7, -7, -1, 100000}},
      {"ieq D, A, B", {a, b}, {0, 0, 0, kTrue}},
      {"ine D, A, B", {a, b}, {kTrue, kTrue, kTrue, 0}},
      {"ilt D, A, B", {a, b}, {0, kTrue, kTrue, 0}},
      {"ige D, A, B", {a, b}, {kTrue, 0, 0, kTrue}},
      {"ult D, A, B", {a, b}, {0, 0, kTrue, 0}},
      {"uge D, A, B", {a, b}, {kTrue, kTrue, 0, kTrue}},
      {"icarry D, A, B", {a, b}, {0, 0, 1, 0}},
      {"iborrow D, B, A", {a, b}, {1, 1, 0, 0}},

      {"iand D, A, B", {all(0xC), {0xA, 0, -1, 4}}, {8, 0, 0xC, 4}},
      {"and D, A, B", {all(0xC), all(0xA)}, all(8)},
      {"ior D, A, B", {all(0xC), all(0xA)}, all(0xE)},
      {"ixor D, A, B", {all(0xC), all(0xA)}, all(6)},
      {"inot D, A", {c}, {-2, -3, -4, -5}},
      {"ishl D, A, B", {pattern, counts}, {0x9ABCDEF0U, 0xABCDEF00U, 0, 0xABCDEF00U}},
      {"ishr D, A, B", {pattern, counts}, {0x9ABCDEF0U, 0xF9ABCDEFU, -1, 0xF9ABCDEFU}},
      {"ushr D, A, B", {pattern, counts}, {0x9ABCDEF0U, 0x09ABCDEF, 1, 0x09ABCDEF}},
      {"icbits D, A", {searched}, {0, 1, 4, 16}},
      {"ffb_lo D, A", {searched}, {-1, 0, 4, 16}},
      {"ffb_hi D, A", {searched}, {-1, 31, 24, 0}},
      {"ffb_shi D, A", {{-1, 1, 0x00F0, 0xFFFF0000U}}, {-1, 31, 24, 16}},
      {"ubit_reverse D, A", {{1, 0x12345678, 0x00F0, -1}}, {0x80000000U, 0x1E6A2C48, 0x0F000000, -1}},
      {"ubit_extract D, A, B, C", {widths, offsets, pattern}, {0, 0xDE, 9, 0}},
      {"ibit_extract D, A, B, C", {{0, 8, 8, 3}, {4, 8, 28, 16}, pattern}, {0, -0x22, -7, -4}},
      {"ubit_insert D, A, B, C, E", {widths, offsets, all(0x123), pattern}, {0x9ABCDEF0U, 0x9ABC23F0U, 0x3ABCDEF0, 0x9ABCDEF3U}},
      {"bfi D, A, B, C", {all(0xFF00FF00U), all(0x11223344), pattern}, all(0x11BC33F0)},
      {"bfm D, A, B", {widths, offsets}, {0, 0xFF00, 0xF0000000U, 0xF}},
      {"bitalign D, A, B, C", {all(0x11223344), pattern, counts}, {0x9ABCDEF0U, 0x49ABCDEF, 0x22446689, 0x49ABCDEF}},
      {"bytealign D, A, B, C", {all(0x11223344), pattern, c}, {0x449ABCDE, 0x33449ABC, 0x2233449A, 0x9ABCDEF0U}},
      {"unpack0 D, A", {bytes}, all(128.0)},
      {"unpack1 D, A", {bytes}, all(3.0)},
      {"unpack2 D, A", {bytes}, all(255.0)},
      {"unpack3 D, A", {bytes}, all(16.0)},
      {"f_2_u4 D, A", {{1.9, 2.0, 255.0, 16.5}}, all(0x10FF0201)},
      {"sad D, A, B, C", {bytes, other_bytes, c}, {275, 276, 277, 278}},
      {"sadhi D, A, B, C", {bytes, other_bytes, c}, {0x01120001, 0x01120002, 0x01120003, 0x01120004}},
      {"sad4 D, A, B, C", {bytes, other_bytes, c}, all(1097)},
      {"u4lerp D, A, B, C", {bytes, other_bytes, {0, 1, 0x01010101, 0xFEFEFEFEU}}, {0x187F027F, 0x187F0280, 0x18800280, 0x187F027F}},

      {"ftoi D, A", {awkward}, {2, -2, 0x7FFFFFFF, 0}},
      {"ftoi D, A", {{0x1p31, -0x1p31, -kInf, 0x1.fffffep30}}, {0x7FFFFFFF, 0x80000000U, 0x80000000U, 0x7FFFFF80}},
      {"ftou D, A", {awkward}, {2, 0, -1, 0}},
      {"ftou D, A", {{0x1p31, 0x1p32, 0.5, 0x1.fffffep31}}, {0x80000000U, -1, 0, 0xFFFFFF00U}},
      {"ftoi_flr D, A", {awkward}, {2, -3, 0x7FFFFFFF, 0}},
      {"ftoi_rpi D, A", {{2.5, -2.5, 2.4, -2.6}}, {3, -2, 2, -3}},
      {"itof D, A", {{-7, 16777217, 16777219, 0x80000000U}}, {-7.0, 16777216.0, 16777220.0, -0x1p31}},
      {"utof D, A", {{7, 16777217, 16777219, -1}}, {7.0, 16777216.0, 16777220.0, 0x1p32}},
      {"f2f16 D, A", {thirds}, {0x3555, 0xB555, 0x3C00, 0xC000}},
      {"f2f16_near D, A", {thirds}, {0x3555, 0xB555, 0x3C01, 0xC000}},
      {"f2f16_neg_inf D, A", {thirds}, {0x3555, 0xB556, 0x3C00, 0xC000}},
      {"f2f16_plus_inf D, A", {thirds}, {0x3556, 0xB555, 0x3C01, 0xC000}},
      {"f162f D, A", {{0x3C00, 0xABCDC100U, 0x7C00, 0x0400}}, {1.0, -2.5, kInf, 0x1p-14}},
  };
}

std::vector<OpcodeCase> wide_cases() {
  const Quad a = doubles(1.5, 1 + 0x1p-40);
  const Quad b = doubles(-4, kNan);
  const Quad zero = doubles(0, 4);
  const Quad big = longs(0x1FFFFFFFF, -7);
  const Quad small = longs(3, 2);
  const Quad extreme = longs(INT64_MIN, -1);
  const Quad kept = all(kKept);
  const auto both = [](std::int64_t value) { return longs(value, value); };
  return {
      {"dadd D.xy, A.xy, B.xy | dadd D.zw, A.zw, A.zw", {a, b}, doubles(-2.5, 2 + 0x1p-39)},
      {"dadd D.zw, A, B | dmov D.xy, B", {a, b}, doubles(-4, -2.5)},
      {"dadd D, A.xy, B.xy_neg(y)", {a, b}, doubles(5.5, 5.5)},
      {"dadd D, A.zw_neg(xyzw), B_abs", {a, b}, doubles(3 - 0x1p-40, 3 - 0x1p-40)},
      {"dadd D, A.xy_neg(xw), B", {a, b}, doubles(-2.5, -2.5)},
      {"dmul_x2 D, A, B", {a, b}, doubles(-12, -12)},
      {"ddiv D, A, B", {a, b}, doubles(-0.375, -0.375)},
      {"ddiv D.xy, A, B.00 | ddiv_zeroop(zero) D.zw, A, B.00", {a, b}, doubles(kInf, 0)},
      {"ddiv_zeroop(fltmax) D.xy, B, A.00 | ddiv_zeroop(zero) D.zw, A, B", {a, b}, doubles(std::numeric_limits<double>::lowest(), -0.375)},
      {"dmad D, A.zw, A.zw, B", {a, doubles(-1 - 0x1p-39, 0)}, doubles(0x1p-80, 0x1p-80)},
      {"dmul D, A.zw, A.zw | dadd D, D, B", {a, doubles(-1 - 0x1p-39, 0)}, doubles(0, 0)},
      {"dadd D._y__, A, A", {a}, {kKept, 0x40080000, kKept, kKept}},
      {"deq D.x, A, A | deq D.y, A, B | deq D.zw, B.zw, B.zw", {a, b}, {kTrue, 0, 0, 0}},
      {"dne D.x, A, A | dne D.y, A, B | dne D.zw, B.zw, B.zw", {a, b}, {0, kTrue, kTrue, kTrue}},
      {"dlt D.x, A, A | dlt D.y, B, A | dlt D.zw, A, B.zw", {a, b}, {0, kTrue, 0, 0}},
      {"dge D.x, A, A | dge D.y, B, A | dge D.zw, A, B.zw", {a, b}, {kTrue, 0, 0, 0}},
      {"dmin D.xy, A, B | dmin D.zw, A, B.zw", {a, b}, doubles(-4, 1.5)},
      {"dmin D.xy, A, A.zw | dmin D.zw, A.zw, A", {doubles(0.0, -0.0)}, doubles(-0.0, -0.0)},
      {"dmax D.xy, A, A.zw | dmax D.zw, A.zw, A", {doubles(0.0, -0.0)}, doubles(0.0, 0.0)},
      {"itod D.xy, A | utod D.zw, A", {all(-5)}, doubles(-5, 4294967291.0)},
      {"dtoi D.x, A | dtou D.y, A.zw | dtoi D.z, A.zw | dtou D.w, A", {doubles(-5.9, 4294967291.5)}, {-5, 0xFFFFFFFBU, 0x7FFFFFFF, 0}},
      {"dtoi D.x, A | dtou D.y, A | dtoi D.z, A.zw | dtou D.w, A.zw_neg(y)", {doubles(kNan, -1e300)}, {0, 0, 0x80000000U, -1}},
      {"dmax D.xy, A, B | dmax D.zw, B.zw, B", {a, b}, doubles(1.5, -4)},
      {"dfrac D.xy, A | dfrac D.zw, A.zw", {doubles(-1.25, -1e-30)}, doubles(0.75, 1 - 0x1p-53)},
      {"dldexp D.xy, A, B.x | dldexp D.zw, A, B.y_neg(xyzw)", {a, {4, 1050, 0, 0}}, doubles(24, 0)},
      {"dfrexp D, A", {doubles(-12, 0)}, {0, 4, 0, 0xBFE80000U}},
      {"dfrexp D, A", {doubles(-0.0, 0)}, {0, 0, 0, 0x80000000U}},
      {"dfrexp D.xy, A", {doubles(kInf, 0)}, {0, -1, kKept, kKept}},
      {"drcp D.xy, A | drcp D.zw, A.zw", {zero}, doubles(std::numeric_limits<double>::max(), 0.25)},
      {"drsq_zeroop(infinity) D.xy, A | drsq D.zw, A.zw", {zero}, doubles(kInf, 0.5), Match::doubles},
      {"dsqrt D, A", {doubles(2, 0)}, doubles(1.4142135623730951, 1.4142135623730951), Match::doubles},
      {"dmovc D.xy, C.x, A, B | dmovc D.zw, C.y, A, B", {a, b, {1, 0, 0, 0}}, doubles(1.5, -4)},
      {"d2f D.xy, A | d2f D.zw, A.zw", {doubles(1 + 0x1.8p-23, 1e300)}, {1 + 0x1p-22, 1 + 0x1p-22, kInf, kInf}},
      {"f2d D.xy, A | f2d D.zw, A.y", {{0.5, -3.0, 0, 0}}, doubles(0.5, -3)},
      {"mov D, A_neg(yw)", {a}, doubles(-1.5, -1 - 0x1p-40)},
      {"dmov D.xy, A | mov D.x, B.x", {a, kept}, {kKept, 0x3FF80000, kKept, kKept}},

      {"i64add D.xy, A, B | i64add D.zw, A, B_neg(xyzw)", {big, small}, longs(0x200000002, 0x1FFFFFFFC)},
      {"i64sub D, B, A", {big, small}, both(-0x1FFFFFFFC)},
      {"i64negate D, A", {big}, both(-0x1FFFFFFFF)},
      {"i64mul D.xy, A, B | u64mul D.zw, A.zw, B", {big, small}, longs(0x5FFFFFFFD, -21)},
      {"i64div D.xy, A.zw, B.zw | i64mod D.zw, A.zw, B.zw", {big, small}, longs(-3, -1)},
      {"i64div D.xy, A, A.zw | i64mod D.zw, A, A.zw", {extreme}, longs(INT64_MIN, 0)},
      {"u64div D.xy, A.zw, B.zw | u64mod D.zw, A.zw, B.zw", {big, small}, longs(INT64_MAX - 3, 1)},
      {"u64div D.xy, A, B | i64mod D.zw, A, B", {big, all(0)}, both(-1)},
      {"i64min D.xy, A, A.zw | i64max D.zw, A, A.zw", {big}, longs(-7, 0x1FFFFFFFF)},
      {"u64min D.xy, A, A.zw | u64max D.zw, A, A.zw", {big}, longs(0x1FFFFFFFF, -7)},
      {"i64lt D.x, A, A.zw | i64ge D.y, A, A.zw | u64lt D.z, A, A.zw | u64ge D.w, A, A.zw", {big}, {0, kTrue, kTrue, 0}},
      {"i64eq D.x, A, A | i64eq D.y, A, A.x0 | i64ne D.z, A, A | i64ne D.w, A, A.x0", {big}, {kTrue, 0, 0, kTrue}},
      {"i64shl D.xy, A, B.x | i64shl D.zw, A, B.y", {big, {4, 96, 0, 0}}, longs(0x1FFFFFFFF0, -0x100000000)},
      {"i64shr D.xy, A, B.x | u64shr D.zw, A, B.x", {extreme, all(60)}, longs(-8, 8)},
  };
}

std::vector<OpcodeCase> operand_cases() {
  const Quad a{1, 2, 3, 4};
  const Quad reals{0.25, -2.0, 3.0, 4.0};
  // A denormal, a signalling NaN, a negative denormal and a NaN with a payload.
  const Quad fragile{1, 0x7F800001, 0x80000005U, 0xFFC12345U};
  return {
      {"mov D, A", {fragile}, fragile},
      {"invariant_move D, A", {fragile}, fragile},
      {"cmov_logical D, B, A, B", {fragile, a}, fragile},
      {"dadd D, B, B | mov D, A", {fragile, doubles(1, 2)}, fragile},
      {"add D, B, B | mov D, A", {fragile, reals}, fragile},
      {"mov D, A_neg(xyzw)", {fragile}, {0x80000001U, 0xFF800001U, 5, 0x7FC12345}},
      {"mov D, A.wzyx", {a}, {4, 3, 2, 1}},
      {"mov D, A.z", {a}, all(3)},
      {"mov D, A.wx", {a}, {4, 1, 1, 1}},
      {"mov D, A.b01r", {a}, {3, 0, 1.0, 1}},
      {"iadd D, A.1, A", {a}, {0x3F800001, 0x3F800002, 0x3F800003, 0x3F800004}},
      {"mov D.zw, A.xyxy", {a}, {kKept, kKept, 1, 2}},
      {"mov D.y, A", {a}, {kKept, 2, kKept, kKept}},
      {"mov D.x_z_, A", {a}, {1, kKept, 3, kKept}},
      {"mov D.0y, A", {a}, {0, 2, kKept, kKept}},
      {"mov D.y_w, A", {a}, {kKept, 2, kKept, 4}},
      {"mov D.yz1, A", {a}, {kKept, 2, 3, 1.0}},
      {"mov D.__w, A", {a}, {kKept, kKept, kKept, 4}},
      {"sincos D.__01, A", {reals}, {kKept, kKept, 0, 1.0}},
      {"mov D, A | mov D, D.zwxy", {a}, {3, 4, 1, 2}},
      {"mov D, A | iadd D, D.wxyz, D", {a}, {5, 3, 5, 7}},
      {"mov D, A | dmov B.xy, D | dmov B.xy, D.zw | mov D, D.yzwx", {a, a}, {2, 3, 4, 1}},
      {"mov D, A | cmov D, D.yxwz, D.wzyx", {{0.0, 1.0, 2.0, 0.0}}, {0.0, 1.0, 2.0, 0.0}},
      {"mov D, A | cmov D, D.yxwz, D.wzyx", {{5.0, 1.0, 2.0, 0.0}}, {0.0, 2.0, 2.0, 5.0}},
      {"mov D, A | crs D, D, B", {{1.0, 2.0, 3.0, 9.0}, {4.0, 5.0, 7.0, 0.0}}, {-1.0, 5.0, -3.0, 9.0}},
      {"iadd D, A, A.wzyx_neg(xy)", {a}, {-3, -1, 5, 5}},
      {"imax D, A_neg(yw).wzyx, B", {a, all(-9)}, {4, -3, 2, -1}},
      {"mov D, A_invert", {reals}, {0.75, 3.0, -2.0, -3.0}},
      {"mov D, A_bias", {reals}, {-0.25, -2.5, 2.5, 3.5}},
      {"mov D, A_x2", {reals}, {0.5, -4.0, 6.0, 8.0}},
      {"mov D, A_bx2", {reals}, {-0.5, -5.0, 5.0, 7.0}},
      {"mov D, A_sign", {reals}, {1.0, -1.0, 1.0, 1.0}},
      {"mov D, A_divcomp(w)", {reals}, {0.0625, -0.5, 0.75, 4.0}},
      {"mov D, A.xy0w_divcomp(z)", {reals}, {kMax, -kMax, 0.0, 4.0}},
      {"add D, A_neg(xy)_abs, A.0", {reals}, {-0.25, -2.0, 3.0, 4.0}},
      {"mov D, A_neg(xyzw)_x2_invert", {reals}, {-1.5, -6.0, 4.0, 6.0}},
      {"mov D, A_sat", {{0.25, -2.0, 3.0, kNan}}, {0.25, 0.0, 1.0, 0.0}},
      {"mov_sat D, A", {{0.25, -2.0, 3.0, kNan}}, {0.25, 0.0, 1.0, 0.0}},
      {"add_sat_d8 D, A, A", {reals}, {0.0625, 0.0, 0.75, 1.0}},
      {"mul_x4_ieee_prec D, A, A", {reals}, {0.25, 16.0, 36.0, 64.0}},
      {"dp2_d2 D.xy, A, A", {reals}, {2.03125, 2.03125, kKept, kKept}},
      {"transpose A, A | mov D.xy, B | mov D.zw, E", {a, {5, 6, 7, 8}, {9, 10, 11, 12}, {13, 14, 15, 16}}, {2, 6, 12, 16}},
      {"dcl_literal l900, 1, -1, 4294967295, 0XaBc | mov D, l900", {}, {1, -1, -1, 0xABC}},
      {"dcl_literal l901, 1.0, -0.5f, 1e3, -.25E-1F | mov D, l901", {}, {1.0, -0.5, 1000.0, -0.025}},
      {"dcl_literal l902, 1e-40, -0.0, 0x7FC00001, 3.4028235e38 | mov D, l902", {}, {1e-40, -0.0, 0x7FC00001, kMax}},
      {"dcl_literal l903, 1, 0x40080000, 0, 0 | dadd D, l903, l903.zw", {}, {1, 0x40080000, 1, 0x40080000}},
      {"dcl_literal l904, 1e-50, -1e-50, 0, 0 | mov D, l904", {}, {0.0, -0.0, 0, 0}},
      {"mov D, r38688", {}, all(0)},
  };
}
// clang-format on

}  // namespace clferry::il::test
