// Usage: accelerator_random_program FIRST_SEED SEEDS
//
// Runs a random OpenCL program for each seed, two at a time in contexts of their own, and prints
// all that each could observe: statuses, its events' properties, and hashes of every byte read.
// The programs have no races, but lean on every kind of ordering, so the text depends on the seed
// alone unless something below breaks a rule.

#include "session.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <future>
#include <random>
#include <string>
#include <string_view>

namespace clferry::accelerator::test {
namespace {

using Triple = std::array<std::size_t, 3>;

constexpr int kSteps = 80;
constexpr std::size_t kBufferBytes = std::size_t{3} << 20;
constexpr std::size_t kPixelBytes = 4;

/// The last command that used a resource, which the next must follow.
struct LastUse {
  cl_event event = nullptr;
  std::size_t queue = 0;
};

struct Object {
  Owned<cl_mem> memory;
  Triple size;  ///< In bytes for a buffer, in pixels for an image.
  bool is_image;
  LastUse* last_use;  ///< Shared by a buffer and its sub-buffers.
};

struct HostBlock {
  std::vector<std::uint8_t> bytes;
  LastUse last_use;
};

/// A user event, and the source of a write that is only filled just before it is set.
struct Gate {
  Owned<cl_event> event;
  HostBlock* late_source;
};

/// The arguments that all commands share.
struct Call {
  cl_command_queue queue;
  cl_bool blocking;
  cl_uint count;
  const cl_event* after;
  cl_event* done;
};

class Program {
 public:
  explicit Program(unsigned seed) : random_(seed) {
    queues_[0] = session_.queue();
    queues_[1] = session_.queue(CL_QUEUE_PROFILING_ENABLE);
    queues_[kOutOfOrder] = session_.queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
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

  std::string run() {
    for (int step = 0; step < kSteps; ++step) {
      Object& object = objects_[pick(0, objects_.size() - 1)];
      if (object.is_image) {
        transfer_image(object);
      } else if (one_in(6)) {
        work_on_device(object);
      } else if (one_in(2)) {
        transfer_rect(object);
      } else {
        transfer_bytes(object);
      }
      if (one_in(8)) open_gates();
    }
    finish();
    return transcript_;
  }

 private:
  static constexpr std::size_t kOutOfOrder = 2;

  std::size_t pick(std::size_t least, std::size_t most) {
    return least + random_() % (most - least + 1);
  }

  bool one_in(std::size_t chances) { return pick(1, chances) == 1; }

  void scramble(std::vector<std::uint8_t>& bytes) {
    std::uint64_t state = random_();
    for (std::uint8_t& byte : bytes) {
      state = state * 6364136223846793005U + 1;
      byte = static_cast<std::uint8_t>(state >> 56);
    }
  }

  HostBlock& new_block(std::size_t bytes) {
    HostBlock& block = blocks_.emplace_back();
    block.bytes.assign(bytes, 0xCD);
    return block;
  }

  void add_buffer(cl_mem_flags flags) {
    std::vector<std::uint8_t> contents(kBufferBytes);
    scramble(contents);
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
    objects_.push_back({std::move(buffer), {region.size, 1, 1}, false, objects_[parent].last_use});
  }

  void add_image(cl_mem_object_type type, Triple size) {
    std::vector<std::uint8_t> contents(size[0] * size[1] * size[2] * kPixelBytes);
    scramble(contents);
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

  void open_gates() {
    std::reverse(gates_.begin(), gates_.end());
    for (Gate& gate : gates_) {
      if (gate.late_source != nullptr) scramble(gate.late_source->bytes);
      check(clSetUserEventStatus(gate.event.get(), CL_COMPLETE), "clSetUserEventStatus");
    }
    gates_.clear();
  }

  /// The least that orders a command on `queue` after the last uses of `resources`.
  std::vector<cl_event> order_after(const std::vector<LastUse*>& resources, std::size_t queue) {
    std::vector<cl_event> after;
    for (const LastUse* use : resources) {
      if (use->event == nullptr || (use->queue == queue && queue != kOutOfOrder)) continue;
      if (use->queue == queue && one_in(3)) {
        check(clEnqueueBarrierWithWaitList(queues_[queue].get(), 0, nullptr, nullptr), "a barrier");
      } else {
        check(clFlush(queues_[use->queue].get()), "clFlush");
        after.push_back(use->event);
      }
    }
    return after;
  }

  /// Enqueues `command` on some queue, maybe blocking, maybe behind a user event.
  void issue(std::string_view name, const std::vector<LastUse*>& resources, HostBlock* new_source,
             const std::function<cl_int(const Call&)>& command) {
    const std::size_t queue = pick(0, queues_.size() - 1);
    const bool blocking = one_in(4);
    std::vector<cl_event> after = order_after(resources, queue);
    if (blocking) open_gates();
    if (!blocking && one_in(4)) {
      gates_.push_back({session_.user_event(), new_source});
      after.push_back(gates_.back().event.get());
    } else if (new_source != nullptr) {
      scramble(new_source->bytes);
    }

    cl_event done = nullptr;
    Call call = {queues_[queue].get(), blocking, static_cast<cl_uint>(after.size()),
                 after.empty() ? nullptr : after.data(), &done};
    if (one_in(40)) call.count = after.empty() ? 1 : 0;
    const cl_int status = command(call);
    transcript_ += fmt::format("{} on queue {}: {}", name, queue, status);
    if (status == CL_SUCCESS) {
      events_.emplace_back(done);
      for (LastUse* use : resources) *use = {done, queue};
      transcript_ += fmt::format(
          ", type {:#x}, its queue {}", event_info<cl_command_type>(done, CL_EVENT_COMMAND_TYPE),
          event_info<cl_command_queue>(done, CL_EVENT_COMMAND_QUEUE) == call.queue);
    } else if (new_source != nullptr) {
      open_gates();  // Nothing now orders a later use of the block after its filling.
    }
    transcript_ += '\n';
  }

  /// A read into a new block, or a write from a new one or from what an earlier read will bring.
  void transfer(std::string_view name, Object& object, std::size_t host_bytes,
                const std::function<cl_int(const Call&, bool writing, void* host)>& command) {
    const bool writing = one_in(2);
    const std::size_t skew = pick(0, 17);
    HostBlock* block = blocks_.empty() ? nullptr : &blocks_[pick(0, blocks_.size() - 1)];
    const bool reuse = writing && block != nullptr && block->bytes.size() >= skew + host_bytes;
    if (!reuse) block = &new_block(skew + host_bytes);
    void* host = one_in(50) ? nullptr : block->bytes.data() + skew;
    issue(fmt::format("{} {}", writing ? "write" : "read", name),
          {object.last_use, &block->last_use}, writing && !reuse ? block : nullptr,
          [&](const Call& call) { return command(call, writing, host); });
  }

  void transfer_bytes(Object& object) {
    const std::size_t bytes = pick(1, one_in(4) ? 20'000 : object.size[0]);
    const std::size_t room = object.size[0] - bytes;
    const std::size_t offset = one_in(12) ? room + 1 : one_in(3) ? room : pick(0, room);
    transfer("bytes", object, bytes, [&](const Call& call, bool writing, void* host) {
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
  };

  Side pick_side(const Triple& region, const Triple& origin) {
    const std::size_t row = region[0] + (one_in(8) ? 0 : origin[0]) + (one_in(3) ? 0 : pick(1, 70));
    const std::size_t slice = row * (region[1] + (one_in(2) ? 0 : pick(1, 3)));
    const std::size_t end = origin[0] + region[0] + (origin[1] + region[1] - 1) * row +
                            (origin[2] + region[2] - 1) * slice;
    return {origin, row == region[0] ? 0 : row, slice == row * region[1] ? 0 : slice, end};
  }

  void transfer_rect(Object& object) {
    const Triple region = {pick(1, 1500), pick(1, 400), pick(1, 4)};
    const Side device = pick_side(region, {pick(0, 40), pick(0, 5), pick(0, 1)});
    Side on_host = pick_side(region, {pick(0, 40), pick(0, 5), pick(0, 1)});
    if (one_in(15) && region[0] > 1) on_host.row_pitch = region[0] - 1;
    transfer("rect", object, on_host.end, [&](const Call& call, bool writing, void* host) {
      const auto with = [&](auto enqueue) {
        return enqueue(call.queue, object.memory.get(), call.blocking, device.origin.data(),
                       on_host.origin.data(), region.data(), device.row_pitch, device.slice_pitch,
                       on_host.row_pitch, on_host.slice_pitch, host, call.count, call.after,
                       call.done);
      };
      return writing ? with(clEnqueueWriteBufferRect) : with(clEnqueueReadBufferRect);
    });
  }

  void transfer_image(Object& object) {
    Triple region = {};
    Triple origin = {};
    for (std::size_t axis = 0; axis < region.size(); ++axis) {
      region[axis] = one_in(2) ? object.size[axis] : pick(1, object.size[axis]);
      origin[axis] = pick(0, object.size[axis] - region[axis]);
    }
    if (one_in(12)) origin[0] = object.size[0] - region[0] + 1;
    Side on_host = pick_side({region[0] * kPixelBytes, region[1], region[2]}, {});
    if (object.size[2] == 1) on_host.slice_pitch = 0;
    transfer("image", object, on_host.end, [&](const Call& call, bool writing, void* host) {
      const auto with = [&](auto enqueue) {
        return enqueue(call.queue, object.memory.get(), call.blocking, origin.data(), region.data(),
                       on_host.row_pitch, on_host.slice_pitch, host, call.count, call.after,
                       call.done);
      };
      return writing ? with(clEnqueueWriteImage) : with(clEnqueueReadImage);
    });
  }

  /// Commands that stay the driver's, between those that are taken over.
  void work_on_device(Object& object) {
    Object& other = objects_[pick(0, 5)];
    const std::size_t bytes = pick(1, object.size[0] / 4) * 4;
    const auto word = static_cast<cl_uint>(random_());
    if (other.last_use == object.last_use) {
      issue("fill", {object.last_use}, nullptr, [&](const Call& call) {
        return clEnqueueFillBuffer(call.queue, object.memory.get(), &word, sizeof word, 0, bytes,
                                   call.count, call.after, call.done);
      });
    } else {
      issue("copy", {object.last_use, other.last_use}, nullptr, [&](const Call& call) {
        return clEnqueueCopyBuffer(call.queue, other.memory.get(), object.memory.get(),
                                   kBufferBytes - bytes, 0, bytes, call.count, call.after,
                                   call.done);
      });
    }
  }

  void note_hash(const std::vector<std::uint8_t>& bytes) {
    const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    transcript_ +=
        fmt::format("{} bytes, hash {:x}\n", bytes.size(), std::hash<std::string_view>()(text));
  }

  /// Waits for everything, and hashes it, reading the objects by a way that is never taken over.
  void finish() {
    open_gates();
    for (const auto& queue : queues_) check(clFlush(queue.get()), "clFlush");
    for (const auto& queue : queues_) check(clFinish(queue.get()), "clFinish");
    for (const auto& event : events_) transcript_ += fmt::format("{} ", status_of(event.get()));
    for (const HostBlock& block : blocks_) note_hash(block.bytes);

    cl_command_queue queue = queues_[0].get();
    for (const Object& object : objects_) {
      const Triple origin = {};
      const std::size_t bytes =
          object.size[0] * object.size[1] * object.size[2] * (object.is_image ? kPixelBytes : 1);
      const Owned<cl_mem> copy = session_.buffer(bytes);
      check(object.is_image
                ? clEnqueueCopyImageToBuffer(queue, object.memory.get(), copy.get(), origin.data(),
                                             object.size.data(), 0, 0, nullptr, nullptr)
                : clEnqueueCopyBuffer(queue, object.memory.get(), copy.get(), 0, 0, bytes, 0,
                                      nullptr, nullptr),
            "copying an object");
      cl_int status = CL_SUCCESS;
      auto* const mapped = static_cast<std::uint8_t*>(clEnqueueMapBuffer(
          queue, copy.get(), CL_TRUE, CL_MAP_READ, 0, bytes, 0, nullptr, nullptr, &status));
      check(status, "clEnqueueMapBuffer");
      note_hash({mapped, mapped + bytes});
      check(clEnqueueUnmapMemObject(queue, copy.get(), mapped, 0, nullptr, nullptr), "unmapping");
      check(clFinish(queue), "clFinish");
    }
  }

  std::mt19937_64 random_;
  Session session_;
  std::array<Owned<cl_command_queue>, 3> queues_;
  std::deque<LastUse> uses_;
  std::deque<Object> objects_;
  std::deque<HostBlock> blocks_;
  std::vector<Gate> gates_;
  std::vector<Owned<cl_event>> events_;
  std::string transcript_;
};

}  // namespace
}  // namespace clferry::accelerator::test

int main(int argc, char** argv) {
  namespace test = clferry::accelerator::test;
  if (argc != 3) return 2;
  const auto first = static_cast<unsigned>(std::stoul(argv[1]));
  const auto end = first + static_cast<unsigned>(std::stoul(argv[2]));
  const auto run = [](unsigned seed) {
    return fmt::format("seed {}\n{}", seed, test::Program(seed).run());
  };
  test::pick_device();  // Not every driver survives being started by two threads.
  for (unsigned seed = first; seed < end; seed += 2) {
    std::future<std::string> other = std::async(std::launch::async, run, seed + 1);
    fmt::print("{}", run(seed));
    fmt::print("{}", other.get());
  }
}
