#include <gtest/gtest.h>

#include <cmath>
#include <set>

#include "device.hpp"
#include "opcode_cases.hpp"
#include "opcodes.hpp"
#include "text.hpp"

namespace clferry::il::test {
namespace {

constexpr std::string_view kCasesHead = R"(
mdef(1)_out(1)_in(2)
  dcl_literal l0, 100, 100, 0, 0  ; Private, as r0 is.
  iadd r0, in0, l0
  iadd out0, r0, in1_neg(y)
  iadd out0.y, out0.x, l0.z
  iadd out0.xy, out0, l1.x_neg(xy)
mend
mdef(2)_out(2)_in(2)
  mov out0, in1
  mcall(1)(out1),(in0, l1.x)
mend
il_cs_2_0
dcl_num_thread_per_group 1
dcl_literal l0, 0, 1, 2, 3
dcl_literal l1, 4, 8, 12, 16
dcl_cb cb0[1]
dcl_cb cb1[1]
dcl_indexed_temp_array x0[3]
dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_raw_srv_id(1)
dcl_struct_srv_id(2) 8
dcl_raw_uav_id(0)
dcl_arena_uav_id(0)
dcl_struct_uav_id(1) 16
dcl_uav_id(2)_type(2d)_fmtx(uint)
dcl_typeless_uav_id(3)_stride(4)_length(24)_access(private)
dcl_lds_id(0) 32
dcl_struct_lds_id(1) 24, 2
)";

constexpr std::string_view kCasesTail = R"(
endmain
func 0
  call 1
  call 1
  ret
func 1
  iadd r0, r0, l0.y
  ret_dyn
  ret
endfunc
func 2
  mov r0.w, l0.y
  ret_logicalz r0.x
  mov r0.w, l0.z
  ret_logicalnz r0.y
  mov r0.w, l0.w
  whileloop
    if_logicalnz r0.z
      ret_dyn
    endif
    break
  endloop
  mov r0.w, l1.x
  ret
end)";

/// Five registers for each case: the four inputs in a row, then the result.
std::string case_text(const OpcodeCase& test, std::size_t number) {
  constexpr std::string_view kRoles = "ABCED";
  const auto reg = [&](std::size_t role) { return "r" + std::to_string(10 + 5 * number + role); };
  std::string text = "mov " + reg(4) + ", cb1[0]\n";
  for (std::size_t i = 0; i < test.inputs.size(); ++i) {
    text += "mov " + reg(i) + ", cb1[" + std::to_string(1 + 4 * number + i) + "]\n";
  }
  for (std::size_t at = 0; at < test.il.size(); ++at) {
    const char c = test.il[at];
    const bool is_role = kRoles.find(c) != std::string_view::npos &&
                         (at == 0 || !is_word_character(test.il[at - 1]));
    text += is_role ? reg(kRoles.find(c)) : std::string(1, c == '|' ? '\n' : c);
  }
  return text + "\nmov g[" + std::to_string(number) + "], " + reg(4) + "\n";
}

bool near(double actual, double expected, double tolerance) {
  return actual == expected || (std::isnan(actual) && std::isnan(expected)) ||
         (std::isfinite(expected) && std::abs(actual - expected) <= tolerance * std::abs(expected));
}

bool lane_matches(Match match, const std::uint32_t* actual, const Quad& expected,
                  std::size_t lane) {
  const auto real = [](std::uint32_t word) { return std::bit_cast<float>(word); };
  const auto wide = [](std::uint32_t low, std::uint32_t high) {
    return std::bit_cast<double>(std::array{low, high});
  };
  const std::size_t low = lane & 2;
  if (actual[lane] == expected[lane].bits) return true;
  if (match == Match::floats)
    return std::isnan(real(actual[lane])) && std::isnan(real(expected[lane].bits));
  if (match == Match::close) return near(real(actual[lane]), real(expected[lane].bits), 1e-5);
  return match == Match::doubles && near(wide(actual[low], actual[low + 1]),
                                         wide(expected[low].bits, expected[low + 1].bits), 1e-14);
}

/// All in one kernel, since building is what takes the time.
void expect_answers(const std::vector<OpcodeCase>& cases) {
  Job job{std::string(kCasesHead)};
  Words inputs(4, kKept);
  for (std::size_t number = 0; number < cases.size(); ++number) {
    job.il += case_text(cases[number], number);
    for (const Quad& input : cases[number].inputs) {
      for (const Lane lane : input) inputs.push_back(lane.bits);
    }
    inputs.resize(4 + 16 * (number + 1));
  }
  job.il += kCasesTail;
  const Memory hundreds = words({100, 101, 102, 103, 104, 105, 106, 107});
  job.bound = {{"cb0", words({10, 11, 12, 13, 14, 15, 16, 17})},
               {"cb1", words(inputs)},
               {"g[]", words(Words(4 * 1001))},
               {"i0", memory(Format::unsigned_int32_1, Words{0, 1, 2, 10, 11, 12}, 3)},
               {"i1", hundreds},
               {"i2", hundreds},
               {"uav0", words(Words(16))},
               {"uav1", words(Words(16))},
               {"uav2", memory(Format::unsigned_int32_2, Words(8), 2)}};
  if (Program::compile(job.il).interface().find("counter1")) job.bound["counter1"] = words({0});

  const Words results = run(job).at("g[]").as();
  for (std::size_t number = 0; number < cases.size(); ++number) {
    const OpcodeCase& test = cases[number];
    for (std::size_t lane = 0; lane < 4; ++lane) {
      EXPECT_TRUE(lane_matches(test.match, &results[4 * number], test.expected, lane))
          << test.il << ": lane " << lane << " is 0x" << std::hex << results[4 * number + lane]
          << ", not 0x" << test.expected[lane].bits;
    }
  }
}

TEST(Opcodes, Floats) {
  if (has_excess_precision())
    GTEST_SKIP() << "32-bit PoCL does not round after each float operation";
  expect_answers(float_cases());
}
TEST(Opcodes, Integers) { expect_answers(integer_cases()); }
TEST(Opcodes, DoublesAndLongs) { expect_answers(wide_cases()); }
TEST(Opcodes, MasksSwizzlesAndModifiers) { expect_answers(operand_cases()); }
TEST(Opcodes, ControlFlow) { expect_answers(flow_cases()); }
TEST(Opcodes, Memory) { expect_answers(memory_cases()); }

/// An instruction becomes a scalar or a vector of the lanes in its mask, each with its own helpers.
TEST(Opcodes, EachSizeOfVector) {
  if (has_excess_precision())
    GTEST_SKIP() << "32-bit PoCL does not round after each float operation";
  for (const std::string_view mask : {"__z_", "_y_w", "xy_w"}) {
    std::vector<OpcodeCase> masked;
    for (const auto family : {float_cases, integer_cases}) {
      for (OpcodeCase test : family()) {
        const std::size_t at = test.il.find(" D,");
        if (at == std::string::npos || test.il.find('|') != std::string::npos) continue;
        test.il.insert(at + 2, "." + std::string(mask));
        for (std::size_t lane = 0; lane < 4; ++lane) {
          if (mask[lane] == '_') test.expected[lane] = kKept;
        }
        masked.push_back(test);
      }
    }
    ASSERT_GT(masked.size(), 100);
    expect_answers(masked);
  }
}

TEST(Opcodes, EachHasACase) {
  // These need a pixel shader or a whole group: see pixel_test.cpp and group_test.cpp.
  std::set<std::string> covered{"discard_logicalz", "discard_logicalnz", "kill", "lds_read_vec",
                                "lds_write_vec"};
  std::string text(kCasesTail);
  for (const auto family :
       {float_cases, integer_cases, wide_cases, operand_cases, flow_cases, memory_cases}) {
    for (const OpcodeCase& test : family()) text += case_text(test, 0);
  }
  std::istringstream lines(text);
  for (std::string word, rest; lines >> word; std::getline(lines, rest)) {
    word = word.substr(0, word.find('('));
    while (find_opcode(word) == nullptr && word.find('_') != std::string::npos) {
      word.erase(word.rfind('_'));
    }
    covered.insert(word);
  }
  for (const Opcode& opcode : all_opcodes()) {
    if (opcode.form == Form::refused || opcode.name.find(' ') != std::string_view::npos) continue;
    EXPECT_TRUE(covered.contains(std::string(opcode.name))) << opcode.name;
  }
}

}  // namespace
}  // namespace clferry::il::test
