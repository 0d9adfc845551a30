#include "opcode_cases.hpp"

// These run in the program of opcode_test.cpp. It declares l0 = (0, 1, 2, 3), l1 = (4, 8, 12, 16),
// the resources, the functions and the macros.

namespace clferry::il::test {

// clang-format off
std::vector<OpcodeCase> flow_cases() {
  const Quad a{1, 2, 3, 4};
  const Quad tests{0, -0.0, 1, 0};
  const Quad reals{-0.0, 0.0, 1.0, kNan};
  const auto only = [](int x) { return Quad{x, kKept, kKept, kKept}; };
  constexpr const char* kSwitch =
      "mov D, l0.x | switch A.x | case 1 | mov D.x, l0.y | case -2 | mov D.y, l0.y | break | "
      "default | mov D.z, l0.y | case 0x10 | mov D.w, l0.y | endswitch";
  return {
      {"nop | fence_lds | fence_memory_threads | fence_mem_read_only | mov D, A", {a}, a},
      {"if_logicalnz A.yxxx | mov D.x, B | endif | if_logicalnz A.xzzz | mov D.y, B | endif", {tests, a}, only(1)},
      {"if_logicalz A.y | mov D.y, B | else | mov D.x, B | endif", {tests, a}, only(1)},
      {"ifnz A.x | mov D.y, B | endif | ifnz A.z | mov D.x, B | endif", {reals, a}, only(1)},
      {"ifc_relop(eq) A.x, A.y | mov D.x, B | endif | ifc_relop(ge) A.w, A.w | mov D.y, B | endif", {reals, a}, only(1)},
      {"mov D.x, l0.x | whileloop | iadd D.x, D.x, l0.z | ige B.x, D.x, A.w | break_logicalnz B.x | endloop", {a, a}, only(4)},
      {"mov D.x, l0.x | whileloop | break_logicalz A.z | iadd A.z, A.z, l0.y_neg(z) | iadd D.x, D.x, l1.x | endloop", {a}, only(12)},
      {"mov D.x, l0.x | whileloop | breakc_relop(gt) A.y, A.z | add A.y, A.y, A.z | iadd D.x, D.x, l0.y | endloop", {reals}, only(2)},
      {"mov D, l0.x | whileloop | iadd D.x, D.x, l0.y | iand B.x, D.x, l0.y | continue_logicalnz B.x | iadd D.y, D.y, l0.y | "
       "iand B.x, D.x, l0.z | continue_logicalz B.x | iadd D.z, D.z, l0.y | ult B.x, D.x, A.w | if_logicalnz B.x | continue | endif | break | endloop",
       {a, a}, {6, 3, 2, 0}},
      {"mov D.x, l0.x | whileloop | add A.y, A.y, A.z | iadd D.x, D.x, l0.y | continuec_relop(le) A.y, A.z | break | endloop", {reals}, only(2)},
      {kSwitch, {all(1)}, {1, 1, 0, 0}},
      {kSwitch, {all(-2)}, {0, 1, 0, 0}},
      {kSwitch, {all(7)}, {0, 0, 1, 1}},
      {kSwitch, {all(16)}, {0, 0, 0, 1}},
      {"mov D.x, l0.x | whileloop | switch A.x | case 1 | break | endswitch | iadd D.x, D.x, l0.w | break | endloop", {a}, only(3)},
      // Integers that look like denormals pass by arithmetic that does not run.
      {"mov D, A | if_logicalnz B.x | dadd D.xy, D.xy, B.zw | endif", {a, doubles(0, 2)}, a},
      {"mov D, A | if_logicalnz B.x | add D, D, B.w | endif | add B.x, D.x, B.w | mov D.w, B.x", {a, {0, 0, 0, 2.0}}, {1, 2, 3, 2.0}},
      {"mov D, A | whileloop | if_logicalnz B.x | add D.x, D.x, B.w | endif | iadd B.y, B.y, l0.y_neg(y) | ushr B.x, B.y, l1.x | break_logicalz B.y | endloop",
       {a, {0, 3, 0, 2.0}}, a},
      {"mov D, l0.w | whileloop | if_logicalnz B.x | dadd D.xy, D.xy, B.zw | endif | iadd B.y, B.y, l0.y_neg(y) | ushr B.x, B.y, l1.x | break_logicalz B.y | endloop",
       {a, {0, 3, 0, 2.0}}, all(3)},
      {"mov r0, A | call 1 | mov D, r0", {a}, {2, 3, 4, 5}},
      {"mov r0, A | call_logicalz B.x, 1 | call_logicalz B.y, 1 | call_logicalnz B.y, 0 | call_logicalnz B.x, 1 | mov D, r0", {a, tests}, {4, 5, 6, 7}},
      {"mov r0, A | call 2 | mov D, r0", {{0, 0, 0, 0}}, {0, 0, 0, 1}},
      {"mov r0, A | call 2 | mov D, r0", {{1, 1, 0, 0}}, {1, 1, 0, 2}},
      {"mov r0, A | call 2 | mov D, r0", {{1, 0, 1, 0}}, {1, 0, 1, 3}},
      {"mov r0, A | call 2 | mov D, r0", {{1, 0, 0, 0}}, {1, 0, 0, 4}},
      {"mov r0, B | mcall(1)(D.xy__),(A.wzyx, cb0[1]) | mov D.zw, r0", {a, tests}, {114, 114, 1, 0}},
      {"mov D, A | mcall(2), (D, B), (D, l0) ; | mov D.w, B.x", {a, a}, {0, 1, 2, 101}},
  };
}

std::vector<OpcodeCase> memory_cases() {
  const Quad a{1, 2, 3, 4};
  const Quad far{0x40000000, 0x10000000, -1, 0xFFFFFFFCU};
  const Quad zero = all(0);
  std::vector<OpcodeCase> cases = {
      // cb0 holds 10 to 17, and is declared with one slot.
      {"mov D, cb0[1].wzyx", {}, {17, 16, 15, 14}},
      {"mov D, cb0[A.y - 2]", {a}, {10, 11, 12, 13}},
      {"mov D, cb0[l0.x + 1]", {}, {14, 15, 16, 17}},
      {"ior D, cb0[2], cb0[A.x]", {far}, zero},
      {"mov x0[A.x], A | mov x0[A.x].y, l1 | mov x0[A.y], l0 | mov D, x0[1]", {a}, {1, 8, 3, 4}},
      {"mov x0[A.x], A | mov x0[A.z].x, A | ior D, x0[A.x], x0[3]", {far}, zero},
      {"mov g[A.x+999], A | mov g[1000]._y_0, l1 | mov D, g[ A.y + 998 ].wzyx", {a}, {0, 3, 8, 1}},
      {"mov g[1000], A | mov D.x, B.x | mov D, g[D.x]", {a, all(1000)}, a},
      {"mov g[A.x], A | mov g[A.y].y, A | mov D.xy, g[A.y] | mov D.zw, g[A.z].x", {far}, zero},

      // i0 is 3 x 2 and holds 10 * y + x in its one channel; i1 and i2 hold the words 100 to 107.
      {"sample_resource(0)_sampler(0) D, A", {{2.5, 1.0, 0, 0}}, all(12)},
      {"sample_l_resource(0)_sampler(3) D, A, A", {{1.0, 1.5, 0, 0}}, all(11)},
      {"sample_resource(0)_sampler(0)_coordtype(normalized) D, A", {{0.5, 0.5, 0, 0}}, all(11)},
      {"load_resource(0) D, A.yx", {a}, all(12)},
      {"load_resource(0)_sampler(0)_aoffimmi(-1,-2,0) D, A.yy", {a}, all(1)},
      {"load_resource(0) D, A.zx", {a}, zero},
      {"resinfo_resource(0) D, l0.x", {}, {3.0, 2.0, 0.0, 1.0}},
      {"resinfo_resource(0)_uint D, l0.x", {}, {3, 2, 0, 1}},
      {"bufinfo_resource(0) D.x | bufinfo_resource(2) D.y", {}, {6, 4, kKept, kKept}},
      {"srv_raw_load_id(1) D, A.w", {a}, {101, 102, 103, 104}},
      {"srv_raw_load_id(1) D, A.x", {all(24)}, {106, 107, 0, 0}},
      {"srv_struct_load_id(2) D.xy, A.yw", {a}, {105, 106, kKept, kKept}},
      {"srv_struct_load_id(2) D, A.x0", {{0x20000000, 0, 0, 0}}, zero},

      // uav0 is raw and 64 bytes long, uav1 has elements of 16 bytes, and uav2 is typed and 2 x 2.
      {"uav_raw_store_id(0) mem, l1.w, A | uav_raw_load_id(0)_cached D, l1.w", {a}, a},
      {"uav_raw_store_id(0) mem, B.x, A | uav_raw_store_id(0) mem0.x_z_, B.x, l1 | uav_raw_load_id(0) D, B.x", {a, all(4)}, {4, 2, 12, 4}},
      {"uav_raw_store_id(0) mem, B.x, A | uav_raw_load_id(0) D, B.x", {a, all(56)}, {1, 2, 0, 0}},
      {"uav_raw_store_id(0) mem.xy, B.x, A | uav_raw_load_id(0) D.xy, B.x | uav_raw_load_id(0) D.w, B.y", {a, {60, 48, 0, 0}}, {1, 0, kKept, 1}},
      {"uav_raw_store_id(0) mem, A.w, A | uav_raw_load_id(0) D, A.w", {far}, zero},
      {"uav_struct_store_id(1) mem, A.x0, A | uav_struct_load_id(1) D.xyz, A.xw", {a}, {2, 3, 4, kKept}},
      {"uav_store_id(2) A.xx, A | uav_store_id(2) A.y0, l1 | uav_load_id(2) D.xy, A.xx | uav_load_id(2) D.zw, A.y0", {a}, {1, 2, 0, 0}},
      {"uav_store_id(2) A.xx, A | uav_read_add_id(2) D.x, A.xx, A.w | uav_read_add_id(2) D.y, A.xx, A | uav_read_add_id(2) D.z, A.y0, A", {a}, {1, 5, 0, kKept}},
      {"uav_arena_store_id(0)_size(dword) l1.x, A.x | uav_arena_store_id(0)_size(byte) B.x, A.y | uav_arena_store_id(0)_size(short) B.y, A.z | "
       "uav_arena_load_id(0)_size(dword) D.x, l1.x | uav_arena_load_id(0)_size(byte) D.y, B.x | uav_arena_load_id(0)_size(short) D.z, B.y | uav_arena_load_id(0)_size(byte) D.w, B.z",
       {{0x11223344, 0x1F0, 0x18765, 0}, {5, 6, 64, 0}}, {0x8765F044U, 0xF0, 0x8765, 0}},
      {"uav_raw_store_id(0) mem.x, l1.x, A | uav_byte_load_id(0) D.x, B.x | uav_ubyte_load_id(0) D.y, B.x | uav_short_load_id(0) D.z, B.y | uav_ushort_load_id(0) D.w, B.y",
       {all(0x8765F044U), {5, 6, 0, 0}}, {-16, 0xF0, 0xFFFF8765U, 0x8765}},
      {"bufinfo_resource(0)_uav D.x | bufinfo_uav_resource(1) D.y | bufinfo_resource(2)_uav D.z", {}, {64, 4, 4, kKept}},
      {"resinfo_resource(2)_uav_uint D.xy, l0.x | resinfo_uav_resource(2) D.zw, l0.x", {}, {2, 2, 0.0, 1.0}},
      {"append_buf_alloc_id(1) D.x | append_buf_alloc_id(1) D.y | append_buf_consume_id(1) D.z | append_buf_alloc_id(1) D.w", {}, {0, 1, 2, 1}},

      // uav3 is private and 24 bytes long.
      {"uav_raw_store_id(3) mem, l1.z, A | uav_arena_store_id(3)_size(byte) l1.w, B.x | uav_raw_load_id(3) D, l1.z | bufinfo_uav_resource(3) D.x", {a, all(9)}, {24, 9, 3, 0}},

      // lds0 is raw and 32 bytes long; lds1 has two elements of 24 bytes.
      {"lds_store_id(0) l1.x, A.y | lds_load_id(0) D, l1.x", {a}, all(2)},
      {"lds_store_id(0) l1.x, A.x | lds_store_byte_id(0) B.x, A.y | lds_store_short_id(0) B.y, A.z | lds_load_byte_id(0) D.x, B.x | "
       "lds_load_ubyte_id(0) D.y, B.x | lds_load_short_id(0) D.z, B.y | lds_load_ushort_id(0) D.w, B.y",
       {{0, 0x1F0, 0x18765, 0}, {5, 6, 0, 0}}, {-16, 0xF0, 0xFFFF8765U, 0x8765}},
      {"lds_store_vec_id(0) mem, l1.w, B, A | lds_load_vec_id(0) D, B.x, l1", {a, all(20)}, {2, 3, 4, 0}},
      {"lds_store_vec_id(1) mem.xyz, A.x, l1.z, A | lds_load_vec_id(1) D.xy, A.x, l1.w | lds_load_id(1) D.z, B", {a, {1, 12, 0, 0}}, {2, 3, 1, kKept}},
      {"lds_store_id(0) A.x, A | lds_read_add_id(0) D.xy, A.x, A | lds_load_id(0) D.zw, A.x", {far}, zero},
  };

  // Each sets a word to A.x, applies an operation with A.y and A.z, and reads the word back.
  struct Atomic { std::string_view uav, lds; int old, b, c, stored; };
  const Atomic atomics[] = {
      {"add", "add", 5, 3, 0, 8},      {"sub", "sub", 5, 3, 0, 2},     {"rsub", "rsub", 5, 3, 0, -2},
      {"min", "min", 5, -3, 0, -3},    {"max", "max", -5, 3, 0, 3},    {"umin", "umin", -5, 3, 0, 3},
      {"umax", "umax", 5, -3, 0, -3},  {"and", "and", 5, 3, 0, 1},     {"or", "or", 5, 3, 0, 7},
      {"xor", "xor", 5, 3, 0, 6},      {"uinc", "inc", 2, 3, 0, 3},    {"uinc", "inc", 3, 3, 0, 0},
      {"udec", "dec", 2, 3, 0, 1},     {"udec", "dec", 0, 3, 0, 3},    {"udec", "dec", 9, 3, 0, 3},
      {"xchg", "xchg", 5, 3, 0, 3},    {"cmp", "", 5, 9, 5, 9},        {"cmp", "", 5, 5, 9, 5},
      {"", "cmp", 5, 5, 9, 9},         {"", "cmp", 5, 9, 5, 5},        {"", "mskor", 15, 6, 16, 25},
  };
  for (const Atomic& atomic : atomics) {
    for (const bool lds : {false, true}) {
      const std::string name(lds ? atomic.lds : atomic.uav);
      if (name.empty()) continue;
      const std::string space = lds ? "lds_" : "uav_";
      const std::string operands = atomic.c != 0 ? "l1.y, A.y, A.z | " : "l1.y, A.y | ";
      const std::string store = lds ? "lds_store_id(0) l1.y, A | " : "uav_raw_store_id(0) mem.x, l1.y, A | ";
      const auto load = [&](const std::string& lane) {
        return lds ? "lds_load_id(0) D." + lane + ", l1.y" : "uav_raw_load_id(0) B.x, l1.y | mov D." + lane + ", B.x";
      };
      std::string il = store;
      il.append(space).append("read_").append(name).append(name == "cmp" ? "_xchg" : "");
      il.append(lds ? "_resource(0) D.x, " : "_id(0) D.x, ").append(operands).append(load("yz"));
      if (name != "xchg") {
        il.append(" | ").append(store).append(space).append(name).append("_id(0) ").append(operands).append(load("z"));
      }
      cases.push_back({il, {{atomic.old, atomic.b, atomic.c, 0}}, {atomic.old, atomic.stored, atomic.stored, kKept}});
    }
  }
  return cases;
}
// clang-format on

}  // namespace clferry::il::test
