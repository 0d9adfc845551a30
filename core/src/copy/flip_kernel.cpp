#include "copy/flip_kernel.hpp"

namespace clferry::detail {
namespace {

// Rows may start anywhere, so each goes in the widest unit that its two ends and its length allow.
constexpr std::string_view kFlipSource = R"(
#define COPY_ROW(unit)                                                                  \
  for (uint x = get_global_id(0); x < row_bytes / sizeof(unit); x += get_global_size(0)) \
    ((global unit*)to)[x] = ((global const unit*)from)[x]

kernel void flip(global uchar* restrict to, ulong to_offset, ulong to_pitch,
                 global const uchar* restrict from, ulong from_offset, ulong from_pitch,
                 uint row_bytes) {
  const ulong row = get_global_id(1);
  to += to_offset + row * to_pitch;
  from += from_offset + (get_global_size(1) - 1 - row) * from_pitch;
  const uintptr_t low_bits = (uintptr_t)to | (uintptr_t)from | row_bytes;
  if (low_bits % sizeof(uint4) == 0) {
    COPY_ROW(uint4);
  } else if (low_bits % sizeof(uint) == 0) {
    COPY_ROW(uint);
  } else {
    COPY_ROW(uchar);
  }
})";

constexpr std::size_t kFlipGroupSize = 128;
constexpr std::size_t kFlipBytesPerItem = 16;

}  // namespace

FlipKernel::FlipKernel(cl_context context, cl_device_id device, Logger logger)
    : HelperKernel(context, device, logger,
                   {kFlipSource, "flip", "bottom-up rows will be staged", kFlipGroupSize}) {}

Command FlipKernel::issue(cl_command_queue queue, const CopyShape& copy) {
  const auto& [destination, source, extent] = copy;
  Call call(*this, "flipping rows on the device");
  for (const Endpoint* end : {&destination, &source}) {
    call.pass(end->memory);
    call.pass(cl_ulong{end->offset});
    call.pass(static_cast<cl_ulong>(end->pitches.row));
  }
  call.pass(static_cast<cl_uint>(extent.row_bytes));
  const std::size_t groups = (extent.row_bytes - 1) / (group_size() * kFlipBytesPerItem) + 1;
  return call.issue(queue, groups, extent.rows);
}

}  // namespace clferry::detail
