#include "measure.hpp"

#include "overlap.hpp"
#include "pattern.hpp"
#include "timing.hpp"

#include <clferry/detail/quirks.hpp>
#include <clferry/engine.hpp>
#include <support/plain_opencl.hpp>
#include <support/system.hpp>

#include <array>
#include <bit>
#include <cstring>
#include <functional>
#include <future>
#include <utility>

namespace clferry::check {
namespace {

constexpr std::size_t kMiB = std::size_t{1} << 20;
constexpr std::size_t kLatencyBytes = 4096;

// How long each measurement goes on after its warm-up.
constexpr double kRatesSeconds = 0.6;
constexpr double kOverlapSeconds = 0.2;
constexpr double kBriefSeconds = 0.05;

/// Host memory for what is sent, and for what comes back.
struct HostPair {
  std::span<Word> source;
  std::span<Word> destination;
};

/// One way to move bytes. Each function waits for its copies.
struct Mover {
  std::string_view description;
  std::function<void(const Buffer&, std::span<const Word>)> up;
  std::function<void(std::span<Word>, const Buffer&)> down;
  std::function<void(const Buffer& inbox, const Buffer& outbox, const HostPair&)> both;
};

Mover engine_mover(const Engine& engine, std::string_view description) {
  const auto down = [&](std::span<Word> words, const Buffer& buffer) {
    return engine.download(words, buffer.slice(0, words.size_bytes()));
  };
  return {description,
          [&](const Buffer& buffer, std::span<const Word> words) {
            engine.upload(buffer, words).wait();
          },
          [=](std::span<Word> words, const Buffer& buffer) { down(words, buffer).wait(); },
          [&engine, down](const Buffer& inbox, const Buffer& outbox, const HostPair& host) {
            const Event sent = engine.upload(inbox, host.source);
            down(host.destination, outbox).wait();
            sent.wait();
          }};
}

Mover driver_mover(const Engine& engine) {
  // A device that is kept to one queue must never have two busy.
  const bool has_two_queues = engine.info().queues != QueueMode::single;
  using Queue = support::Shared<cl_command_queue>;
  const Queue up_queue = support::create_queue(engine.context(), engine.device());
  const Queue down_queue =
      has_two_queues ? support::create_queue(engine.context(), engine.device()) : up_queue;
  const auto up = [=](const Buffer& buffer, std::span<const Word> words) {
    support::check(clEnqueueWriteBuffer(up_queue.get(), buffer.native(), CL_TRUE, 0,
                                        words.size_bytes(), words.data(), 0, nullptr, nullptr),
                   "clEnqueueWriteBuffer");
    // A blocking write may return as soon as the driver has a copy of its own.
    support::check(clFinish(up_queue.get()), "clFinish");
  };
  const auto down = [=](std::span<Word> words, const Buffer& buffer) {
    support::check(clEnqueueReadBuffer(down_queue.get(), buffer.native(), CL_TRUE, 0,
                                       words.size_bytes(), words.data(), 0, nullptr, nullptr),
                   "clEnqueueReadBuffer");
  };
  return {"by plain OpenCL calls", up, down,
          [=](const Buffer& inbox, const Buffer& outbox, const HostPair& host) {
            std::future<void> sent = std::async(std::launch::async, up, inbox, host.source);
            down(host.destination, outbox);
            sent.get();
          }};
}

/// Large enough to leave the CPU's caches behind, unless the device is small or slow.
std::size_t choose_copy_bytes(const Engine& engine, const Mover& driver) {
  constexpr double kLongestCopySeconds = 0.08;
  const DeviceInfo& device = engine.info();
  const auto most = static_cast<std::size_t>(
      std::min<std::uint64_t>({(device.shares_host_memory ? 64 : 256) * kMiB,
                               device.max_allocation_bytes, device.memory_bytes / 8}));
  const std::vector<Word> words(std::min(4 * kMiB, most) / sizeof(Word));
  const Buffer buffer = engine.allocate(words.size() * sizeof(Word));
  const auto [seconds] = medians_over(
      kBriefSeconds / 5, [&] { return std::array{seconds_of([&] { driver.up(buffer, words); })}; });
  const auto affordable =
      static_cast<std::size_t>(static_cast<double>(buffer.size()) * kLongestCopySeconds / seconds);
  return std::bit_floor(std::clamp(affordable, buffer.size(), most));
}

/// Times copies between the host and two buffers. Each upload sends new data, and each download is
/// checked.
class CopyTimer {
 public:
  CopyTimer(const Engine& engine, std::size_t bytes)
      : engine_(engine), first_(engine.allocate(bytes)), second_(engine.allocate(bytes)) {}

  [[nodiscard]] std::uint64_t checked_bytes() const { return checked_bytes_; }

  /// DMA is much slower on memory that a cache of the CPU holds. So before it is timed, host memory
  /// gets its contents from the engine's copy, whose stores bypass the caches.
  Rates rates(const Mover& mover, const HostPair& host) {
    std::vector<Word> next(host.source.size());
    const auto put_next_in = [&](std::span<Word> words) {
      engine_.copy_host_rect({words.data()}, {next.data()}, {words.size_bytes()}).wait();
    };
    Word seed = refill(next);
    const auto [up, both, down] = medians_over(kRatesSeconds, [&] {
      std::array<double, 3> seconds = {};
      put_next_in(host.source);
      seconds[0] = seconds_of([&] { mover.up(first_, host.source); });
      const Word first_seed = std::exchange(seed, refill(next));
      put_next_in(host.source);
      put_next_in(host.destination);
      seconds[1] = seconds_of([&] { mover.both(second_, first_, host); });
      check(host.destination, first_seed, mover.description);
      const Word second_seed = std::exchange(seed, refill(next));
      put_next_in(host.destination);
      seconds[2] = seconds_of([&] { mover.down(host.destination, second_); });
      check(host.destination, second_seed, mover.description);
      return seconds;
    });
    const auto bytes = static_cast<double>(host.source.size_bytes());
    return {bytes / up, bytes / down, 2 * bytes / both};
  }

  double latency_seconds(const Mover& mover) {
    std::array<Word, kLatencyBytes / sizeof(Word)> sent = {};
    std::array<Word, kLatencyBytes / sizeof(Word)> back = {};
    return medians_over(kBriefSeconds, [&] {
      const Word seed = refill(sent);
      const double seconds = seconds_of([&] {
        mover.up(first_, sent);
        mover.down(back, first_);
      });
      check(back, seed, mover.description);
      return std::array{seconds};
    })[0];
  }

  double upload_overlap(OverlapProbe& probe, const HostPair& host) {
    Word seed = refill(host.source);
    const auto fetch_and_refill = [&] {
      engine_.download(host.destination, first_).wait();
      check(host.destination, seed, "uploaded beside a kernel");
      seed = refill(host.source);
    };
    return probe.measure([&] { return engine_.upload(first_, host.source); }, fetch_and_refill,
                         kOverlapSeconds);
  }

  double download_overlap(OverlapProbe& probe, const HostPair& host) {
    const auto send = [&] {
      const Word seed = refill(host.source);
      engine_.upload(first_, host.source).wait();
      return seed;
    };
    Word seed = send();
    const auto check_and_send = [&] {
      check(host.destination, seed, "downloaded beside a kernel");
      seed = send();
    };
    return probe.measure([&] { return engine_.download(host.destination, first_); }, check_and_send,
                         kOverlapSeconds);
  }

  /// Keeps the link busy until `result` is ready.
  void upload_until(const std::future<PciFacts>& result, const HostPair& host) const {
    while (result.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
      engine_.upload(first_, host.source).wait();
  }

 private:
  Word refill(std::span<Word> words) {
    fill_pattern(words, ++seed_);
    return seed_;
  }

  void check(std::span<const Word> words, Word seed, std::string_view how) {
    require_pattern(words, seed, how);
    checked_bytes_ += words.size_bytes();
  }

  const Engine& engine_;
  Buffer first_;
  Buffer second_;
  Word seed_ = 0;
  std::uint64_t checked_bytes_ = 0;
};

HostPair halves_of(std::span<Word> words) {
  return {words.first(words.size() / 2), words.last(words.size() / 2)};
}

double core_copy_rate(const HostPair& host) {
  const std::size_t bytes = host.source.size_bytes();
  const auto copy = [&] { std::memcpy(host.destination.data(), host.source.data(), bytes); };
  return static_cast<double>(bytes) /
         medians_over(kBriefSeconds, [&] { return std::array{seconds_of(copy)}; })[0];
}

void measure_into(Result& result) {
  const Engine engine = Engine::open(std::to_string(result.index));
  result.driver_can_pin = !detail::quirks_of(engine.device()).cannot_pin;
  const Mover driver = driver_mover(engine);
  const Mover staged = engine_mover(engine, "through the engine");
  Measurements measured = {.copy_bytes = choose_copy_bytes(engine, driver)};
  CopyTimer timer(engine, measured.copy_bytes);

  std::vector<Word> ordinary_words(2 * measured.copy_bytes / sizeof(Word));
  const HostPair ordinary = halves_of(ordinary_words);
  measured.driver = timer.rates(driver, ordinary);
  measured.engine = timer.rates(staged, ordinary);
  measured.core_copy_rate = core_copy_rate(ordinary);
  measured.driver_latency_seconds = timer.latency_seconds(driver);
  measured.engine_latency_seconds = timer.latency_seconds(staged);

  const PinnedMemory pinned_words = engine.allocate_pinned(2 * measured.copy_bytes);
  const HostPair pinned = halves_of(pinned_words.as<Word>());
  if (pinned_words.is_pinned())
    measured.pinned = timer.rates(engine_mover(engine, "from pinned memory"), pinned);
  std::future<PciFacts> pci = std::async(std::launch::async, [&] {
    return read_pci_facts(result.pci.address, "/sys", support::allowed_cpus());
  });
  timer.upload_until(pci, pinned);
  result.pci = pci.get();

  OverlapProbe probe(engine);
  measured.upload_overlap = timer.upload_overlap(probe, pinned);
  measured.download_overlap = timer.download_overlap(probe, pinned);
  measured.checked_bytes = timer.checked_bytes();
  result.measured = measured;
}

}  // namespace

Result measure_device(std::size_t index, const DeviceInfo& device) {
  Result result = {index, device, support::usable_cores(), {detail::pci_address_of(device.id)}};
  try {
    measure_into(result);
  } catch (const WrongBytes& error) {
    result.failure = error.what();
    result.has_wrong_bytes = true;
  } catch (const std::exception& error) {
    result.failure = error.what();
  }
  return result;
}

}  // namespace clferry::check
