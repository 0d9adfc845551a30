#include "harness/workbench.hpp"

#include <clferry/size.hpp>
#include <support/plain_opencl.hpp>
#include <support/system.hpp>

#include <algorithm>
#include <array>

namespace clferry::bench {

std::string_view to_string(Api api) {
  return std::array{"clferry", "opencl", "cuda"}.at(static_cast<std::size_t>(api));
}

std::string_view to_string(Memory memory) {
  return std::array{"ordinary", "aligned", "pinned"}.at(static_cast<std::size_t>(memory));
}

Workbench::Workbench(Engine engine, std::size_t arena_bytes, bool with_cuda)
    : engine_(std::move(engine)), arena_bytes_(arena_bytes) {
  if (with_cuda) apis_.push_back(Api::cuda);
}

const DeviceArena& Workbench::device() {
  if (device_.inbox.size() == 0) {
    const HostArena ordinary = host(Memory::ordinary);
    const auto queue = support::create_queue(engine_.context(), engine_.device());
    const auto holding = [&](std::span<const std::byte> bytes) {
      Buffer buffer = engine_.allocate(bytes.size());
      support::check(clEnqueueWriteBuffer(queue.get(), buffer.native(), CL_TRUE, 0, bytes.size(),
                                          bytes.data(), 0, nullptr, nullptr),
                     "clEnqueueWriteBuffer");
      support::check(clFinish(queue.get()), "clFinish");
      return buffer;
    };
    device_ = {.inbox = holding(ordinary.destination), .outbox = holding(ordinary.source)};
  }
  return device_;
}

std::span<std::byte> Workbench::allocate(Memory memory, Api api) {
  const std::size_t skew = memory == Memory::ordinary ? 16 : 0;
  allocations_.push_back(memory == Memory::pinned ? link(api).allocate_pinned(arena_bytes_)
                                                  : support::map_fresh_pages(skew + arena_bytes_));
  return {allocations_.back().get() + skew, arena_bytes_};
}

HostArena Workbench::host(Memory memory, Api api) {
  const std::pair key(memory, memory == Memory::pinned ? api : Api::clferry);
  if (!hosts_.contains(key)) {
    const HostArena arena = {allocate(memory, api), allocate(memory, api)};
    fill_random(arena.source);
    blank(arena.destination);
    hosts_.emplace(key, arena);
  }
  return hosts_.at(key);
}

Link& Workbench::link(Api api) {
  std::unique_ptr<Link>& made = links_[api];
  if (made) return *made;
  switch (api) {
    case Api::clferry:
      made = make_engine_link(engine_, device(), link(Api::opencl));
      break;
    case Api::opencl:
      made = make_opencl_link(engine_, device());
      break;
    case Api::cuda:
      made = make_cuda_link(engine_.info(), host(Memory::ordinary).source);
      break;
  }
  return *made;
}

void Workbench::switch_to(Api api) {
  // A small upload may use another part of the device than a download, with a switch of its own.
  std::array<std::byte, 4> word = {};
  link(api).upload(0, word);  // A blank, as the inbox has there.
  link(api).download(word, 0);
}

std::size_t Workbench::next_window(std::size_t bytes) {
  if (cursor_ + bytes > arena_bytes_) cursor_ = 0;
  return std::exchange(cursor_, cursor_ + bytes);
}

std::size_t Workbench::samples_per_turn(std::size_t bytes) const {
  return std::clamp<std::size_t>(arena_bytes_ / 16 / bytes, 1, 32);
}

void Workbench::check_inbox(Api api, std::size_t position, std::size_t bytes, Transform transform) {
  const std::span landing = host(Memory::pinned, api == Api::cuda ? api : Api::opencl).destination;
  link(api).collect(landing.subspan(position, bytes), position);
  check_host(landing, position, bytes, transform);
}

void Workbench::check_host(std::span<std::byte> destination, std::size_t position,
                           std::size_t bytes, Transform transform) {
  const std::span part = destination.subspan(position, bytes);
  expect_random(part, position, transform);
  blank(part);
}

}  // namespace clferry::bench
