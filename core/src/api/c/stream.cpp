// The C interface to streams.

#include "api/access.hpp"
#include "api/c/handles.hpp"
#include "api/c/launch.hpp"

#include <cstdint>

namespace clferry::c {
namespace {

/// Throws unless a port has an element size, and the fields of no more than one kind. A port with
/// none is an empty range.
void check_port(std::size_t element_bytes, std::initializer_list<bool> kinds,
                std::string_view name) {
  if (element_bytes == 0)
    reject("the element_bytes of `{}` is 0; set it to an element's size", name);
  if (std::count(kinds.begin(), kinds.end(), true) > 1)
    reject("`{}` sets the fields of more than one kind of input or output", name);
}

StreamInput input_of(const clferry_stream_input& given, std::string_view name) {
  check_port(given.element_bytes,
             {given.data != nullptr || given.bytes != 0, given.producer != nullptr}, name);
  if (given.producer == nullptr)
    return elements(bytes_at(given.data, given.bytes, name), given.element_bytes);
  const auto fill = [given](std::span<std::byte> slot) {
    std::size_t written = 0;
    run_callback("the producer", Returns::own_status, [&] {
      return given.producer(given.user_data, slot.data(), slot.size(), &written);
    });
    return written;
  };
  return producer<std::byte>(fill, given.element_bytes);
}

StreamOutput output_of(const clferry_stream_output& given, std::string_view name) {
  check_port(given.element_bytes,
             {given.data != nullptr || given.bytes != 0, given.consumer != nullptr}, name);
  if (given.consumer == nullptr)
    return elements(bytes_at(given.data, given.bytes, name), given.element_bytes);
  const auto drain = [given](std::span<const std::byte> results) {
    run_callback("the consumer", Returns::own_status,
                 [&] { return given.consumer(given.user_data, results.data(), results.size()); });
  };
  return consumer<std::byte>(drain, given.element_bytes);
}

StreamSpec spec_of(const clferry_stream_spec* pointer, void* user_data, const WaitList& after) {
  const clferry_stream_spec given = read_struct(pointer, "spec");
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
    return engine_of(engine).stream(spec_of(spec, user_data, list),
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

clferry_status CLFERRY_CALL clferry_chunk_watch(const clferry_chunk* chunk, cl_event command) {
  return entry_point(__func__, [&] { chunk_of(chunk).watch(command); });
}
