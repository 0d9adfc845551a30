// latency and wait: how soon small things happen, and what waiting for long ones costs.

#include "harness/copies.hpp"
#include "harness/suite.hpp"
#include "harness/workload.hpp"

#include <support/plain_opencl.hpp>

#include <chrono>
#include <future>
#include <memory>
#include <thread>

namespace clferry::bench {
namespace {

using support::check;

constexpr std::size_t kTinyBytes = 4 * kKiB;

using SharedQueue = support::Shared<cl_command_queue>;

SharedQueue create_shared_queue(const Engine& engine) {
  return support::create_queue(engine.context(), engine.device());
}

void start_write(const SharedQueue& queue, const Buffer& buffer, std::size_t position,
                 std::span<const std::byte> source) {
  check(clEnqueueWriteBuffer(queue.get(), buffer.native(), CL_FALSE, position, source.size(),
                             source.data(), 0, nullptr, nullptr),
        "clEnqueueWriteBuffer");
}

/// Runs `workload` on the page at `position`, as a step among the engine's work.
Event enqueue_kernel(const Engine& engine, const Workload& workload, const Buffer& in,
                     const Buffer& out, std::size_t position, const WaitList& after = {}) {
  return engine.enqueue(
      [&, position](cl_command_queue queue, cl_event* last) {
        workload.enqueue(queue, in.native(), out.native(), position, kTinyBytes, {}, last);
        return CL_SUCCESS;
      },
      after);
}

/// A page goes up, through a kernel and down again.
Comparison compare_round_trips(Workbench& workbench) {
  const Engine& engine = workbench.engine();
  const HostArena host = workbench.host(Memory::ordinary);
  const Buffer buffer = engine.allocate(kTinyBytes);
  const Workload workload(engine);
  const SharedQueue queue = create_shared_queue(engine);
  const auto with_engine = [=, &engine](std::size_t position) {
    const Event sent = engine.upload(buffer, host.source.subspan(position, kTinyBytes));
    const Event computed = enqueue_kernel(engine, workload, buffer, buffer, 0, {sent});
    engine.download(host.destination.subspan(position, kTinyBytes), buffer, {computed}).wait();
  };
  const auto plain = [=](std::size_t position) {
    start_write(queue, buffer, 0, host.source.subspan(position, kTinyBytes));
    workload.enqueue(queue.get(), buffer.native(), buffer.native(), 0, kTinyBytes);
    check(clEnqueueReadBuffer(queue.get(), buffer.native(), CL_TRUE, 0, kTinyBytes,
                              &host.destination[position], 0, nullptr, nullptr),
          "clEnqueueReadBuffer");
  };
  const auto verify = [=](std::size_t position, std::size_t bytes) {
    Workbench::check_host(host.destination, position, bytes, workload.transform());
  };
  const std::size_t samples = workbench.samples_per_turn(kTinyBytes);
  return {.contenders = {windowed(workbench, "clferry", kTinyBytes, samples, with_engine, verify),
                         windowed(workbench, "opencl", kTinyBytes, samples, plain, verify)},
          .samples_per_turn = samples};
}

/// How long a non-blocking upload of ordinary memory keeps its caller.
Comparison compare_calls(Workbench& workbench, std::size_t bytes) {
  const std::span source = workbench.host(Memory::ordinary).source;
  const Buffer inbox = workbench.device().inbox;
  const SharedQueue queue = create_shared_queue(workbench.engine());
  const auto sent = std::make_shared<Event>();
  const auto with_engine = [=, &engine = workbench.engine()](std::size_t position) {
    *sent = engine.upload(inbox.slice(position, bytes), source.subspan(position, bytes));
  };
  const auto plain = [=](std::size_t position) {
    start_write(queue, inbox, position, source.subspan(position, bytes));
    check(clFlush(queue.get()), "clFlush");
  };
  const auto finish = [=, &workbench](std::size_t position, std::size_t turn_bytes) {
    std::exchange(*sent, {}).wait();
    check(clFinish(queue.get()), "clFinish");
    workbench.check_inbox(Api::opencl, position, turn_bytes);
  };
  return {.contenders = {windowed(workbench, "clferry", bytes, 1, with_engine, finish),
                         windowed(workbench, "opencl", bytes, 1, plain, finish)}};
}

/// A page is uploaded while another thread's upload of `large_bytes` is under way. The plain
/// baseline gives each its own queue.
Comparison compare_overtaking(Workbench& workbench, std::size_t large_bytes) {
  const Engine& engine = workbench.engine();
  const std::span source = workbench.host(Memory::ordinary).source;
  const std::span page = source.first(kTinyBytes);
  const Buffer small = engine.allocate(kTinyBytes);
  const SharedQueue queue = create_shared_queue(engine);
  const auto large = std::make_shared<std::future<void>>();

  const auto contender = [&](Api api, const std::function<void()>& upload_page) -> Contender {
    return {
        .name = std::string(to_string(api)),
        .prepare =
            [=, &link = workbench.link(api)] {
              const std::vector<std::byte> zeros(kTinyBytes);
              start_write(queue, small, 0, zeros);
              check(clFinish(queue.get()), "clFinish");
              *large = std::async(std::launch::async,
                                  [=, &link] { link.upload(0, source.first(large_bytes)); });
              std::this_thread::sleep_for(std::chrono::milliseconds(1));
            },
        .run = [=](std::size_t) { upload_page(); },
        .check =
            [=, &workbench] {
              large->get();
              workbench.check_inbox(api, 0, large_bytes);
              std::vector<std::byte> arrived(kTinyBytes);
              check(clEnqueueReadBuffer(queue.get(), small.native(), CL_TRUE, 0, kTinyBytes,
                                        arrived.data(), 0, nullptr, nullptr),
                    "clEnqueueReadBuffer");
              expect_random(arrived);
            },
    };
  };
  return {
      .contenders = {contender(Api::clferry, [=, &engine] { engine.upload(small, page).wait(); }),
                     contender(Api::opencl, [=] {
                       start_write(queue, small, 0, page);
                       check(clFinish(queue.get()), "clFinish");
                     })}};
}

/// The process's CPU use while it waits `seconds` for a kernel.
Comparison compare_waits(Workbench& workbench, double seconds) {
  const Engine& engine = workbench.engine();
  const DeviceArena device = workbench.device();
  const SharedQueue queue = create_shared_queue(engine);
  const auto workload = std::make_shared<Workload>(engine);
  const auto plain = [=](std::size_t position) {
    workload->enqueue(queue.get(), device.outbox.native(), device.inbox.native(), position,
                      kTinyBytes);
    check(clFinish(queue.get()), "clFinish");
  };
  const auto with_engine = [=, &engine](std::size_t position) {
    enqueue_kernel(engine, *workload, device.outbox, device.inbox, position).wait();
  };
  const auto verify = [=, &workbench](std::size_t position, std::size_t bytes) {
    workbench.check_inbox(Api::opencl, position, bytes, workload->transform());
  };
  workload->calibrate(seconds, [&] { plain(0); });
  plain(0);
  verify(0, kTinyBytes);
  return {.contenders = {windowed(workbench, "clferry", kTinyBytes, 1, with_engine, verify),
                         windowed(workbench, "opencl", kTinyBytes, 1, plain, verify)},
          .warm_up = false,
          .report_cpu = true};
}

void add_latencies(Suite& suite) {
  Workbench& workbench = suite.workbench();
  suite.add(case_name("latency", "round_trip", kTinyBytes),
            [&workbench] { return compare_round_trips(workbench); });
  const std::size_t call_bytes = suite.sizes({64 * kMiB}).front();
  suite.add(case_name("latency", "call", call_bytes),
            [=, &workbench] { return compare_calls(workbench, call_bytes); });
  const std::size_t large_bytes = suite.sizes({256 * kMiB}).front();
  suite.add(case_name("latency", "page_behind", large_bytes),
            [=, &workbench] { return compare_overtaking(workbench, large_bytes); });

  if (workbench.engine().info().kind == DeviceKind::cpu) {
    Suite::skip("wait", "on a CPU device the kernel itself is the process's CPU use");
  } else {
    const int milliseconds = suite.quick() ? 2 : 250;
    suite.add("wait/kernel/" + std::to_string(milliseconds) + "ms",
              [=, &workbench] { return compare_waits(workbench, milliseconds / 1e3); });
  }
}

const Family kLatencies(add_latencies);

}  // namespace
}  // namespace clferry::bench
