#pragma once

// Four algorithms, each in AMD IL and as a person would write it in OpenCL C. A hand-written
// kernel takes the same buffers in the same order, then the side of the square it works on.

#include <string_view>

namespace clferry::bench {

inline constexpr std::string_view kCopyIl = R"(il_ps_2_0
dcl_input_position_interp(linear_noperspective) vWinCoord0.xy__
dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_output_generic o0
sample_resource(0)_sampler(0) o0, vWinCoord0.xy
end)";

inline constexpr std::string_view kCopyOpenCl = R"(
kernel void by_hand(global const float4* restrict in, global float4* restrict out, uint side) {
  const uint at = get_global_id(1) * side + get_global_id(0);
  out[at] = in[at];
})";

/// Five points, with the edges repeated.
inline constexpr std::string_view kStencilIl = R"(il_ps_2_0
dcl_input_position_interp(linear_noperspective) vWinCoord0.xy__
dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_output_generic o0
dcl_literal l0, -4.0, 0, 0, 0
sample_resource(0)_sampler(0) r0.x, vWinCoord0.xy
sample_resource(0)_sampler(0)_aoffimmi(-1,0,0) r1.x, vWinCoord0.xy
sample_resource(0)_sampler(0)_aoffimmi(1,0,0) r2.x, vWinCoord0.xy
sample_resource(0)_sampler(0)_aoffimmi(0,-1,0) r3.x, vWinCoord0.xy
sample_resource(0)_sampler(0)_aoffimmi(0,1,0) r4.x, vWinCoord0.xy
add r1.x, r1.x, r2.x
add r1.x, r1.x, r3.x
add r1.x, r1.x, r4.x
mad o0.x, r0.x, l0.x, r1.x
end)";

inline constexpr std::string_view kStencilOpenCl = R"(
kernel void by_hand(global const float* restrict in, global float* restrict out, uint side) {
  const int x = get_global_id(0), y = get_global_id(1), last = side - 1;
  const float around = in[y * side + max(x - 1, 0)] + in[y * side + min(x + 1, last)] +
                       in[max(y - 1, 0) * side + x] + in[min(y + 1, last) * side + x];
  out[y * side + x] = around - 4.0f * in[y * side + x];
})";

/// C = transpose(A) x B. A thread keeps 4 x 4 doubles of C in registers; an element is two doubles.
/// The IL's loop is unrolled twice, as the compiler unrolls the other.
inline constexpr std::string_view kDgemmIl = R"(
mdef(1)_out(2)_in(5)  ; one row of the block: (out0, out1) = in0 * (in1, in2) + (in3, in4)
dmad out0.xy, in0.xy, in1.xy, in3.xy
dmad out0.zw, in0.xy, in1.zw, in3.zw
dmad out1.xy, in0.xy, in2.xy, in4.xy
dmad out1.zw, in0.xy, in2.zw, in4.zw
mend
il_ps_2_0
dcl_input_position_interp(linear_noperspective) vWinCoord0.xy__
dcl_resource_id(0)_type(2d,unnorm)_fmtx(unknown)_fmty(unknown)_fmtz(unknown)_fmtw(unknown)
dcl_resource_id(1)_type(2d,unnorm)_fmtx(unknown)_fmty(unknown)_fmtz(unknown)_fmtw(unknown)
dcl_literal l0, 2.0, 1.0, 2, 4
dcl_literal l1, 0, 1, 2, 3
resinfo_resource(0) r2, l1.x
flr r0.xy, vWinCoord0.xy
mul_ieee r1.xy0, r0.xy, l0.x  ; the columns of B and of A, and the row of both
whileloop
  sample_resource(0)_sampler(0) r3, r1.yz
  sample_resource(0)_sampler(0)_aoffimmi(1,0,0) r4, r1.yz
  sample_resource(1)_sampler(0) r5, r1.xz
  sample_resource(1)_sampler(0)_aoffimmi(1,0,0) r6, r1.xz
  mcall(1)(r10, r11),(r3.xy, r5, r6, r10, r11)
  mcall(1)(r12, r13),(r3.zw, r5, r6, r12, r13)
  mcall(1)(r14, r15),(r4.xy, r5, r6, r14, r15)
  mcall(1)(r16, r17),(r4.zw, r5, r6, r16, r17)
  sample_resource(0)_sampler(0)_aoffimmi(0,1,0) r23, r1.yz
  sample_resource(0)_sampler(0)_aoffimmi(1,1,0) r24, r1.yz
  sample_resource(1)_sampler(0)_aoffimmi(0,1,0) r25, r1.xz
  sample_resource(1)_sampler(0)_aoffimmi(1,1,0) r26, r1.xz
  mcall(1)(r10, r11),(r23.xy, r25, r26, r10, r11)
  mcall(1)(r12, r13),(r23.zw, r25, r26, r12, r13)
  mcall(1)(r14, r15),(r24.xy, r25, r26, r14, r15)
  mcall(1)(r16, r17),(r24.zw, r25, r26, r16, r17)
  add r1.z, r1.z, l0.x
  breakc_relop(ge) r1.z, r2.y
endloop
ftou r0.xy, r0.xy
ftou r0.z, r2.x
umul r0.xy, r0.xy, l0.zw
iadd r7, r0.y, l1
umad r7, r7, r0.z, r0.x
mov g[r7.x], r10
mov g[r7.x + 1], r11
mov g[r7.y], r12
mov g[r7.y + 1], r13
mov g[r7.z], r14
mov g[r7.z + 1], r15
mov g[r7.w], r16
mov g[r7.w + 1], r17
end)";

inline constexpr std::string_view kDgemmOpenCl = R"(
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void by_hand(global const double4* restrict a, global const double4* restrict b,
                    global double4* restrict c, uint side) {
  const uint x = get_global_id(0), y = get_global_id(1), pitch = side / 4;
  double4 c0 = 0, c1 = 0, c2 = 0, c3 = 0;
  for (uint k = 0; k < side; ++k) {
    const double4 column = a[k * pitch + y], row = b[k * pitch + x];
    c0 = fma(column.x, row, c0);
    c1 = fma(column.y, row, c1);
    c2 = fma(column.z, row, c2);
    c3 = fma(column.w, row, c3);
  }
  c += 4 * y * pitch + x;
  c[0] = c0;
  c[pitch] = c1;
  c[2 * pitch] = c2;
  c[3 * pitch] = c3;
})";

/// 256 rounds of add, rotate, exclusive or and multiply on each word.
inline constexpr std::string_view kHashIl = R"(il_cs_2_0
dcl_num_thread_per_group 256
dcl_raw_srv_id(0)
dcl_raw_uav_id(0)
dcl_literal l0, 0x9E3779B1, 19, 15, 16
dcl_literal l1, 1, 256, 0, 0
umul r0.x, vAbsTidFlat.x, l0.w
srv_raw_load_id(0) r1, r0.x
mov r0.y, l1.z
whileloop
  iadd r1, r1, r0.y
  bitalign r1, r1, r1, l0.y
  ushr r2, r1, l0.z
  ixor r1, r1, r2
  umul r1, r1, l0.x
  iadd r0.y, r0.y, l1.x
  uge r0.z, r0.y, l1.y
  break_logicalnz r0.z
endloop
uav_raw_store_id(0) mem, r0.x, r1
end)";

inline constexpr std::string_view kHashOpenCl = R"(
kernel void by_hand(global const uint4* restrict in, global uint4* restrict out, uint side) {
  uint4 state = in[get_global_id(0)];
  for (uint round = 0; round < 256; ++round) {
    state = rotate(state + round, (uint4)(13));
    state = (state ^ state >> 15) * 0x9E3779B1u;
  }
  out[get_global_id(0)] = state;
})";

}  // namespace clferry::bench
