#include "mixer.hpp"

#include <algorithm>
#include <memory>

namespace clferry::hostile {
namespace {

constexpr std::string_view kSource = R"(
  uint absorb(uint hash, global const uchar* values, long element, uint bytes) {
    for (uint i = 0; i < bytes; ++i) hash = hash * 16777619u + values[element * bytes + i];
    return hash;
  }

  kernel void stir(global const uchar* a, global const uchar* b, global uchar* out, uint a_bytes,
                   uint b_bytes, uint out_bytes, uint halo, uint salt, long first, long before,
                   long held, long out_start) {
    const long item = get_global_id(0);
    const long at = before + item;
    uint hash = salt + (uint)(first + item) * 2654435761u;
    hash = absorb(absorb(hash, a, at, a_bytes), b, at, b_bytes);
    if (halo != 0) {
      hash = absorb(hash, a, max(at - (long)halo, 0L), a_bytes);
      hash = absorb(hash, b, min(at + (long)halo, held - 1), b_bytes);
    }
    for (uint i = 0; i < out_bytes; ++i) {
      out[(out_start + item) * out_bytes + i] = (uchar)(hash + (hash >> 16) + i);
    }
  })";

cl_uint absorb(cl_uint hash, std::span<const std::byte> values, std::size_t element,
               cl_uint bytes) {
  for (const std::byte value : values.subspan(element * bytes, bytes)) {
    hash = hash * 16777619U + std::to_integer<cl_uint>(value);
  }
  return hash;
}

}  // namespace

cl_int set_counter(const Chunk& chunk, std::size_t output, cl_uint count) {
  cl_event filled = nullptr;
  const cl_int status = clEnqueueFillBuffer(chunk.queue, chunk.counter(output), &count,
                                            sizeof count, 0, sizeof count, 0, nullptr, &filled);
  if (status != CL_SUCCESS) return status;
  const std::shared_ptr<_cl_event> owner(filled, clReleaseEvent);
  chunk.watch(filled);
  return CL_SUCCESS;
}

Mixer::Mixer(const Engine& engine) : kernel_(engine.build(kSource, "stir")) {}

cl_int Mixer::launch(const Chunk& chunk, const Recipe& recipe, cl_mem output,
                     std::size_t output_start) const {
  return chunk.launch(kernel_, chunk.inputs.front(), chunk.inputs.back(), output,
                      recipe.first_bytes, recipe.second_bytes, recipe.output_bytes, recipe.halo,
                      recipe.salt, chunk.first, chunk.halo_before,
                      chunk.halo_before + chunk.count + chunk.halo_after, output_start);
}

Event Mixer::launch(const Engine& engine, const Buffer& output, std::size_t output_offset,
                    const Buffer& input, std::size_t input_offset, std::size_t count,
                    const WaitList& after) const {
  const Recipe recipe;
  return engine.launch(kernel_, {.global = {count}},
                       {input, input, output, recipe.first_bytes, recipe.second_bytes,
                        recipe.output_bytes, recipe.halo, recipe.salt, cl_ulong{0},
                        cl_ulong{input_offset}, cl_ulong{0}, cl_ulong{output_offset}},
                       after);
}

Bytes Mixer::on_host(const Recipe& recipe, std::span<const std::byte> first,
                     std::span<const std::byte> second) {
  const std::size_t count = first.size() / recipe.first_bytes;
  Bytes output(count * recipe.output_bytes);
  for (std::size_t at = 0; at < count; ++at) {
    cl_uint hash = recipe.salt + static_cast<cl_uint>(at) * 2654435761U;
    hash = absorb(absorb(hash, first, at, recipe.first_bytes), second, at, recipe.second_bytes);
    if (recipe.halo != 0) {
      hash = absorb(hash, first, at - std::min<std::size_t>(at, recipe.halo), recipe.first_bytes);
      hash = absorb(hash, second, std::min(at + recipe.halo, count - 1), recipe.second_bytes);
    }
    for (cl_uint i = 0; i < recipe.output_bytes; ++i) {
      output[at * recipe.output_bytes + i] = static_cast<std::byte>(hash + (hash >> 16) + i);
    }
  }
  return output;
}

}  // namespace clferry::hostile
