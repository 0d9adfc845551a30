#include "copy/scatter_kernel.hpp"

namespace clferry::detail {
namespace {

// A work-group copies one segment. OpenCL 1.2 cannot keep a buffer's address in memory, so each
// buffer is an argument.
constexpr std::string_view kScatterSource = R"(
typedef struct { ulong buffer_offset; uint pack_offset; ushort bytes; ushort buffer; } Segment;

#define EIGHT(each, n) each(n, 0) each(n, 1) each(n, 2) each(n, 3) each(n, 4) each(n, 5) each(n, 6) each(n, 7)
#define BUFFERS(each) EIGHT(each, 0) EIGHT(each, 1) EIGHT(each, 2) EIGHT(each, 3)
#define DECLARE(n, i) , global uchar* buffer_##n##i
#define CHOOSE(n, i) if (segment.buffer == 8 * n + i) place = buffer_##n##i;

kernel void scatter(global uchar* pack, uint table_offset, uint scatters BUFFERS(DECLARE)) {
  const Segment segment = ((global const Segment*)(pack + table_offset))[get_group_id(0)];
  global uchar* place = pack;
  BUFFERS(CHOOSE)
  place += segment.buffer_offset;
  global uchar* const to = scatters ? place : pack + segment.pack_offset;
  global const uchar* const from = scatters ? pack + segment.pack_offset : place;

  // Both ends are equally far from a boundary of 16 bytes.
  const uint first = get_local_id(0), step = get_local_size(0), bytes = segment.bytes;
  const uint head = min(bytes, -segment.pack_offset % 16);
  const uint words = (bytes - head) / 16;
  for (uint i = first; i < head; i += step) to[i] = from[i];
  for (uint i = first; i < words; i += step)
    ((global uint4*)(to + head))[i] = ((global const uint4*)(from + head))[i];
  for (uint i = head + 16 * words + first; i < bytes; i += step) to[i] = from[i];
})";

static_assert(kBuffersPerPack == 32 && kPackAlignmentBytes == 16 && sizeof(Segment) == 16,
              "the kernel's source has these numbers too");

}  // namespace

ScatterKernel::ScatterKernel(cl_context context, cl_device_id device, Logger logger)
    : HelperKernel(context, device, logger,
                   {kScatterSource, "scatter", "a batch's pieces will go one by one",
                    /*group_size=*/64}) {}

Command ScatterKernel::issue(cl_command_queue queue, Direction direction, const Pack& pack,
                             cl_mem scratch, std::span<const cl_mem> buffers) {
  const bool scatters = direction == Direction::upload;
  Call call(*this, scatters ? "scattering pieces on the device" : "gathering pieces on the device");
  call.pass(scratch);
  call.pass(static_cast<cl_uint>(pack.table_offset));
  call.pass(static_cast<cl_uint>(scatters));
  for (std::size_t i = 0; i < kBuffersPerPack; ++i)
    call.pass(i < buffers.size() ? buffers[i] : cl_mem{});
  return call.issue(queue, pack.table.size(), 1);
}

}  // namespace clferry::detail
