#include "host_buffer.hpp"

#include "opencl_calls.hpp"

#include <clferry/log.hpp>

#include <exception>
#include <utility>

namespace clferry::cal {

HostBuffer::HostBuffer(const Engine& engine, std::span<std::byte> memory)
    : engine_(engine), memory_(memory) {
  cl_int status = CL_SUCCESS;
  const OwnedBuffer created(
      clCreateBuffer(engine.context(), CL_MEM_USE_HOST_PTR, memory.size(), memory.data(), &status));
  check_call(status, "clCreateBuffer");
  buffer_ = KernelBuffer(engine.wrap(created.get()));
}

HostBuffer::~HostBuffer() {
  if (driver_is_gone() || !map_ || map_->wait() != Operation::State::succeeded) return;
  try {
    unmap({}).wait();
  } catch (const std::exception& error) {
    log(LogLevel::error, error.what());
  }
}

bool HostBuffer::is_usable() const {
  return map_ && map_->known_state() != Operation::State::failed;
}

void HostBuffer::unmap_for_kernel(Submission& submission, Hazards& hazards) {
  if (std::exchange(is_new_, false)) return;
  Dependencies after;
  hazards.order(Access::write, after);
  hazards.record(Access::write, submission.add(unmap(wait_list(after))));
  map_ = nullptr;
}

void HostBuffer::map_for_host(Submission& submission, Hazards& hazards) {
  const auto map = [buffer = buffer_](cl_command_queue queue, cl_event* last) {
    cl_int status = CL_SUCCESS;
    clEnqueueMapBuffer(queue, buffer.native(), CL_FALSE, CL_MAP_READ | CL_MAP_WRITE, 0,
                       buffer.size(), 0, nullptr, last, &status);
    return status;
  };
  Dependencies after;
  hazards.order(Access::write, after);
  map_ = submission.add(engine_.enqueue(map, wait_list(after), "map"));
  hazards.record(Access::write, map_);
}

Event HostBuffer::unmap(const WaitList& after) const {
  const auto commands = [buffer = buffer_, mapped = memory_.data()](cl_command_queue queue,
                                                                    cl_event* last) {
    return clEnqueueUnmapMemObject(queue, buffer.native(), mapped, 0, nullptr, last);
  };
  return engine_.enqueue(commands, after, "unmap");
}

}  // namespace clferry::cal
