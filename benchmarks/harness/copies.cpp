#include "harness/copies.hpp"

#include <memory>
#include <utility>

namespace clferry::bench {

Contender windowed(Workbench& workbench, std::string name, std::size_t bytes,
                   std::size_t samples_per_turn, std::function<void(std::size_t)> run,
                   std::function<void(std::size_t, std::size_t)> check) {
  const std::size_t turn_bytes = bytes * samples_per_turn;
  const auto start = std::make_shared<std::size_t>();
  return {
      .name = std::move(name),
      .prepare = [=, &workbench] { *start = workbench.next_window(turn_bytes); },
      .run = [=, run = std::move(run)](std::size_t sample) { run(*start + sample * bytes); },
      .check = [=, check = std::move(check)] { check(*start, turn_bytes); },
  };
}

Contender in_own_context(Workbench& workbench, Api api, Contender contender) {
  contender.prepare = [prepare = std::move(contender.prepare), api, &workbench] {
    workbench.switch_to(api);
    prepare();
  };
  return contender;
}

std::function<void(std::size_t, std::size_t)> copy_check(Workbench& workbench, Api api,
                                                         HostArena host, Direction direction) {
  return [=, &workbench](std::size_t position, std::size_t turn_bytes) {
    if (direction != Direction::upload) {
      Workbench::check_host(host.destination, position, turn_bytes);
    }
    if (direction != Direction::download) workbench.check_inbox(api, position, turn_bytes);
  };
}

Contender copier(Workbench& workbench, std::string name, Api api, Memory memory,
                 Direction direction, std::size_t bytes, std::optional<std::size_t> samples) {
  Link& link = workbench.link(api);
  const HostArena host = workbench.host(memory, api);
  const auto run = [=, &link](std::size_t position) {
    const std::span source = host.source.subspan(position, bytes);
    const std::span destination = host.destination.subspan(position, bytes);
    switch (direction) {
      case Direction::upload:
        return link.upload(position, source);
      case Direction::download:
        return link.download(destination, position);
      case Direction::both:
        return link.exchange(destination, position, source, memory == Memory::pinned);
    }
  };
  return in_own_context(workbench, api,
                        windowed(workbench, std::move(name), bytes,
                                 samples.value_or(workbench.samples_per_turn(bytes)), run,
                                 copy_check(workbench, api, host, direction)));
}

void report_staging(Comparison& comparison, const Engine& engine) {
  comparison.annotate = [&engine](std::map<std::string, double>& counters) {
    counters["staging_MiB"] =
        static_cast<double>(engine.statistics().pool.peak_staging_bytes) / kMiB;
  };
}

}  // namespace clferry::bench
