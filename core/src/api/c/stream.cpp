// The C interface to streams.

#include "api/access.hpp"
#include "api/c/handles.hpp"
#include "api/c/launch.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

namespace clferry::c {
namespace {

enum class PortKind { range, callback, file, rows };

/// Throws unless a port has an element size, and the fields of no more than one kind. A port with
/// none is an empty range.
template <class Struct>
PortKind kind_of(const Struct& port, bool has_callback, std::string_view name) {
  if (port.element_bytes == 0)
    reject("the element_bytes of `{}` is 0; set it to an element's size", name);
  if (port.offset_bytes != 0 && port.path == nullptr)
    reject("`{}` has an offset_bytes, which only a file takes, but no path", name);
  const std::array is_set = {
      port.data != nullptr || port.bytes != 0, has_callback, port.path != nullptr,
      port.first_row != nullptr || port.row_pitch_bytes != 0 || port.rows != 0};
  if (std::ranges::count(is_set, true) > 1)
    reject("`{}` sets the fields of more than one kind of input or output", name);
  return static_cast<PortKind>(std::ranges::max_element(is_set) - is_set.begin());
}

StreamInput input_of(const clferry_stream_input& given, std::string_view name) {
  const PortKind kind = kind_of(given, given.producer != nullptr, name);
  if (kind == PortKind::range)
    return elements(bytes_at(given.data, given.bytes, name), given.element_bytes);
  if (kind == PortKind::file)
    return input_file(required_path(given.path, name), given.element_bytes, given.offset_bytes);
  if (kind == PortKind::rows)
    return input_rows({given.first_row, given.row_pitch_bytes}, {given.element_bytes, given.rows});
  const auto fill = [given](std::span<std::byte> slot) {
    std::size_t written = 0;
    run_callback("the producer", Returns::own_status, [&] {
      return given.producer(given.user_data, slot.data(), slot.size(), &written);
    });
    return written;
  };
  return producer<std::byte>(fill, given.element_bytes);
}

StreamOutput uncounted_output_of(const clferry_stream_output& given, std::string_view name) {
  const PortKind kind = kind_of(given, given.consumer != nullptr, name);
  if (kind == PortKind::range)
    return elements(bytes_at(given.data, given.bytes, name), given.element_bytes);
  if (kind == PortKind::file)
    return output_file(required_path(given.path, name), given.element_bytes, given.offset_bytes);
  if (kind == PortKind::rows)
    return output_rows({given.first_row, given.row_pitch_bytes}, {given.element_bytes, given.rows});
  const auto drain = [given](std::span<const std::byte> results) {
    run_callback("the consumer", Returns::own_status,
                 [&] { return given.consumer(given.user_data, results.data(), results.size()); });
  };
  return consumer<std::byte>(drain, given.element_bytes);
}

StreamOutput output_of(const clferry_stream_output& given, std::string_view name) {
  if (given.counted != 0) return counted(uncounted_output_of(given, name), given.written_elements);
  if (given.written_elements != nullptr)
    reject("`{}` has written_elements, but is not counted; set its `counted` to 1", name);
  return uncounted_output_of(given, name);
}

StreamSpec spec_of(const clferry_stream_spec& given, void* user_data, const WaitList& after) {
  StreamSpec spec{.halo = given.halo,
                  .granularity = std::max<std::size_t>(given.granularity, 1),
                  .max_chunk_elements = given.max_chunk_elements,
                  .after = after};
  for (const auto& input : read_structs(given.inputs, given.input_count, "inputs"))
    spec.inputs.push_back(input_of(input, fmt::format("inputs[{}]", spec.inputs.size())));
  for (const auto& output : read_structs(given.outputs, given.output_count, "outputs"))
    spec.outputs.push_back(output_of(output, fmt::format("outputs[{}]", spec.outputs.size())));
  if (given.progress != nullptr) {
    spec.progress = [report = given.progress, user_data](const Progress& progress) {
      run_callback("the progress callback", Returns::own_status, [&] {
        return report(user_data, progress.done_elements,
                      progress.total_elements.value_or(SIZE_MAX));
      });
    };
  }
  return spec;
}

std::function<cl_int(const Chunk&)> chunk_callback(clferry_chunk_callback compute,
                                                   void* user_data) {
  return [compute = &required(compute, "compute"), user_data](const Chunk& own) {
    const clferry_chunk chunk = {.struct_size = sizeof(clferry_chunk),
                                 .internal = &own,
                                 .queue = own.queue,
                                 .input_count = own.inputs.size(),
                                 .inputs = own.inputs.data(),
                                 .output_count = own.outputs.size(),
                                 .outputs = own.outputs.data(),
                                 .first = own.first,
                                 .count = own.count,
                                 .halo_before = own.halo_before,
                                 .halo_after = own.halo_after};
    run_callback("the stream's callback", Returns::opencl_status,
                 [&] { return compute(user_data, &chunk); });
    return CL_SUCCESS;
  };
}

const Chunk& chunk_of(const clferry_chunk* chunk) {
  const void* const own = required(chunk, "chunk").internal;
  if (own == nullptr) reject("`chunk` is not one that a stream gave to its callback");
  return *static_cast<const Chunk*>(own);
}

}  // namespace
}  // namespace clferry::c

using namespace clferry::c;

clferry_status CLFERRY_CALL clferry_stream(const clferry_engine* engine,
                                           const clferry_stream_spec* spec,
                                           clferry_chunk_callback compute, void* user_data,
                                           size_t after_count, clferry_event* const* after,
                                           clferry_event** event) {
  return start(__func__, after_count, after, event, [&](const clferry::WaitList& list) {
    const clferry::Engine& own = engine_of(engine);
    const clferry_stream_spec given = read_struct(spec, "spec");
    if (given.part == nullptr)
      return own.stream(spec_of(given, user_data, list), chunk_callback(compute, user_data));
    const clferry_stream_part part = read_struct(given.part, "part");
    return own.stream(spec_of(given, user_data, list), {part.first, part.count},
                      chunk_callback(compute, user_data));
  });
}

clferry_status CLFERRY_CALL clferry_chunk_launch(const clferry_chunk* chunk,
                                                 const clferry_kernel* kernel,
                                                 const clferry_ndrange* range,
                                                 size_t argument_count,
                                                 const clferry_argument* arguments) {
  return entry_point(__func__, [&] {
    const clferry::Chunk& own = chunk_of(chunk);
    launch_in_callback(clferry::detail::Access::record(own), kernel, range, own.count,
                       argument_count, arguments);
  });
}

clferry_status CLFERRY_CALL clferry_chunk_get_counter(const clferry_chunk* chunk, size_t output,
                                                      cl_mem* counter) {
  return get(__func__, counter, [&] { return chunk_of(chunk).counter(output); });
}

clferry_status CLFERRY_CALL clferry_chunk_watch(const clferry_chunk* chunk, cl_event command) {
  return entry_point(__func__, [&] { chunk_of(chunk).watch(command); });
}
