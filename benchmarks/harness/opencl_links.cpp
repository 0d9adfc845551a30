// The two links that share an OpenCL context: the plain API, and clferry.

#include "harness/link.hpp"

#include <support/plain_opencl.hpp>

#include <future>
#include <utility>

namespace clferry::bench {
namespace {

using support::check;

class OpenClLink final : public Link {
 public:
  OpenClLink(const Engine& engine, DeviceArena arena)
      : context_(engine.context()),
        arena_(std::move(arena)),
        up_(support::create_queue(context_, engine.device())),
        down_(support::create_queue(context_, engine.device())) {}

  void upload(std::size_t position, std::span<const std::byte> source) override {
    write(CL_TRUE, position, source);
    // A blocking write promises only that the source may be reused.
    check(clFinish(up_.get()), "clFinish");
  }

  void download(std::span<std::byte> destination, std::size_t position) override {
    read(arena_.outbox, destination, position);
  }

  void exchange(std::span<std::byte> destination, std::size_t position,
                std::span<const std::byte> source, bool pinned) override {
    if (pinned) {
      write(CL_FALSE, position, source);
      check(clFlush(up_.get()), "clFlush");
      download(destination, position);
      check(clFinish(up_.get()), "clFinish");
    } else {
      auto sent = std::async(std::launch::async, [&] { upload(position, source); });
      download(destination, position);
      sent.get();
    }
  }

  std::shared_ptr<std::byte> allocate_pinned(std::size_t bytes) override {
    const auto owner = std::make_shared<support::MappedHostBuffer>(context_, up_.get(), bytes);
    return {owner, owner->bytes().data()};
  }

  void collect(std::span<std::byte> destination, std::size_t position) override {
    read(arena_.inbox, destination, position);
    const cl_uint zero = 0;
    check(clEnqueueFillBuffer(down_.get(), arena_.inbox.native(), &zero, sizeof zero, position,
                              destination.size(), 0, nullptr, nullptr),
          "clEnqueueFillBuffer");
    check(clFinish(down_.get()), "clFinish");
  }

 private:
  void write(cl_bool blocking, std::size_t position, std::span<const std::byte> source) {
    check(clEnqueueWriteBuffer(up_.get(), arena_.inbox.native(), blocking, position, source.size(),
                               source.data(), 0, nullptr, nullptr),
          "clEnqueueWriteBuffer");
  }

  void read(const Buffer& source, std::span<std::byte> destination, std::size_t position) {
    check(clEnqueueReadBuffer(down_.get(), source.native(), CL_TRUE, position, destination.size(),
                              destination.data(), 0, nullptr, nullptr),
          "clEnqueueReadBuffer");
  }

  cl_context context_;
  DeviceArena arena_;
  support::Owned<cl_command_queue> up_;
  support::Owned<cl_command_queue> down_;
};

class EngineLink final : public Link {
 public:
  EngineLink(const Engine& engine, DeviceArena arena, Link& checker)
      : engine_(engine), arena_(std::move(arena)), checker_(checker) {}

  void upload(std::size_t position, std::span<const std::byte> source) override {
    engine_.upload(arena_.inbox.slice(position, source.size()), source).wait();
  }

  void download(std::span<std::byte> destination, std::size_t position) override {
    engine_.download(destination, arena_.outbox.slice(position, destination.size())).wait();
  }

  void exchange(std::span<std::byte> destination, std::size_t position,
                std::span<const std::byte> source, bool /*pinned*/) override {
    const Event sent = engine_.upload(arena_.inbox.slice(position, source.size()), source);
    download(destination, position);
    sent.wait();
  }

  std::shared_ptr<std::byte> allocate_pinned(std::size_t bytes) override {
    const auto owner = std::make_shared<PinnedMemory>(engine_.allocate_pinned(bytes));
    return {owner, owner->bytes().data()};
  }

  void collect(std::span<std::byte> destination, std::size_t position) override {
    checker_.collect(destination, position);
  }

 private:
  const Engine& engine_;
  DeviceArena arena_;
  Link& checker_;
};

}  // namespace

std::unique_ptr<Link> make_opencl_link(const Engine& engine, DeviceArena arena) {
  return std::make_unique<OpenClLink>(engine, std::move(arena));
}

std::unique_ptr<Link> make_engine_link(const Engine& engine, DeviceArena arena, Link& checker) {
  return std::make_unique<EngineLink>(engine, std::move(arena), checker);
}

}  // namespace clferry::bench
