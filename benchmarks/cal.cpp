// cal_copy and cal_latency: what the CAL runtime adds to plain OpenCL.

#include "harness/cal_session.hpp"
#include "harness/copies.hpp"
#include "harness/suite.hpp"

#include <clferry/aligned_allocator.hpp>
#include <support/plain_opencl.hpp>

#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace clferry::bench {
namespace {

using support::check;

constexpr std::size_t kSmallBytes = 4 * kKiB;

/// Small samples are timed in runs of this many.
constexpr std::size_t kSmallSamples = 200;

/// One direction of a copy through CAL: a host resource and a local one.
struct CalLeg {
  CalLeg(const std::shared_ptr<CalSession>& cal, bool created, bool is_upload, std::size_t bytes)
      : session(cal),
        own_memory(created ? bytes : 0),
        host(created ? cal->create(own_memory) : cal->remote(bytes)),
        local(cal->local(bytes)),
        source(is_upload ? host : local),
        destination(is_upload ? local : host) {
    source.visit([](std::span<std::byte> contents) { fill_random(contents); });
    cal->wait_for_upload(local);
  }

  /// Checks the destination and leaves it blank.
  void verify() const {
    destination.visit([](std::span<std::byte> contents) {
      expect_random(contents);
      blank(contents);
    });
    session->wait_for_upload(local);
  }

  std::shared_ptr<CalSession> session;
  std::vector<std::byte, AlignedAllocator<std::byte>> own_memory;
  CalResource host;
  CalResource local;
  const CalResource& source;
  const CalResource& destination;
};

/// The same with OpenCL's pinned memory, on a queue of its own unless it is given one.
struct PlainLeg {
  using Queue = std::shared_ptr<std::remove_pointer_t<cl_command_queue>>;

  PlainLeg(const Engine& engine, bool uploads, std::size_t bytes, const Queue& shared = nullptr)
      : is_upload(uploads),
        queue(shared ? shared : Queue(support::create_queue(engine.context(), engine.device()))),
        host(engine.context(), queue.get(), bytes),
        buffer(support::create_buffer(engine.context(), CL_MEM_READ_WRITE, bytes)) {
    fill_random(host.bytes());
    if (is_upload) return;
    copy_and_wait(true);
    blank(host.bytes());
  }

  void enqueue(bool up) const {
    const std::span bytes = host.bytes();
    check(up ? clEnqueueWriteBuffer(queue.get(), buffer.get(), CL_FALSE, 0, bytes.size(),
                                    bytes.data(), 0, nullptr, nullptr)
             : clEnqueueReadBuffer(queue.get(), buffer.get(), CL_FALSE, 0, bytes.size(),
                                   bytes.data(), 0, nullptr, nullptr),
          "a copy");
  }

  void start(bool up) const {
    enqueue(up);
    check(clFlush(queue.get()), "clFlush");
  }

  void wait() const { check(clFinish(queue.get()), "clFinish"); }

  void copy_and_wait(bool up) const {
    start(up);
    wait();
  }

  /// Checks the destination and leaves it blank.
  void verify() const {
    if (is_upload) {
      blank(host.bytes());
      copy_and_wait(false);
    }
    expect_random(host.bytes());
    blank(host.bytes());
    if (is_upload) {
      copy_and_wait(true);
      fill_random(host.bytes());
    }
  }

  bool is_upload;
  Queue queue;
  support::MappedHostBuffer host;
  support::Owned<cl_mem> buffer;
};

template <class Leg>
void verify_all(const std::vector<std::shared_ptr<Leg>>& legs) {
  for (const auto& leg : legs) leg->verify();
}

Comparison compare_copies(const Engine& engine, Direction direction, bool created,
                          std::size_t bytes) {
  const auto cal = CalSession::open(engine.info());
  std::vector<std::shared_ptr<CalLeg>> cal_legs;
  std::vector<std::shared_ptr<PlainLeg>> plain_legs;
  for (const bool is_upload : {true, false}) {
    if (direction == (is_upload ? Direction::download : Direction::upload)) continue;
    cal_legs.push_back(std::make_shared<CalLeg>(cal, created, is_upload, bytes));
    plain_legs.push_back(std::make_shared<PlainLeg>(engine, is_upload, bytes));
  }

  const auto run_cal = [=](std::size_t) {
    CALevent last = 0;
    for (const auto& leg : cal_legs) last = cal->copy(leg->source, leg->destination);
    cal->spin_on(last);
  };
  const auto verify_cal = [=] { verify_all(cal_legs); };
  const auto run_plain = [=](std::size_t) {
    for (const auto& leg : plain_legs) leg->start(leg->is_upload);
    for (const auto& leg : plain_legs) leg->wait();
  };
  const auto verify_plain = [=] { verify_all(plain_legs); };
  const bool is_small = bytes <= kSmallBytes;
  return {
      .contenders = {{"clferry", {}, run_cal, verify_cal}, {"opencl", {}, run_plain, verify_plain}},
      .bytes = is_small ? 0 : bytes * cal_legs.size(),
      .samples_per_turn = is_small ? kSmallSamples : 4};
}

/// A sample is 100 copies of a page and one wait. The copies take `pairs` sources and destinations
/// in turn.
Comparison compare_copy_bursts(const Engine& engine, bool is_upload, std::size_t pairs) {
  constexpr std::size_t kCopies = 100;
  const auto cal = CalSession::open(engine.info());
  std::vector<std::shared_ptr<CalLeg>> cal_legs;
  std::vector<std::shared_ptr<PlainLeg>> plain_legs;
  for (std::size_t i = 0; i < pairs; ++i) {
    cal_legs.push_back(std::make_shared<CalLeg>(cal, false, is_upload, kSmallBytes));
    plain_legs.push_back(std::make_shared<PlainLeg>(engine, is_upload, kSmallBytes,
                                                    i == 0 ? nullptr : plain_legs[0]->queue));
  }
  const auto run_cal = [=](std::size_t) {
    CALevent last = 0;
    for (std::size_t i = 0; i < kCopies; ++i)
      last = cal->copy(cal_legs[i % pairs]->source, cal_legs[i % pairs]->destination);
    cal->spin_on(last);
  };
  const auto run_plain = [=](std::size_t) {
    for (std::size_t i = 0; i < kCopies; ++i) plain_legs[i % pairs]->enqueue(is_upload);
    plain_legs[0]->wait();
  };
  return {.contenders = {{"clferry", {}, run_cal, [=] { verify_all(cal_legs); }},
                         {"opencl", {}, run_plain, [=] { verify_all(plain_legs); }}},
          .samples_per_turn = 4};
}

/// A sample maps and unmaps a remote or a local resource, and counts itself there. The baseline's
/// is 4 KiB.
Comparison compare_maps(const Engine& engine, bool is_local, std::size_t bytes) {
  const auto cal = CalSession::open(engine.info());
  const auto contender = [&](const char* name, std::size_t size) -> Contender {
    const auto resource =
        std::make_shared<CalResource>(is_local ? cal->local(size) : cal->remote(size));
    const auto counter = [](std::span<std::byte> contents) {
      return reinterpret_cast<std::uint32_t*>(contents.data());
    };
    return {name,
            {},
            [=](std::size_t) {
              resource->visit([&](std::span<std::byte> contents) { ++*counter(contents); });
            },
            [=] {
              resource->visit([&](std::span<std::byte> contents) {
                if (std::exchange(*counter(contents), 0) != kSmallSamples)
                  throw std::runtime_error("a store through a map was lost");
              });
            }};
  };
  return {.contenders = {contender("clferry", bytes), contender("small", kSmallBytes)},
          .samples_per_turn = kSmallSamples};
}

constexpr const char* kAddIl = R"(il_cs_2_0
dcl_num_thread_per_group 64
dcl_cb cb0[1]
iadd g[vAbsTidFlat.x], g[vAbsTidFlat.x], cb0[0].xxxx
end
)";

constexpr const char* kAddOpenCl =
    "kernel void add(global uint4* g, uint addend) { g[get_global_id(0)] += addend; }";

/// A sample is `launches` launches that each add to every word of a page, and one wait. With
/// `after_upload` it starts with an upload of the page, for which the first launch has to wait.
Comparison compare_launches(const Engine& engine, std::size_t launches, std::size_t samples,
                            bool after_upload = false) {
  static constexpr std::uint32_t kAddend = 3;
  constexpr CALuint kGroups = kSmallBytes / sizeof(cl_uint4) / 64;
  const Transform turn = {
      1, static_cast<std::uint32_t>(kAddend * launches * (after_upload ? 1 : samples))};

  const auto cal = CalSession::open(engine.info());
  const auto page = std::make_shared<CalResource>(cal->local(kSmallBytes));
  const auto constants = std::make_shared<CalResource>(cal->remote(sizeof(cl_uint4)));
  constants->visit([](std::span<std::byte> contents) {
    std::memcpy(contents.data(), &kAddend, sizeof kAddend);
  });
  const auto staged = std::make_shared<CalResource>(cal->remote(kSmallBytes));
  staged->visit([](std::span<std::byte> contents) { fill_random(contents); });
  const CALfunc func = cal->load(kAddIl, {{"g[]", page.get()}, {"cb0", constants.get()}});
  const Contender through_cal = {
      "clferry",
      [=] {
        page->visit([](std::span<std::byte> contents) { fill_random(contents); });
        cal->wait_for_upload(*page);
      },
      [=, bound = constants](std::size_t) {
        CALevent last = after_upload ? cal->copy(*staged, *page) : 0;
        for (std::size_t i = 0; i < launches; ++i)
          last = cal->launch({func, {64, 1, 1}, {kGroups, 1, 1}, 0});
        cal->spin_on(last);
      },
      [=] {
        page->visit([=](std::span<std::byte> contents) { expect_random(contents, 0, turn); });
      }};

  const auto leg = std::make_shared<PlainLeg>(engine, true, kSmallBytes);
  const Kernel kernel = engine.build(kAddOpenCl, "add");
  const Contender plain = {
      "opencl",
      [=] {
        fill_random(leg->host.bytes());
        leg->copy_and_wait(true);
      },
      [=](std::size_t) {
        const std::size_t group = 64, threads = kGroups * group;
        if (after_upload) leg->start(true);
        for (std::size_t i = 0; i < launches; ++i) {
          support::set_arguments(kernel.native(), leg->buffer.get(), kAddend);
          check(clEnqueueNDRangeKernel(leg->queue.get(), kernel.native(), 1, nullptr, &threads,
                                       &group, 0, nullptr, nullptr),
                "clEnqueueNDRangeKernel");
        }
        leg->wait();
      },
      [=] {
        leg->copy_and_wait(false);
        expect_random(leg->host.bytes(), 0, turn);
      }};
  return {.contenders = {through_cal, plain}, .samples_per_turn = samples};
}

void add_cal(Suite& suite) {
  const Engine& engine = suite.workbench().engine();
  for (const auto& [direction, job] : {std::pair{Direction::upload, "upload"},
                                       {Direction::download, "download"},
                                       {Direction::both, "both"}}) {
    for (const bool created : {false, true}) {
      const std::string variant = std::string(job) + (created ? "_created" : "_remote");
      for (const std::size_t most_bytes : suite.sizes({16 * kMiB, 128 * kMiB})) {
        const std::size_t bytes = std::bit_floor(most_bytes);
        suite.add(case_name("cal_copy", variant, bytes),
                  [&engine, way = direction, created, bytes] {
                    return compare_copies(engine, way, created, bytes);
                  });
      }
    }
  }
  suite.add(case_name("cal_latency", "upload", kSmallBytes),
            [&] { return compare_copies(engine, Direction::upload, false, kSmallBytes); });
  suite.add(case_name("cal_latency", "download", kSmallBytes),
            [&] { return compare_copies(engine, Direction::download, false, kSmallBytes); });
  const std::size_t map_bytes = std::bit_floor(suite.sizes({256 * kMiB}).front());
  suite.add(case_name("cal_latency", "map", map_bytes),
            [&engine, map_bytes] { return compare_maps(engine, false, map_bytes); });
  suite.add(case_name("cal_latency", "map_local", map_bytes),
            [&engine, map_bytes] { return compare_maps(engine, true, map_bytes); });
  for (const auto& [is_upload, job] : {std::pair{true, "uploads"}, {false, "downloads"}}) {
    for (const auto& [pairs, variant] : {std::pair{1U, "_of_one_page"}, {100U, "_of_many_pages"}}) {
      suite.add(std::string("cal_latency/") + job + variant + "/100",
                [&engine, up = is_upload, count = pairs] {
                  return compare_copy_bursts(engine, up, count);
                });
    }
  }
  const std::size_t samples = suite.quick() ? 2 : kSmallSamples;
  suite.add("cal_latency/launch/1",
            [&engine, samples] { return compare_launches(engine, 1, samples); });
  suite.add("cal_latency/launch/100", [&engine] { return compare_launches(engine, 100, 2); });
  suite.add("cal_latency/upload_and_launch/100",
            [&engine] { return compare_launches(engine, 100, 2, true); });
}

const Family kCal(add_cal);

}  // namespace
}  // namespace clferry::bench
