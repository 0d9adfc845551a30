#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "translated.hpp"

namespace clferry::il::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

constexpr std::string_view kPlain =
    "il_ps_2_0\n"
    "dcl_cb cb0[2]\n"
    "dcl_literal l0, 1.5, 2, 0xAB, -1\n"
    "dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)\n"
    "sample_resource(0)_sampler(1)_aoffimmi(1,0,0) r0, vWinCoord0.xy\n"
    "mad_ieee o0.xy__, r0.yxxx_neg(y), l0, cb0[r1.x+1]\n"
    "end\n";

std::string respelt(std::string_view from, std::string_view to) {
  std::string text(kPlain);
  EXPECT_THAT(text, HasSubstr(std::string(from)));
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

TEST(Spelling, WhatPeopleWriteMeansTheSame) {
  const std::pair<std::string_view, std::string_view> respellings[] = {
      {"\n", "\r\n"},
      {"\n", "\r"},
      {"\n", " \t \n"},
      {"\n", ";caf\xE9 \xFF\x01 /* \" \\\n"},
      {"\n", " // end\n"},
      {", ", ","},
      {", ", " ,\t"},
      {", ", ", /* ; */ "},
      {" ", "\xC2\xA0"},
      {"il_ps_2_0", "\xEF\xBB\xBFil_ps"},
      {"il_ps_2_0", "  IL_PS_2"},
      {"il_ps_2_0", "il_ps_2_0_mp_rt"},
      {"_sampler(1)", "_sampler(1)_coordtype(unnormalized)"},
      {"end\n", "END"},
      {"end\n", "end\nend\n"},
      {"end\n", "endmain\nend\n\n; the end"},
      {"end\n", "ret_dyn\nret\nend\n\x1A"},
      {"mad_ieee o0.xy__", "Mad_IEEE O0.RG"},
      {"vWinCoord0", "vwincoord"},
      {"r0.yxxx_neg(y)", "r0_neg(y).yx"},
      {"[r1.x+1]", "[ 1 + r1.x ]"},
      {"_sampler(1)_aoffimmi(1,0,0)", "_aoffimmi( 1.0, 0.0, 0.0 )_sampler(1)"},
      {"_aoffimmi", "_addroffimmi"},
      {"1.5, 2, 0xAB, -1", "15e-1f, +2, 0X000000ab, 4294967295"},
  };
  for (const auto& [from, to] : respellings) {
    EXPECT_EQ(translated(respelt(from, to)), translated(kPlain)) << to;
  }
}

TEST(Spelling, StatementsNeedNoLinesOfTheirOwn) {
  std::string text = R"(mdef(1)_out(1)_in(1)
                        mov out0, in0_neg(x)
                        mend
                        il_cs_2_0
                        dcl_global_flags refactoringAllowed
                        dcl_num_thread_per_group 8, 8
                        dcl_literal l0, 1, 2, 0x3, 4.0
                        dcl_lds_sharing_mode _wavefrontRel
                        dcl_typeless_uav_id(9)_stride(4)_length(4)_access(read_write)
                        dcl_typed_uav_id(1)_type(1d)_fmtx(uint)
                        whileloop
                        mcall(1)(r0),(l0)
                        break_logicalnz r0.x
                        add g[r0.x + 1].x___, r0, l0.w
                        endloop
                        call 2
                        endmain
                        func 2
                        fence_threads
                        uav_raw_store_id(9) mem.x, r0, r0
                        ret
                        end)";
  const std::string from_lines = translated(text);
  std::replace(text.begin(), text.end(), '\n', ' ');
  EXPECT_EQ(translated(text), from_lines);
  EXPECT_EQ(verdict("il_ps nop mov r0, l1 end"), "1:19: this literal is not declared: 'l1'");
}

TEST(Spelling, AStatementMayFollowAnOperandWithNoSpace) {
  const auto joined_by = [](const char* gap) {
    std::string text = "il_ps ";
    for (const char* statement :
         {"dcl_input_interp(linear) v0.xy__", "dcl_output_generic o0", "dcl_cb cb0[1]",
          "ftoi r0.y, v0.y", "itof r0, r0.wzyx", "add r0, r0, cb0[0]", "mov r1, r0_neg(x)",
          "dcl_output_generic o1.xy", "abs r1, r1.x", "and r1, r1, r0.xyz", "whileloop ",
          "break_logicalnz r1.ra", "ge r1, r1, r0.xyzw", "asin r1, r1.y", "break ", "endloop ",
          "dcl_global_flags refactoringAllowed | enableRawStructuredBuffers", "mov o0, r1",
          "end"}) {
      text.append(statement).append(gap);
    }
    return translated(text);
  };
  EXPECT_EQ(joined_by(""), joined_by(" "));
}

TEST(Spelling, Utf16IsRead) {
  std::string little = "\xFF\xFE";
  std::string big = "\xFE\xFF";
  for (const char c : kPlain) {
    little += {c, '\0'};
    big += {'\0', c};
  }
  EXPECT_EQ(translated(little), translated(kPlain));
  EXPECT_EQ(translated(big), translated(kPlain));
}

TEST(Spelling, DeclarationsCountWhereverTheyStand) {
  EXPECT_EQ(verdict(R"(il_cs
                       dcl_global_flags refactoringAllowed
                       dcl_total_num_thread_group 4, 2
                       dcl_lds_size_per_thread 0
                       dcl_output_generic o0
                       ddiv_zeroop(infinity) r0, r0, r0
                       mov g[l0.x], cb2[0]
                       if_logicalz r0.x
                       dcl_literal l0, 0, 0, 0, 0
                       endif
                       func 0
                       dcl_literal l0, 0, 0, 0, 0
                       dcl_cb cb2[1]
                       ret
                       func 1
                       dcl_num_thread_per_group 8, 8
                       end)"),
            "compiles");
}

TEST(Spelling, NoTextOfTheIlReachesTheKernel) {
  const std::string text = translated(
      "il_ps_2_0 ; intruder \\\n/* intruder\n #include <intruder> */ dcl_input_interp(intruder) "
      "v0\n"
      "dcl_resource_id(0)_type(1d)_fmtx(\"intruder)\nadd_prec(intruder) o0, v0, v0 ; */ "
      "intruder\nend");
  EXPECT_THAT(text, HasSubstr(" + "));
  EXPECT_THAT(text, Not(HasSubstr("intruder")));
}

TEST(Errors, NameThePlaceTheCauseAndTheText) {
  // `|` separates statements, and the first of them is on line 2.
  // clang-format off
  const std::pair<std::string_view, std::string_view> pixel[] = {
      {"  Mvo r0, r1", "2:3: unknown instruction: 'Mvo'"},
      {"\x01\xE9 r0", "2:1: unknown instruction: '\\x01\\xE9'"},
      {"add r0, r1", "2:11: add takes 3 operands: 'add r0, r1'"},
      {"add r0, r1, r2, r3", "2:17: add takes 3 operands: 'r3'"},
      {"add r0 r1, r2", "2:8: expected ',': 'r1'"},
      {"add r0,, r2", "2:8: expected a register: ','"},
      {"mov r0, r1 r2", "2:12: unexpected text: 'r2'"},
      {"mov r0, 1.0", "2:9: expected a register: '1.0'"},
      {"mov r0, q1", "2:9: unknown register: 'q1'"},
      {"mov o8, r1", "2:5: the last such register is o7: 'o8'"},
      {"mov r0, r99999999999", "2:9: the last such register is r2147483647: 'r99999999999'"},
      {"mov r0.yx, r1", "2:8: a write mask names its lanes once each, in the order xyzw: 'yx'"},
      {"mov r0, r1.xyzwx", "2:12: a swizzle has one to four of x, y, z, w, 0 and 1: 'xyzwx'"},
      {"mov r0, r1.xasin r2, r0", "2:12: these lanes could end in two places, so put a space after them: 'xasin'"},
      {"dcl_output_generic o0.xyacos r2, r0", "2:23: these lanes could end in two places, so put a space after them: 'xyacos'"},
      {"dcl_global_flags refactoringAllowed mvo o0, r0", "2:37: unknown flag or instruction: 'mvo'"},
      {"mov r0, r1.xq", "2:12: a swizzle has one to four of x, y, z, w, 0 and 1: 'xq'"},
      {"mov r0, r1_twice", "2:11: this modifier does not belong here: '_twice'"},
      {"iadd_sat r0, r1, r2", "2:5: this modifier does not belong here: '_sat'"},
      {"iadd r0, r1_abs, r2", "2:10: an integer takes only _neg: 'r1_abs'"},
      {"dadd r0, r1_x2, r2", "2:10: a double takes only _abs and _neg: 'r1_x2'"},
      {"ifc r0, r1", "2:5: expected the modifier _relop(...): 'r0'"},
      {"div_zeroop(one) r0, r1, r2", "2:12: expected one of fltmax, zero, infinity, inf_else_max: 'one)'"},
      {"div_zeroop(zero r0, r1, r2", "2:11: this '(' is never closed: '(zero'"},
      {"mov r0, l3", "2:9: this literal is not declared: 'l3'"},
      {"mov r0, cb1[0]", "2:9: this constant buffer is not declared: 'cb1[0]'"},
      {"mov r0, x1[0]", "2:9: this array is not declared: 'x1[0]'"},
      {"mov r0, g[r0.x+r1.x]", "2:16: an index is one register plus a number: 'r1.x]'"},
      {"mov r0, g[1.5]", "2:11: expected a whole number: '1.5]'"},
      {"mov r0, mem", "2:9: this register cannot be read: 'mem'"},
      {"mov vWinCoord0, r0", "2:5: this register cannot be written: 'vWinCoord0'"},
      {"mov r0, vaTid", "2:9: only a compute shader has this register: 'vaTid'"},
      {"mov r0, in0", "2:9: no macro here has this operand: 'in0'"},
      {"dcl_literal l0, 1, 2, 3", "2:24: expected ',': 'dcl_literal l0, 1, 2, 3'"},
      {"dcl_literal l0, 4294967296, 0, 0, 0", "2:17: this number may be at most 4294967295: '4294967296'"},
      {"dcl_literal l0, 1e39, 0, 0, 0", "2:17: this number does not fit a float: '1e39'"},
      {"dcl_literal l0, 1.0.0, 0, 0, 0", "2:17: expected a number: '1.0.0'"},
      {"dcl_literal l0, 0,0,0,0|dcl_literal l0, 1,0,0,0", "3:13: this contradicts an earlier declaration: 'l0'"},
      {"dcl_resource_id(0)_type(3d)", "2:25: 3D, cube, array and multisampled resources are not supported: '3d)'"},
      {"dcl_resource_id(0)_type(2darray)", "2:25: 3D, cube, array and multisampled resources are not supported: '2darray)'"},
      {"dcl_resource_id(0)_type(4d)", "2:25: expected one of 1d, 2d, buffer: '4d)'"},
      {"dcl_typeless_uav_id(0)_length(4)_access(private)|uav_add_id(0) r0, r0", "3:1: atomics on a private UAV are not supported: 'uav_add_id(0)'"},
      {"dcl_typeless_uav_id(0)_length(65540)_access(private)", "2:1: private UAVs and indexed arrays may have 65536 bytes in all: 'dcl_typeless_uav_id(0)_length(65540)_access(private)'"},
      {"dcl_typeless_uav_id(8)_access(private)", "2:17: expected the modifier _length(...): '_id(8)_access(private)'"},
      {"load_resource(2) r0, r0", "2:1: this resource is not declared: 'load_resource(2)'"},
      {"dcl_resource_id(0)_type(2d)|load_resource(0)_aoffimmi(0.5) r0, r0", "3:27: an offset is from -64 to 63.5 texels: whole, or halves in a sample: '0.5)'"},
      {"dcl_raw_uav_id(0)|uav_struct_load_id(0) r0, r0", "3:1: this resource is declared as another kind: 'uav_struct_load_id(0)'"},
      {"dcl_raw_uav_id(0)|uav_raw_store_id(0) r0, r0, r0", "3:21: expected mem: 'r0'"},
      {"dcl_lds_id(0) 64", "2:1: only a compute shader can declare this: 'dcl_lds_id(0)'"},
      {"whileloop|if_logicalz r0|endloop", "4:1: no loop is open here: 'endloop'"},
      {"whileloop", "2:1: this block is never closed: 'whileloop'"},
      {"ifnz r0|else|else|endif", "4:1: this if already has an else: 'else'"},
      {"break", "2:1: no loop or switch is open here: 'break'"},
      {"switch r0|case 1|continue|endswitch", "4:1: no loop is open here: 'continue'"},
      {"switch r0|case 1|case 0x1|endswitch", "4:1: this switch already has this case: 'case'"},
      {"switch r0|nop|endswitch", "3:1: expected a case: 'nop'"},
      {"call 3", "2:1: function 3 is not defined: 'call'"},
      {"func 3|func 3", "3:6: this number is already defined: '3'"},
      {"func 3|mov r0, l9", "3:9: this literal is not declared: 'l9'"},
      {"call 1|func 1|call 2|func 2|call 1", "6:1: recursion cannot be translated to OpenCL C: 'call'"},
      {"endmain|nop", "3:1: this stands outside main and every function: 'nop'"},
      {"mcall(1)(),()", "2:1: this macro is not defined: 'mcall(1)()'"},
      {"mdef(1)_out(1)_in(0)|mend|mcall(1)(r0),(r1)", "4:1: this macro is defined with _out(1)_in(0): 'mcall(1)(r0)'"},
      {"mdef(1)", "2:1: this macro has no mend: 'mdef(1)'"},
      {"end|nop", "3:1: nothing may follow 'end': 'nop'"},
      {"nop /* never", "2:5: this comment never ends: '/*'"},
      {"dcl_input_centered v0", "2:1: _centered is not supported: pixel centres are at halves: 'dcl_input_centered'"},
      {"dsx r0, r1", "2:1: graphics-only instructions are not supported: 'dsx'"},
      {"sample_b_resource(0) r0, r1", "2:1: graphics-only instructions are not supported: 'sample_b_resource(0)'"},
      {"gds_read_add_id(0) r0, r1, r2", "2:1: the global data share is not supported: 'gds_read_add_id(0)'"},
      {"dcl_shared_temp sr2", "2:1: shared registers are not supported: 'dcl_shared_temp'"},
      {"mov r0, Tmr", "2:9: the timer is not supported, as OpenCL has no clock: 'Tmr'"},
  };
  const std::pair<std::string_view, std::string_view> compute[] = {
      {"mov o0, r0", "2:5: only a pixel shader has this register: 'o0'"},
      {"kill r0", "2:1: only a pixel shader can discard: 'kill'"},
      {"dcl_num_thread_per_group 64, 32", "2:1: a group has 1 to 1024 threads, not 2048: 'dcl_num_thread_per_group'"},
      {"dcl_lds_id(0) 32768|dcl_lds_id(1) 4", "3:1: this makes 32772 bytes of LDS, and a group has 32768: 'dcl_lds_id(1)'"},
      {"dcl_lds_size_per_thread 64|dcl_num_thread_per_group 256", "3:1: this makes 65536 bytes of LDS, and a group has 32768: 'dcl_num_thread_per_group'"},
      {"dcl_lds_size_per_thread 4|dcl_lds_id(0) 4", "3:1: the LDS of R7xx and that of Evergreen cannot be mixed: 'dcl_lds_id(0)'"},
      {"dcl_lds_size_per_thread 4|lds_write_vec_lOffset(4) mem, r0", "3:1: _lOffset is a multiple of 4 below dcl_lds_size_per_thread: 'lds_write_vec_lOffset(4)'"},
      {"lds_read_vec r0, r0", "2:1: this needs dcl_lds_size_per_thread: 'lds_read_vec'"},
      {"dcl_indexed_temp_array x0[4097]", "2:24: indexed arrays may have 4096 elements in all: 'x0[4097]'"},
  };
  // clang-format on
  const auto program = [](std::string_view header, std::string_view statements) {
    std::string text = std::string(header).append("|").append(statements).append("|end");
    std::replace(text.begin(), text.end(), '|', '\n');
    return text;
  };
  for (const auto& [il, error] : pixel) EXPECT_EQ(verdict(program("il_ps_2_0", il)), error);
  for (const auto& [il, error] : compute) EXPECT_EQ(verdict(program("il_cs_2_0", il)), error);
}

TEST(Errors, ATextThatIsNoWholeProgram) {
  EXPECT_EQ(verdict(""), "1:1: expected the header il_ps_2_0 or il_cs_2_0");
  EXPECT_EQ(verdict("kernel void f() {}"),
            "1:1: expected the header il_ps_2_0 or il_cs_2_0: 'kernel'");
  EXPECT_EQ(verdict("il_vs_2_0\nend"),
            "1:1: only pixel and compute shaders are supported: 'il_vs_2_0'");
  EXPECT_EQ(verdict("il_ps\nnop\n\n"), "2:1: the program must finish with 'end', not with: 'nop'");
  for (std::size_t length = 0; length + 1 < kPlain.size(); ++length) {
    EXPECT_NE(verdict(kPlain.substr(0, length)), "compiles") << length;
  }
}

}  // namespace
}  // namespace clferry::il::test
