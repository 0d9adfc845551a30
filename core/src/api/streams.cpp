// Engine::stream, and the inputs and outputs that are more than a range or a callback.

#include <clferry/engine.hpp>

#include "api/access.hpp"
#include "api/core.hpp"
#include "api/event_state.hpp"
#include "memory/pinned_registry.hpp"
#include "stream/stream.hpp"

#include <algorithm>

namespace clferry {
namespace detail {
namespace {

/// `StreamInput` and `StreamOutput` cannot grow, since released programs allocate them. So a port
/// that needs more than they hold travels in their place for a callback, and is never called.
struct CarriedPort {
  Port port;

  std::size_t operator()(std::span<const std::byte> /*slot*/) const { return 0; }
};

StreamInput as_input(const Port& port) { return Producer{port.element_bytes, CarriedPort{port}}; }
StreamOutput as_output(const Port& port) { return Consumer{port.element_bytes, CarriedPort{port}}; }

template <class InputOrOutput>
Port port_of(InputOrOutput& handle) {
  Port port = Access::port(handle);
  const CarriedPort* const carried =
      port.is_output ? port.drain.target<CarriedPort>() : port.fill.target<CarriedPort>();
  return carried != nullptr ? carried->port : port;
}

Port file_port(bool is_output, const std::filesystem::path& path, std::size_t bytes_per_element,
               std::uint64_t offset) {
  const std::string_view call = is_output ? "output_file" : "input_file";
  if (bytes_per_element == 0) reject("{}: an element must have at least one byte, not 0", call);
  require_file_range(call, offset, 0);
  return {.is_output = is_output,
          .element_bytes = bytes_per_element,
          .file = std::make_shared<DataFile>(
              path, is_output ? DataFile::Access::write : DataFile::Access::read),
          .file_offset = offset};
}

Port rows_port(bool is_output, const ConstHostSurface& surface, const Extent& extent) {
  const std::string_view call = is_output ? "output_rows" : "input_rows";
  if (extent.row_bytes == 0) reject("{}: a row must have at least one byte, not 0", call);
  if (extent.slices != 1) reject("{}: a stream takes one slice, not {}", call, extent.slices);
  Port port{.is_output = is_output, .element_bytes = extent.row_bytes};
  if (extent.rows == 0) return port;
  if (surface.first_row == nullptr) reject("{}: the first row is a null pointer", call);
  const Pitches pitches =
      validated(extent, {surface.row_pitch_bytes}, is_output ? "output" : "input");
  const Footprint span = footprint(extent, pitches);
  port.range = {static_cast<std::byte*>(const_cast<void*>(surface.first_row)) + span.lowest,
                span.bytes};
  if (!is_packed(extent, pitches)) port.pitch_bytes = pitches.row;
  return port;
}

/// Opens an input's file, since its length is the stream's.
PortShape shape_of_file(std::span<const Port> ports, Port& port) {
  // A spec may start several streams, and each opens the file for itself.
  port.file = port.file->another();
  const auto first_with_it = std::ranges::find_if(
      ports, [&](const Port& other) { return other.file && other.file->is_same_file(*port.file); });
  PortShape shape{.is_output = port.is_output,
                  .element_bytes = port.element_bytes,
                  .is_counted = port.is_counted,
                  .file = static_cast<std::size_t>(first_with_it - ports.begin()),
                  .file_offset = port.file_offset};
  if (port.is_output) return shape;
  port.file->open();
  const std::uint64_t bytes = port.file->bytes_from(port.file_offset);
  port.file->expect_reads(bytes);
  shape.bytes = static_cast<std::size_t>(bytes);
  if (shape.bytes != bytes)
    reject("stream: a file of {} bytes is too long for a 32-bit program; use a producer", bytes);
  return shape;
}

PortShape shape_of(const Core& core, Port& port) {
  if (port.range.data() == nullptr && !port.range.empty())
    reject("stream: a range starts at a null pointer");
  port.pinned = find_pinned(port.range);
  return {.is_output = port.is_output,
          .is_callback = port.is_callback(),
          .element_bytes = port.element_bytes,
          .address = reinterpret_cast<std::uintptr_t>(port.range.data()),
          .bytes = port.range.size(),
          .is_pinned = core.driver_memory.is_pinned(port.pinned),
          .pitch_bytes = port.pitch_bytes,
          .is_counted = port.is_counted};
}

Event start_stream(const Engine& engine, StreamSpec& spec, std::optional<StreamPart> part,
                   std::function<cl_int(const Chunk&)> compute) {
  const auto& core = Access::core(engine);
  if (!compute) reject("stream: the callback is empty");
  StreamJob job;
  for (StreamInput& input : spec.inputs) job.ports.push_back(port_of(input));
  for (StreamOutput& output : spec.outputs) job.ports.push_back(port_of(output));
  StreamShape shape{{}, spec.halo, spec.granularity, spec.max_chunk_elements, part};
  for (Port& port : job.ports)
    shape.ports.push_back(port.file ? shape_of_file(job.ports, port) : shape_of(*core, port));
  job.plan =
      plan_stream(shape, {core->device.info.memory_bytes, core->device.info.max_allocation_bytes,
                          core->pinned->limit_bytes(), core->device.in_place});
  for (const Port& port : job.ports) {
    if (!port.file || port.is_counted) continue;
    require_file_range(
        "stream", port.file_offset,
        std::min<std::uint64_t>(job.plan.end.value_or(0), UINT64_MAX / port.element_bytes) *
            port.element_bytes);
  }
  job.halo = std::min(spec.halo, job.plan.total.value_or(spec.halo));
  job.progress = std::move(spec.progress);
  job.compute = [compute = std::move(compute)](Chunk& chunk, LaunchRecord& record) {
    Access::record(chunk) = &record;
    return compute(chunk);
  };
  job.waits = !spec.after.entries().empty();
  return start(
      core, std::make_shared<Stream>(core->streams, std::move(job), prerequisites_of(spec.after)));
}

}  // namespace

std::size_t element_bytes(std::size_t value_bytes, std::size_t values) {
  if (values == 0) reject("a stream's element must have at least one value, not 0");
  return checked_mad(value_bytes, values, 0, "the size of a stream's element");
}

}  // namespace detail

StreamInput input_file(const std::filesystem::path& path, std::size_t element_bytes,
                       std::uint64_t offset_bytes) {
  return detail::as_input(
      detail::file_port(/*is_output=*/false, path, element_bytes, offset_bytes));
}

StreamOutput output_file(const std::filesystem::path& path, std::size_t element_bytes,
                         std::uint64_t offset_bytes) {
  return detail::as_output(
      detail::file_port(/*is_output=*/true, path, element_bytes, offset_bytes));
}

StreamInput input_rows(const ConstHostSurface& surface, const Extent& extent) {
  return detail::as_input(detail::rows_port(/*is_output=*/false, surface, extent));
}

StreamOutput output_rows(const HostSurface& surface, const Extent& extent) {
  return detail::as_output(detail::rows_port(/*is_output=*/true, surface, extent));
}

StreamOutput counted(StreamOutput output, std::size_t* written_elements) {
  detail::Port port = detail::port_of(output);
  port.is_counted = true;
  port.written_elements = written_elements;
  return detail::as_output(port);
}

cl_mem Chunk::counter(std::size_t output) const {
  return detail::LaunchRecord::required(record_).counter(output);
}

Event Engine::stream(StreamSpec spec, std::function<cl_int(const Chunk&)> compute) const {
  return detail::start_stream(*this, spec, std::nullopt, std::move(compute));
}

Event Engine::stream(StreamSpec spec, StreamPart part,
                     std::function<cl_int(const Chunk&)> compute) const {
  return detail::start_stream(*this, spec, part, std::move(compute));
}

}  // namespace clferry
