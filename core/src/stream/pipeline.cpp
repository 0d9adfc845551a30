#include "stream/pipeline.hpp"

#include "compute/launch_record.hpp"
#include "stream/chunk_kernels.hpp"

#include <algorithm>
#include <tuple>

namespace clferry::detail {
namespace {

bool all_ended(const Operations& operations) {
  return std::all_of(operations.begin(), operations.end(),
                     [](const auto& one) { return one->ended(); });
}

void rethrow_first_error(const Operations& operations) {
  for (const auto& operation : operations) {
    if (const std::exception_ptr error = operation->take_error()) std::rethrow_exception(error);
  }
}

/// A driver may keep its own copy of host memory, which only a map is sure to bring back.
void make_host_current(ComputeBatch& batch, const ChunkSlot& slot) {
  constexpr std::string_view kWhat = "returning a chunk's results to the host";
  cl_command_queue queue = batch.queue();
  void* mapped = nullptr;
  batch.add(Command::issue(queue, kWhat,
                           [&](cl_event* event) {
                             cl_int status = CL_SUCCESS;
                             mapped =
                                 clEnqueueMapBuffer(queue, slot.buffer(), CL_FALSE, CL_MAP_READ, 0,
                                                    slot.host().size(), 0, nullptr, event, &status);
                             return status;
                           }),
            false);
  batch.add(Command::issue(queue, kWhat,
                           [&](cl_event* event) {
                             return clEnqueueUnmapMemObject(queue, slot.buffer(), mapped, 0,
                                                            nullptr, event);
                           }),
            false);
}

}  // namespace

Pipeline::Pipeline(const StreamResources& resources, StreamJob& job, const Operation& stream)
    : resources_(resources),
      job_(job),
      stream_(stream),
      client_(resources.compute.queues, &stream),
      slots_(job.plan.slots) {
  std::size_t outputs = 0;
  for (std::size_t i = 0; i < job.ports.size(); ++i) {
    Port& port = job.ports[i];
    if (port.fill)
      producers_.try_emplace(i, std::ref(port.fill), port.element_bytes,
                             fmt::format("input {}", i));
    if (port.is_counted)
      counted_.try_emplace(i, resources, port, job.plan.slots, fmt::format("output {}", outputs));
    outputs += port.is_output ? 1 : 0;
  }
}

Pipeline::~Pipeline() {
  Operations running;
  for (const ChunkInFlight& flight : flights_) {
    running.insert(running.end(), flight.uploads.begin(), flight.uploads.end());
    running.insert(running.end(), flight.results.begin(), flight.results.end());
  }
  for (const auto& operation : running) operation->cancel();
  for (const auto& operation : running) {
    operation->await(Clock::time_point::max());
    std::ignore = operation->take_error();
  }
}

bool Pipeline::run() {
  std::optional<Scheduler::PollingScope> polling;
  if (!runs_on_cpu()) polling.emplace(resources_.compute.scheduler);
  const auto can_go_on = [this] {
    return stream_.cancel_requested() || can_launch() || can_count() || can_retire();
  };
  while (!input_ended_ || !flights_.empty()) {
    if (stream_.cancel_requested()) return false;
    if (can_launch()) {
      launch();
    } else if (can_count()) {
      count();
    } else if (can_retire()) {
      retire();
    } else if (can_admit()) {
      admit();
    } else {
      resources_.compute.scheduler.run_until(can_go_on, Clock::time_point::max());
    }
  }
  return true;
}

bool Pipeline::runs_on_cpu() const { return resources_.device.info.kind == DeviceKind::cpu; }

Trace::CallbackTimer Pipeline::time_callback(std::string_view name, std::size_t position) const {
  return {resources_.compute.meter.trace(), {name, position}};
}

bool Pipeline::can_admit() const {
  const std::size_t unlaunched = flights_.size() - launched_;
  return !input_ended_ && flights_.size() < job_.plan.slots &&
         (stages_uploads_ || unlaunched < tuning::kDirectUploadsAhead + job_.plan.lookahead);
}

bool Pipeline::can_launch() const {
  const std::size_t needed = launched_ + 1 + job_.plan.lookahead;
  if (launched_ == flights_.size() || (flights_.size() < needed && !input_ended_)) return false;
  for (std::size_t i = launched_; i < std::min(needed, flights_.size()); ++i) {
    if (!all_ended(flights_[i].uploads)) return false;
  }
  return true;
}

bool Pipeline::can_count() const {
  return counted_chunks_ < launched_ && all_ended(flights_[counted_chunks_].counters);
}

bool Pipeline::can_retire() const {
  return counted_chunks_ > 0 && all_ended(flights_.front().results);
}

std::byte* Pipeline::host_slot(ChunkSlot& slot, const Port& port) {
  const std::size_t elements = job_.plan.chunk + (port.is_output ? 0 : 2 * job_.halo);
  return slot.host_memory(
      resources_, std::min(elements, job_.plan.total.value_or(elements)) * port.element_bytes);
}

std::size_t Pipeline::produce(std::span<ChunkSlot> slots, std::size_t begin, std::size_t end) {
  const std::optional<std::size_t>& total = job_.plan.total;
  std::optional<std::size_t> agreed = total ? std::optional(end) : std::nullopt;
  for (auto& [index, producer] : producers_) {
    std::byte* const host = host_slot(slots[index], job_.ports[index]);
    const auto timer = time_callback("producer", admitted_chunks_ - 1);
    const std::size_t reached = producer.read(host, begin, end);
    if (agreed && reached != *agreed) {
      reject("stream: the producer of {} {} after {} elements, unlike the other inputs and outputs",
             producer.name(), reached < *agreed ? "ended" : "went on", std::min(reached, *agreed));
    }
    if (reached == total) producer.require_end();
    agreed = reached;
  }
  return *agreed;
}

void Pipeline::admit() {
  const StreamPlan& plan = job_.plan;
  std::vector<ChunkSlot>& slots = slots_[admitted_chunks_++ % slots_.size()];
  slots.resize(job_.ports.size());

  Chunk chunk;
  chunk.first = next_element_;
  chunk.halo_before = std::min(job_.halo, chunk.first);
  const std::size_t planned = plan.count_at(chunk.first);
  const std::size_t wanted_end = chunk.first + planned + job_.halo;
  const std::size_t end = produce(slots, chunk.first - chunk.halo_before,
                                  std::min(wanted_end, plan.total.value_or(wanted_end)));
  chunk.count = std::min(planned, end - chunk.first);
  chunk.halo_after = end - chunk.first - chunk.count;
  next_element_ += chunk.count;
  input_ended_ = next_element_ == plan.end || (end < wanted_end && next_element_ == end);
  if (chunk.count == 0) return;

  ChunkInFlight& flight =
      flights_.emplace_back(ChunkInFlight{chunk, slots, {}, {}, admitted_chunks_ - 1});
  for (std::size_t i = 0; i < job_.ports.size(); ++i) bind(flight, i);
}

void Pipeline::bind(ChunkInFlight& flight, std::size_t port_index) {
  const StreamPlan& plan = job_.plan;
  const Port& port = job_.ports[port_index];
  const Chunk& chunk = flight.chunk;
  ChunkSlot& slot = flight.slots[port_index];
  const std::size_t before = port.is_output ? 0 : chunk.halo_before;
  const std::size_t elements = before + chunk.count + (port.is_output ? 0 : chunk.halo_after);
  const std::size_t bytes = elements * port.element_bytes;
  if (const auto owner = plan.shares[port_index]) {
    slot.share(flight.slots[*owner]);
  } else {
    std::span<std::byte> host;
    if (port.is_callback()) {
      host = {host_slot(slot, port), bytes};
    } else if (plan.may_stay_in_place[port_index]) {
      host = {port.element(chunk.first - before), bytes};
    }
    const bool writable = port.is_output || std::find(plan.shares.begin(), plan.shares.end(),
                                                      port_index) != plan.shares.end();
    // Room for full halos now saves a second buffer when the slot comes round again.
    const std::size_t capacity = port.is_output
                                     ? elements
                                     : std::max(elements, std::min(chunk.count + 2 * job_.halo,
                                                                   plan.total.value_or(SIZE_MAX)));
    slot.bind(resources_, host, plan.may_stay_in_place[port_index], writable,
              capacity * port.element_bytes);
  }
  (slot.is_in_place() ? in_place_bytes_ : copied_bytes_) += bytes;
  if (!port.is_output && !slot.is_in_place())
    start_copy(flight, port_index, chunk.first - before, elements, {});
}

std::size_t Pipeline::margin_bytes(std::size_t first, const Port& port) const {
  const StreamPlan& plan = job_.plan;
  const std::size_t after = plan.end.value_or(SIZE_MAX) - first - plan.count_at(first);
  // A buffer comes round again after one chunk of each slot.
  return std::min({first - plan.begin, after, plan.slots * plan.chunk}) * port.element_bytes;
}

StreamBuffer* Pipeline::paired_staging(ChunkInFlight& flight, std::size_t port_index,
                                       const CopyRequest& request) {
  const StreamPlan& plan = job_.plan;
  if (!job_.ports[port_index].is_output) {
    if (std::find(plan.refills.begin(), plan.refills.end(), port_index) == plan.refills.end() ||
        !resources_.copier.would_stage(request)) {
      return nullptr;
    }
    const std::size_t elements = std::min(plan.chunk + 2 * job_.halo, *plan.total);
    return flight.slots[port_index].staging(resources_.pinned,
                                            elements * job_.ports[port_index].element_bytes);
  }
  const std::optional<std::size_t> input = plan.refills[port_index];
  StreamBuffer* const buffer = input ? flight.slots[*input].staging() : nullptr;
  if (buffer == nullptr) return nullptr;
  buffer->refill = {};
  if (const std::size_t next = flight.chunk.first + plan.slots * plan.chunk; next < *plan.end) {
    const Port& port = job_.ports[*input];
    // Where an output overwrites this halo, the plan's lookahead holds that download back.
    const std::size_t begin = next - std::min(job_.halo, next);
    const std::size_t end = std::min(next + plan.count_at(next) + job_.halo, *plan.total);
    buffer->refill =
        port.range.subspan(begin * port.element_bytes, (end - begin) * port.element_bytes);
  }
  return buffer;
}

void Pipeline::start_copy(ChunkInFlight& flight, std::size_t port_index, std::size_t first,
                          std::size_t count, Prerequisites after) {
  const Port& port = job_.ports[port_index];
  const ChunkSlot& slot = flight.slots[port_index];
  const bool upload = !port.is_output;
  const std::size_t bytes = count * port.element_bytes;
  CopyRequest request = port.copy(first, count, slot.buffer(), slot.host().data());
  request.role = {.is_pipelined = true,
                  .pipeline_margin_bytes = margin_bytes(flight.chunk.first, port),
                  .chunk = flight.position};
  request.stream_buffer = paired_staging(flight, port_index, request);
  const auto copy = resources_.copier.prepare(std::move(request), std::move(after));
  const Route route = copy->route();
  stages_uploads_ |= upload && route.path == Path::staged;
  if (bytes > largest_copy_bytes_) {
    largest_copy_bytes_ = bytes;
    copy_route_ = route;
  }
  (upload ? flight.uploads : flight.results).push_back(copy);
  resources_.compute.scheduler.submit(copy);
}

void Pipeline::launch() {
  for (std::size_t i = launched_; i <= launched_ + job_.plan.lookahead && i < flights_.size();
       ++i) {
    rethrow_first_error(flights_[i].uploads);
  }
  ChunkInFlight& flight = flights_[launched_++];
  ComputeBatch batch;
  batch.set_chunk(flight.position);
  std::exception_ptr error;
  {
    const Queues::Lock compute(client_);
    try {
      batch.open(resources_.compute.meter, compute.queue(),
                 compute.queue() == last_queue_ ? nullptr : last_kernels_());
      call_compute(flight, batch);
    } catch (...) {
      error = std::current_exception();
    }
    batch.close(/*needs_marker=*/true);
    batch.flush();
  }
  if (!error) error = batch.error();
  last_queue_ = batch.queue();
  const cl_int retaining = error ? CL_SUCCESS : clRetainEvent(batch.last_event());
  if (!error && retaining == CL_SUCCESS) last_kernels_ = cl::Event(batch.last_event());

  // Whatever went wrong, what was enqueued must be waited for.
  const bool is_last = flight.chunk.first + flight.chunk.count == job_.plan.end;
  const auto kernels = std::make_shared<ChunkKernels>(resources_.compute.scheduler,
                                                      std::move(batch), runs_on_cpu() && !is_last);
  flight.results.push_back(kernels);
  resources_.compute.scheduler.submit(kernels);
  if (error) std::rethrow_exception(error);
  check(retaining, "retaining an event");
  for (std::size_t i = 0; i < job_.ports.size(); ++i) {
    if (job_.ports[i].is_output && !job_.ports[i].is_counted && !flight.slots[i].is_in_place())
      start_copy(flight, i, flight.chunk.first, flight.chunk.count, {{kernels}});
  }
  for (auto& [index, output] : counted_) {
    flight.counters.push_back(output.fetch(flight.position, {{kernels}}));
    flight.results.push_back(flight.counters.back());
    resources_.compute.scheduler.submit(flight.counters.back());
  }
}

void Pipeline::count() {
  ChunkInFlight& flight = flights_[counted_chunks_++];
  if (counted_.empty()) return;
  // The kernels' own error says more than the one that the counters inherit from them.
  if (flight.results.front()->ended()) rethrow_first_error({flight.results.front()});
  rethrow_first_error(flight.counters);
  for (auto& [index, output] : counted_) {
    const auto [first, kept] = output.append(flight.position, flight.chunk.count);
    const Port& port = job_.ports[index];
    if (port.drain) flight.slots[index].shorten(kept * port.element_bytes);
    if (kept > 0) start_copy(flight, index, first, kept, {});
  }
}

void Pipeline::call_compute(ChunkInFlight& flight, ComputeBatch& batch) {
  std::vector<cl_mem> buffers;
  buffers.reserve(flight.slots.size());
  for (const ChunkSlot& slot : flight.slots) buffers.push_back(slot.buffer());
  const auto inputs = static_cast<std::size_t>(std::count_if(
      job_.ports.begin(), job_.ports.end(), [](const Port& port) { return !port.is_output; }));

  std::vector<cl_mem> counters(buffers.size() - inputs);
  for (auto& [index, output] : counted_)
    counters[index - inputs] = output.reset(flight.position, batch);

  LaunchRecord record(resources_.compute, batch, counters);
  Chunk chunk = flight.chunk;
  chunk.queue = batch.queue();
  chunk.inputs = std::span(buffers).first(inputs);
  chunk.outputs = std::span(buffers).subspan(inputs);
  const auto timer = time_callback("compute", flight.position);
  const cl_int status = job_.compute(chunk, record);
  record.rethrow();
  if (status != CL_SUCCESS) {
    throw driver_error(status, fmt::format("the stream's callback for elements {} to {}",
                                           chunk.first, chunk.first + chunk.count));
  }
  for (const ChunkSlot& slot : flight.slots.subspan(inputs)) {
    if (slot.is_in_place()) make_host_current(batch, slot);
  }
}

void Pipeline::retire() {
  ChunkInFlight& flight = flights_.front();
  rethrow_first_error(flight.results);
  for (ChunkSlot& slot : flight.slots) {
    slot.unbind();
    if (slot.is_in_place()) resources_.compute.meter.count(Path::zero_copy, slot.host().size());
  }
  for (std::size_t i = 0; i < job_.ports.size(); ++i) {
    if (!job_.ports[i].drain || flight.slots[i].host().empty()) continue;
    const auto timer = time_callback("consumer", flight.position);
    job_.ports[i].drain(flight.slots[i].host());
  }
  if (job_.progress) {
    const auto timer = time_callback("progress", flight.position);
    job_.progress({flight.chunk.first + flight.chunk.count - job_.plan.begin, job_.plan.length()});
  }
  flights_.pop_front();
  --launched_;
  --counted_chunks_;
}

Route Pipeline::route() const {
  if (in_place_bytes_ > 0 && copied_bytes_ == 0)
    return {Path::zero_copy, "the device used the memory in place"};
  if (in_place_bytes_ >= copied_bytes_ && copied_bytes_ > 0) {
    return {Path::zero_copy, "the device used the memory in place, but for what was not aligned"};
  }
  if (copied_bytes_ == 0) return kNothingToCopy;
  const bool has_only_ranges = std::ranges::none_of(job_.ports, [](const Port& port) {
    return port.file || port.pitch_bytes != 0 || port.is_counted;
  });
  if (!resources_.device.in_place || !has_only_ranges) return copy_route_;
  return {copy_route_.path,
          "the ranges' alignments disagree, or they overlap, which costs one copy"};
}

}  // namespace clferry::detail
