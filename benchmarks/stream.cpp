// stream and overlap: host memory through a kernel and back. A rate counts the bytes once.

#include "harness/copies.hpp"
#include "harness/suite.hpp"
#include "harness/workload.hpp"

#include <support/plain_opencl.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>

namespace clferry::bench {
namespace {

using support::check;
using support::Owned;

/// The loop that an expert writes for pinned memory: a queue each for upload, kernel and download,
/// and a ring of device buffers, with everything enqueued ahead of the device.
class ThreeQueueLoop {
 public:
  ThreeQueueLoop(const Engine& engine, std::size_t total_bytes)
      : slot_bytes_(std::min(total_bytes, std::clamp(total_bytes / 16, kMiB, 8 * kMiB))),
        up_(support::create_queue(engine.context(), engine.device())),
        compute_(support::create_queue(engine.context(), engine.device())),
        down_(support::create_queue(engine.context(), engine.device())) {
    for (Slot& slot : slots_) {
      slot.in = support::create_buffer(engine.context(), CL_MEM_READ_ONLY, slot_bytes_);
      slot.out = support::create_buffer(engine.context(), CL_MEM_WRITE_ONLY, slot_bytes_);
    }
  }

  void run(const Workload& workload, std::span<const std::byte> in, std::span<std::byte> out) {
    for (std::size_t offset = 0; offset < in.size(); offset += slot_bytes_) {
      Slot& slot = slots_.at(offset / slot_bytes_ % slots_.size());
      cl_event made = nullptr;
      cl_event computed = slot.computed.get();
      check(clEnqueueWriteBuffer(up_.get(), slot.in.get(), CL_FALSE, 0, slot_bytes_, &in[offset],
                                 computed ? 1 : 0, computed ? &computed : nullptr, &made),
            "clEnqueueWriteBuffer");
      const Owned<cl_event> written(made);
      check(clFlush(up_.get()), "clFlush");

      const std::array ready = {written.get(), slot.read.get()};
      workload.enqueue(compute_.get(), slot.in.get(), slot.out.get(), 0, slot_bytes_,
                       std::span(ready).first(slot.read ? 2 : 1), &computed);
      slot.computed.reset(computed);
      check(clFlush(compute_.get()), "clFlush");

      check(clEnqueueReadBuffer(down_.get(), slot.out.get(), CL_FALSE, 0, slot_bytes_, &out[offset],
                                1, &computed, &made),
            "clEnqueueReadBuffer");
      slot.read.reset(made);
      check(clFlush(down_.get()), "clFlush");
    }
    check(clFinish(down_.get()), "clFinish");
  }

 private:
  struct Slot {
    Owned<cl_mem> in;
    Owned<cl_mem> out;
    Owned<cl_event> computed;
    Owned<cl_event> read;
  };

  std::size_t slot_bytes_;
  Owned<cl_command_queue> up_;
  Owned<cl_command_queue> compute_;
  Owned<cl_command_queue> down_;
  std::array<Slot, 4> slots_;
};

/// Makes the contenders of one case, which share a kernel and a size.
class Streams {
 public:
  Streams(Workbench& workbench, std::size_t bytes)
      : workbench_(workbench),
        bytes_(bytes),
        workload_(std::make_shared<Workload>(workbench.engine())),
        queue_(support::create_queue(workbench.engine().context(), workbench.engine().device())) {}

  [[nodiscard]] Comparison of(std::vector<Contender> contenders) const {
    return {.contenders = std::move(contenders),
            .bytes = bytes_,
            .samples_per_turn = workbench_.samples_per_turn(bytes_)};
  }

  /// Makes the kernel take `ratio` times as long as a pinned upload, and returns its seconds.
  double lengthen_kernel(double ratio) {
    const Contender upload =
        copier(workbench_, "pinned", Api::opencl, Memory::pinned, Direction::upload, bytes_);
    const Effort effort = {.least_rounds = 3, .most_rounds = 3};
    const double copy_seconds = measure(of({upload}), effort).front().median_seconds;
    workload_->calibrate(ratio * copy_seconds, [this] { run_kernel(0); });
    run_kernel(0);
    workbench_.check_inbox(Api::opencl, 0, bytes_, workload_->transform());
    return measure(of({kernel_alone()}), effort).front().median_seconds;
  }

  [[nodiscard]] Contender engine_stream(Memory memory) const {
    return through_host("clferry", workbench_.host(memory), [*this](auto in, auto out) {
      const StreamSpec spec = {.inputs = {elements(in, sizeof(cl_uint))},
                               .outputs = {elements(out, sizeof(cl_uint))}};
      const auto compute = [this](const Chunk& chunk) { return workload_->launch(chunk); };
      workbench_.engine().stream(spec, compute).wait();
    });
  }

  /// Write, kernel and read, one after the other, from ordinary memory.
  [[nodiscard]] Contender naive() const {
    const Buffer buffer = workbench_.engine().allocate(bytes_);
    return through_host(
        "opencl", workbench_.host(Memory::ordinary), [*this, buffer](auto in, auto out) {
          check(clEnqueueWriteBuffer(queue_.get(), buffer.native(), CL_FALSE, 0, bytes_, in.data(),
                                     0, nullptr, nullptr),
                "clEnqueueWriteBuffer");
          workload_->enqueue(queue_.get(), buffer.native(), buffer.native(), 0, bytes_);
          check(clEnqueueReadBuffer(queue_.get(), buffer.native(), CL_TRUE, 0, bytes_, out.data(),
                                    0, nullptr, nullptr),
                "clEnqueueReadBuffer");
        });
  }

  [[nodiscard]] Contender three_queues(std::string name) const {
    const auto loop = std::make_shared<ThreeQueueLoop>(workbench_.engine(), bytes_);
    return through_host(std::move(name), workbench_.host(Memory::pinned, Api::opencl),
                        [*this, loop](auto in, auto out) { loop->run(*workload_, in, out); });
  }

  /// Pinned DMA in both directions at once, with no kernel: the limit that the link sets.
  [[nodiscard]] Contender duplex() const {
    return copier(workbench_, "duplex", Api::opencl, Memory::pinned, Direction::both, bytes_);
  }

  /// One launch over the very pages that the stream gets, since other pages have another speed.
  [[nodiscard]] Contender kernel_in_place() const {
    return through_host("kernel", workbench_.host(Memory::aligned), [*this](auto in, auto out) {
      const auto over = [this](const std::byte* host, cl_mem_flags access) {
        cl_int status = CL_SUCCESS;
        support::Owned<cl_mem> buffer(clCreateBuffer(workbench_.engine().context(),
                                                     access | CL_MEM_USE_HOST_PTR, bytes_,
                                                     const_cast<std::byte*>(host), &status));
        check(status, "clCreateBuffer");
        return buffer;
      };
      const auto source = over(in.data(), CL_MEM_READ_ONLY);
      const auto destination = over(out.data(), CL_MEM_READ_WRITE);
      workload_->enqueue(queue_.get(), source.get(), destination.get(), 0, bytes_);
      cl_int status = CL_SUCCESS;
      void* const results =
          clEnqueueMapBuffer(queue_.get(), destination.get(), CL_TRUE, CL_MAP_READ, 0, bytes_, 0,
                             nullptr, nullptr, &status);
      check(status, "clEnqueueMapBuffer");
      check(clEnqueueUnmapMemObject(queue_.get(), destination.get(), results, 0, nullptr, nullptr),
            "clEnqueueUnmapMemObject");
      check(clFinish(queue_.get()), "clFinish");
    });
  }

  /// The kernel on data that is on the device already.
  [[nodiscard]] Contender kernel_alone() const {
    static_cast<void>(workbench_.device());
    return windowed(
        workbench_, "kernel", bytes_, workbench_.samples_per_turn(bytes_),
        [*this](std::size_t position) { run_kernel(position); },
        [*this](std::size_t position, std::size_t bytes) {
          workbench_.check_inbox(Api::opencl, position, bytes, workload_->transform());
        });
  }

 private:
  void run_kernel(std::size_t position) const {
    const DeviceArena& device = workbench_.device();
    workload_->enqueue(queue_.get(), device.outbox.native(), device.inbox.native(), position,
                       bytes_);
    check(clFinish(queue_.get()), "clFinish");
  }

  [[nodiscard]] Contender through_host(
      std::string name, HostArena host,
      const std::function<void(std::span<const std::byte>, std::span<std::byte>)>& run) const {
    return windowed(
        workbench_, std::move(name), bytes_, workbench_.samples_per_turn(bytes_),
        [host, run, bytes = bytes_](std::size_t position) {
          run(host.source.subspan(position, bytes), host.destination.subspan(position, bytes));
        },
        [host, workload = workload_](std::size_t position, std::size_t bytes) {
          Workbench::check_host(host.destination, position, bytes, workload->transform());
        });
  }

  Workbench& workbench_;
  std::size_t bytes_;
  std::shared_ptr<Workload> workload_;
  support::Shared<cl_command_queue> queue_;
};

Comparison compare_ordinary_stream(Workbench& workbench, std::size_t bytes) {
  const Streams streams(workbench, bytes);
  Comparison comparison =
      streams.of({streams.engine_stream(Memory::ordinary), streams.duplex(), streams.naive()});
  report_staging(comparison, workbench.engine());
  return comparison;
}

Comparison compare_pinned_stream(Workbench& workbench, std::size_t bytes) {
  const Streams streams(workbench, bytes);
  return streams.of({streams.engine_stream(Memory::pinned), streams.three_queues("opencl")});
}

Comparison compare_zero_copy_stream(Workbench& workbench, std::size_t bytes) {
  const auto copied_bytes = [&engine = workbench.engine()] {
    const Statistics::Bytes moved = engine.statistics().bytes;
    return moved.pinned + moved.staged + moved.driver + moved.on_device + moved.on_host;
  };
  const Streams streams(workbench, bytes);
  Comparison comparison =
      streams.of({streams.engine_stream(Memory::aligned), streams.kernel_in_place()});
  comparison.annotate = [=, before = copied_bytes()](std::map<std::string, double>& counters) {
    counters["copied_bytes"] = static_cast<double>(copied_bytes() - before);
  };
  return comparison;
}

Comparison compare_overlap(Workbench& workbench, std::size_t bytes, double ratio) {
  Streams streams(workbench, bytes);
  const double kernel_seconds = streams.lengthen_kernel(ratio);
  Comparison comparison = streams.of(
      {streams.engine_stream(Memory::ordinary), streams.three_queues("pinned"), streams.naive()});
  comparison.annotate = [=](std::map<std::string, double>& counters) {
    counters["kernel_us"] = kernel_seconds * 1e6;
  };
  return comparison;
}

void add_streams(Suite& suite) {
  Workbench& workbench = suite.workbench();
  for (const std::size_t bytes : suite.sizes({4 * kMiB, 64 * kMiB, kGiB})) {
    suite.add(case_name("stream", "ordinary", bytes),
              [=, &workbench] { return compare_ordinary_stream(workbench, bytes); });
    suite.add(case_name("stream", "pinned", bytes),
              [=, &workbench] { return compare_pinned_stream(workbench, bytes); });
  }

  const std::size_t bytes = suite.sizes({256 * kMiB}).front();
  if (workbench.engine().info().route.path == Path::zero_copy) {
    suite.add(case_name("stream", "aligned", bytes),
              [=, &workbench] { return compare_zero_copy_stream(workbench, bytes); });
  } else {
    Suite::skip("stream/aligned", "streams do not work in place on this device");
  }
  for (const double ratio : {0.5, 1.0, 2.0, 4.0}) {
    suite.add(case_name("overlap", fmt::format("kernel_{:g}x", ratio), bytes),
              [=, &workbench] { return compare_overlap(workbench, bytes, ratio); });
  }
}

const Family kStreams(add_streams);

}  // namespace
}  // namespace clferry::bench
