// Usage: accelerator_random_program FIRST_SEED SEEDS
//
// Runs a random OpenCL program for each seed, and prints all that it can observe as it goes:
// statuses, its events' properties, and hashes of every byte. Two threads share the seeds, each
// with one context for all of its own, and a line starts with its seed and step. The programs have
// no races, but lean on every kind of ordering, so a seed's lines are always the same unless
// something below breaks a rule.

#include "random_order.hpp"
#include "session.hpp"

#include <fmt/format.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <deque>
#include <functional>
#include <future>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace clferry::accelerator::test {
namespace {

using Triple = std::array<std::size_t, 3>;

constexpr int kSteps = 80;
constexpr int kStepsBetweenHashes = 20;
constexpr std::size_t kBufferBytes = std::size_t{3} << 20;
constexpr std::size_t kEagerWriteBytes = std::size_t{64} << 10;
constexpr std::size_t kPixelBytes = 4;

struct Object {
  Owned<cl_mem> memory;
  Triple size;  ///< In bytes for a buffer, in pixels for an image.
  bool is_image;
  LastUse* last_use;  ///< Shared by a buffer and its sub-buffers, which have no hash of their own.
  bool is_sub_buffer = false;
};

struct HostBlock {
  int step = 0;  ///< Of the command that it was made for.
  std::vector<std::uint8_t> bytes = {};
  LastUse last_use = {};
};

void scramble(std::vector<std::uint8_t>& bytes, std::uint64_t state) {
  for (std::uint8_t& byte : bytes) {
    state = state * 6364136223846793005U + 1;
    byte = static_cast<std::uint8_t>(state >> 56);
  }
}

std::size_t hash_of(std::span<const std::uint8_t> bytes) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

class Program {
 public:
  Program(const Session& session, unsigned seed)
      : session_(session), seed_(seed), random_(seed), order_(session) {
    for (const cl_mem_flags flags :
         {CL_MEM_READ_WRITE, CL_MEM_READ_WRITE, CL_MEM_ALLOC_HOST_PTR, CL_MEM_HOST_WRITE_ONLY,
          CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_NO_ACCESS}) {
      add_buffer(flags);
    }
    add_sub_buffer(0, 0);
    add_sub_buffer(1, CL_MEM_HOST_READ_ONLY);
    add_sub_buffer(3, 0);
    add_image(CL_MEM_OBJECT_IMAGE2D, {pick(300, 900), pick(300, 700), 1});
    add_image(CL_MEM_OBJECT_IMAGE3D, {pick(60, 130), pick(60, 90), pick(20, 50)});
  }

  void run() {
    for (step_ = 1; step_ <= kSteps; ++step_) {
      Object& object = objects_[pick(0, objects_.size() - 1)];
      const Manner manner = {pick(0, Order::kQueues - 1), one_in(4), one_in(4), one_in(3),
                             one_in(40)};
      if (object.is_image) {
        transfer_image(object, manner);
      } else if (one_in(6)) {
        work_on_device(object, manner);
      } else if (one_in(2)) {
        transfer_rect(object, manner);
      } else {
        transfer_bytes(object, manner);
      }
      if (one_in(8)) order_.open_gates();
      if (step_ % kStepsBetweenHashes == 0) note_hashes();
    }
  }

 private:
  void note(std::string_view text) const {
    fmt::print("{} step {}: {}\n", seed_, step_, text);
    std::fflush(stdout);
  }

  std::size_t pick(std::size_t least, std::size_t most) {
    return least + random_() % (most - least + 1);
  }

  bool one_in(std::size_t chances) { return pick(1, chances) == 1; }

  void add_buffer(cl_mem_flags flags) {
    std::vector<std::uint8_t> contents(kBufferBytes);
    scramble(contents, random_());
    cl_int status = CL_SUCCESS;
    Owned<cl_mem> buffer(clCreateBuffer(session_.context.get(), flags | CL_MEM_COPY_HOST_PTR,
                                        kBufferBytes, contents.data(), &status));
    check(status, "clCreateBuffer");
    objects_.push_back({std::move(buffer), {kBufferBytes, 1, 1}, false, &uses_.emplace_back()});
  }

  void add_sub_buffer(std::size_t parent, cl_mem_flags flags) {
    const cl_buffer_region region = {4096 * pick(1, 100), pick(1 << 20, 2 << 20)};
    cl_int status = CL_SUCCESS;
    Owned<cl_mem> buffer(clCreateSubBuffer(objects_[parent].memory.get(), flags,
                                           CL_BUFFER_CREATE_TYPE_REGION, &region, &status));
    check(status, "clCreateSubBuffer");
    objects_.push_back(
        {std::move(buffer), {region.size, 1, 1}, false, objects_[parent].last_use, true});
  }

  void add_image(cl_mem_object_type type, Triple size) {
    std::vector<std::uint8_t> contents(size[0] * size[1] * size[2] * kPixelBytes);
    scramble(contents, random_());
    const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
    cl_image_desc shape = {};
    shape.image_type = type;
    shape.image_width = size[0];
    shape.image_height = size[1];
    shape.image_depth = size[2];
    cl_int status = CL_SUCCESS;
    Owned<cl_mem> image(clCreateImage(session_.context.get(), CL_MEM_COPY_HOST_PTR, &format, &shape,
                                      contents.data(), &status));
    check(status, "clCreateImage");
    objects_.push_back({std::move(image), size, true, &uses_.emplace_back()});
  }

  using Enqueue = std::function<cl_int(const Call&, bool writing, void* host)>;

  /// A read into a new block, or a write from a new one or from what an earlier read will bring.
  void transfer(std::string_view name, Object& object, const Manner& manner, std::size_t host_bytes,
                std::size_t moved_bytes, const Enqueue& enqueue) {
    const bool writing = one_in(2);
    const std::size_t skew = pick(0, 17);
    HostBlock* block = blocks_.empty() ? nullptr : &blocks_[pick(0, blocks_.size() - 1)];
    // NVIDIA's driver reads the source of a small write in the call, ahead of its wait list.
    const bool reuse = writing && block != nullptr && block->bytes.size() >= skew + host_bytes &&
                       moved_bytes > kEagerWriteBytes;
    if (!reuse) {
      block = &blocks_.emplace_back(HostBlock{step_});
      block->bytes.assign(skew + host_bytes, 0xCD);
    }
    void* host = one_in(50) ? nullptr : block->bytes.data() + skew;
    Command command = {{object.last_use, &block->last_use},
                       [&](const Call& call) { return enqueue(call, writing, host); }};
    if (writing && !reuse) {
      command.fill_source = [block, state = random_()] { scramble(block->bytes, state); };
    }
    note(fmt::format("{} {} {}", writing ? "write" : "read", name, order_.issue(command, manner)));
  }

  void transfer_bytes(Object& object, const Manner& manner) {
    const std::size_t bytes = pick(1, one_in(4) ? 20'000 : object.size[0]);
    const std::size_t room = object.size[0] - bytes;
    const std::size_t offset = one_in(12) ? room + 1 : one_in(3) ? room : pick(0, room);
    transfer("bytes", object, manner, bytes, bytes,
             [&](const Call& call, bool writing, void* host) {
               const auto with = [&](auto enqueue) {
                 return enqueue(call.queue, object.memory.get(), call.blocking, offset, bytes, host,
                                call.count, call.after, call.done);
               };
               return writing ? with(clEnqueueWriteBuffer) : with(clEnqueueReadBuffer);
             });
  }

  /// One side of a rectangle: its pitches as passed, where zero means packed, and where it ends.
  struct Side {
    Triple origin;
    std::size_t row_pitch;
    std::size_t slice_pitch;
    std::size_t end;
    std::size_t whole_end;  ///< Of the slices that it touches.
  };

  /// With `loose`, the pitches leave no room for the origin.
  Side pick_side(const Triple& region, const Triple& origin, bool loose = false) {
    const std::size_t row = region[0] + (loose ? 0 : origin[0]) + (one_in(3) ? 0 : pick(1, 70));
    const std::size_t slice =
        row * (region[1] + (loose ? 0 : origin[1]) + (one_in(2) ? 0 : pick(1, 3)));
    const std::size_t end = origin[0] + region[0] + (origin[1] + region[1] - 1) * row +
                            (origin[2] + region[2] - 1) * slice;
    return {origin, row == region[0] ? 0 : row, slice == row * region[1] ? 0 : slice, end,
            (origin[2] + region[2]) * slice};
  }

  void transfer_rect(Object& object, Manner manner) {
    const Triple region = {pick(2, 1500), pick(1, 400), pick(1, 4)};
    const bool loose = one_in(10);
    const bool narrow = one_in(10);
    const auto origin = [&] {
      return one_in(4) ? Triple{} : Triple{pick(0, 40), pick(0, 5), pick(0, 1)};
    };
    const Side device = pick_side(region, origin(), loose);
    Side on_host = pick_side(region, origin(), loose);
    if (narrow) on_host.row_pitch = region[0] - 1;
    // Behind a user event, NVIDIA's driver may refuse such a rectangle late or early, as its
    // threads happen to run. So it follows nothing but a copy that the accelerator would take over.
    if (loose || narrow || device.whole_end > object.size[0]) {
      note("events" + order_.finish());
      transfer_bytes(objects_.front(), {.queue = manner.queue});
      manner.gated = false;
    }
    const auto name = narrow ? "narrow rect" : "rect";
    transfer(name, object, manner, on_host.end, region[0] * region[1] * region[2],
             [&](const Call& call, bool writing, void* host) {
               const auto with = [&](auto enqueue) {
                 return enqueue(call.queue, object.memory.get(), call.blocking,
                                device.origin.data(), on_host.origin.data(), region.data(),
                                device.row_pitch, device.slice_pitch, on_host.row_pitch,
                                on_host.slice_pitch, host, call.count, call.after, call.done);
               };
               return writing ? with(clEnqueueWriteBufferRect) : with(clEnqueueReadBufferRect);
             });
  }

  void transfer_image(Object& object, const Manner& manner) {
    Triple region = {};
    Triple origin = {};
    for (std::size_t axis = 0; axis < region.size(); ++axis) {
      region[axis] = one_in(2) ? object.size[axis] : pick(1, object.size[axis]);
      origin[axis] = pick(0, object.size[axis] - region[axis]);
    }
    if (one_in(12)) origin[0] = object.size[0] - region[0] + 1;
    Side on_host = pick_side({region[0] * kPixelBytes, region[1], region[2]}, {});
    if (object.size[2] == 1) on_host.slice_pitch = 0;
    const std::size_t bytes = region[0] * region[1] * region[2] * kPixelBytes;
    transfer("image", object, manner, on_host.end, bytes,
             [&](const Call& call, bool writing, void* host) {
               const auto with = [&](auto enqueue) {
                 return enqueue(call.queue, object.memory.get(), call.blocking, origin.data(),
                                region.data(), on_host.row_pitch, on_host.slice_pitch, host,
                                call.count, call.after, call.done);
               };
               return writing ? with(clEnqueueWriteImage) : with(clEnqueueReadImage);
             });
  }

  /// Commands that stay the driver's, between those that are taken over.
  void work_on_device(Object& object, const Manner& manner) {
    Object& other = objects_[pick(0, 5)];
    const std::size_t bytes = pick(1, object.size[0] / 4) * 4;
    const auto word = static_cast<cl_uint>(random_());
    const bool filling = other.last_use == object.last_use;
    const auto enqueue = [&](const Call& call) {
      return filling ? clEnqueueFillBuffer(call.queue, object.memory.get(), &word, sizeof word, 0,
                                           bytes, call.count, call.after, call.done)
                     : clEnqueueCopyBuffer(call.queue, other.memory.get(), object.memory.get(),
                                           kBufferBytes - bytes, 0, bytes, call.count, call.after,
                                           call.done);
    };
    Command command = {{object.last_use}, enqueue};
    if (!filling) command.resources.push_back(other.last_use);
    note((filling ? "fill " : "copy ") + order_.issue(command, manner));
  }

  /// Reads the object by a way that is never taken over.
  [[nodiscard]] std::size_t hash_on_device(const Object& object) const {
    cl_command_queue queue = order_.first_queue();
    const Triple origin = {};
    const std::size_t bytes =
        object.size[0] * object.size[1] * object.size[2] * (object.is_image ? kPixelBytes : 1);
    check(object.is_image
              ? clEnqueueCopyImageToBuffer(queue, object.memory.get(), window_.get(), origin.data(),
                                           object.size.data(), 0, 0, nullptr, nullptr)
              : clEnqueueCopyBuffer(queue, object.memory.get(), window_.get(), 0, 0, bytes, 0,
                                    nullptr, nullptr),
          "copying an object");
    cl_int status = CL_SUCCESS;
    auto* const mapped = static_cast<std::uint8_t*>(clEnqueueMapBuffer(
        queue, window_.get(), CL_TRUE, CL_MAP_READ, 0, bytes, 0, nullptr, nullptr, &status));
    check(status, "clEnqueueMapBuffer");
    const std::size_t hash = hash_of({mapped, bytes});
    check(clEnqueueUnmapMemObject(queue, window_.get(), mapped, 0, nullptr, nullptr), "unmapping");
    check(clFinish(queue), "clFinish");
    return hash;
  }

  /// Waits for everything, and hashes every object and the blocks that are new. The last time, it
  /// hashes every block.
  void note_hashes() {
    note("events" + order_.finish());
    for (const HostBlock& block : blocks_) {
      if (step_ == kSteps || block.step > step_ - kStepsBetweenHashes) {
        note(fmt::format("host memory of step {}: hash {:x}", block.step, hash_of(block.bytes)));
      }
    }
    for (std::size_t index = 0; index < objects_.size(); ++index) {
      if (objects_[index].is_sub_buffer) continue;
      note(fmt::format("object {}: hash {:x}", index, hash_on_device(objects_[index])));
    }
  }

  const Session& session_;
  unsigned seed_;
  int step_ = 0;
  std::mt19937_64 random_;
  std::deque<LastUse> uses_;
  std::deque<Object> objects_;
  std::deque<HostBlock> blocks_;
  Owned<cl_mem> window_ = session_.buffer(kBufferBytes);
  Order order_;
};

/// Runs every second seed. Standard error gets the times, which also show where a run has stalled.
void run_seeds(unsigned first, unsigned end) {
  const auto note_time = [first, start = std::chrono::steady_clock::now()](std::string_view what) {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    fmt::print(stderr, "thread of seed {}: {} after {:.2f} s\n", first, what, elapsed.count());
  };
  std::optional<Session> session(std::in_place);
  note_time("context made");
  for (unsigned seed = first; seed < end; seed += 2) Program(*session, seed).run();
  note_time("programs ended");
  session.reset();
  note_time("context released");
}

}  // namespace
}  // namespace clferry::accelerator::test

int main(int argc, char** argv) {
  namespace test = clferry::accelerator::test;
  if (argc != 3) return 2;
  const auto first = static_cast<unsigned>(std::stoul(argv[1]));
  const auto end = first + static_cast<unsigned>(std::stoul(argv[2]));
  test::pick_device();  // Not every driver survives being started by two threads.
  std::future<void> other = std::async(std::launch::async, test::run_seeds, first + 1, end);
  test::run_seeds(first, end);
  other.get();
}
