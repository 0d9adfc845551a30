#include "copy/helper_kernel.hpp"

#include "device/program.hpp"

#include <algorithm>

namespace clferry::detail {

void HelperKernel::build() noexcept {
  const std::lock_guard lock(mutex_);
  if (state_ != State::unbuilt) return;
  try {
    kernel_ = build_kernel(context_, device_, description_.source, description_.name, {});
    std::size_t largest = 0;
    check(clGetKernelWorkGroupInfo(kernel_(), device_, CL_KERNEL_WORK_GROUP_SIZE, sizeof largest,
                                   &largest, nullptr),
          "asking about a kernel");
    description_.group_size = std::min(description_.group_size, largest);
    state_ = State::ready;
  } catch (const std::exception& error) {
    logger_.write(LogLevel::info, fmt::format("{}: {}", description_.fallback, error.what()));
    state_ = State::unavailable;
  }
}

Command HelperKernel::Call::issue(cl_command_queue queue, std::size_t groups, std::size_t rows) {
  const std::size_t global[] = {groups * helper_.group_size(), rows};
  const std::size_t local[] = {helper_.group_size(), 1};
  return Command::issue(queue, what_, [&](cl_event* event) {
    return clEnqueueNDRangeKernel(queue, helper_.kernel_(), 2, nullptr, global, local, 0, nullptr,
                                  event);
  });
}

}  // namespace clferry::detail
