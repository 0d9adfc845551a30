#include "copy/flip_kernel.hpp"

#include "device/program.hpp"

#include <algorithm>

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

void FlipKernel::build() noexcept {
  const std::lock_guard lock(mutex_);
  if (state_ != State::unbuilt) return;
  try {
    kernel_ = build_kernel(context_, device_, kFlipSource, "flip", {});
    check(clGetKernelWorkGroupInfo(kernel_(), device_, CL_KERNEL_WORK_GROUP_SIZE,
                                   sizeof group_size_, &group_size_, nullptr),
          "asking about a kernel");
    group_size_ = std::min(group_size_, kFlipGroupSize);
    state_ = State::ready;
  } catch (const std::exception& error) {
    logger_.write(LogLevel::info, fmt::format("bottom-up rows will be staged: {}", error.what()));
    state_ = State::unavailable;
  }
}

Command FlipKernel::issue(cl_command_queue queue, const CopyShape& copy) {
  const auto& [destination, source, extent] = copy;
  constexpr std::string_view kWhat = "flipping rows on the device";
  const std::lock_guard lock(mutex_);
  cl_uint index = 0;
  const auto pass = [&](std::size_t bytes, const void* value) {
    check(clSetKernelArg(kernel_(), index++, bytes, value), kWhat);
  };
  for (const Endpoint* end : {&destination, &source}) {
    const cl_ulong offset = end->offset;
    const auto pitch = static_cast<cl_ulong>(end->pitches.row);
    pass(sizeof(cl_mem), &end->memory);
    pass(sizeof offset, &offset);
    pass(sizeof pitch, &pitch);
  }
  const auto row_bytes = static_cast<cl_uint>(extent.row_bytes);
  pass(sizeof row_bytes, &row_bytes);

  const std::size_t groups = (extent.row_bytes - 1) / (group_size_ * kFlipBytesPerItem) + 1;
  const std::size_t global[] = {groups * group_size_, extent.rows};
  const std::size_t local[] = {group_size_, 1};
  return Command::issue(queue, kWhat, [&](cl_event* event) {
    return clEnqueueNDRangeKernel(queue, kernel_(), 2, nullptr, global, local, 0, nullptr, event);
  });
}

}  // namespace clferry::detail
