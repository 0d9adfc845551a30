#include "methods.hpp"

#include <support/plain_opencl.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace overlap {
namespace {

using clferry::support::check;
using clferry::support::MappedHostBuffer;
using clferry::support::Owned;

/// What the three methods in plain OpenCL share.
class PlainMethod : public Method {
 protected:
  explicit PlainMethod(const Setting& given) : setting_(given) {}

  [[nodiscard]] Owned<cl_command_queue> create_queue() const {
    return clferry::support::create_queue(setting_.engine.context(), setting_.engine.device(),
                                          CL_QUEUE_PROFILING_ENABLE);
  }

  [[nodiscard]] Owned<cl_mem> create_buffer(cl_mem_flags flags, std::size_t words) const {
    return clferry::support::create_buffer(setting_.engine.context(), flags, words * sizeof(Word));
  }

  /// A driver may hold commands back until their queue is flushed.
  void submit(cl_command_queue queue) const {
    check(setting_.overlap ? clFlush(queue) : clFinish(queue), "submitting a queue");
  }

  [[nodiscard]] const Setting& setting() const { return setting_; }
  [[nodiscard]] const Job& job() const { return setting_.job; }
  [[nodiscard]] cl_event* record(Kind kind) const { return setting_.recorder.event_for(kind); }

  /// The pipelines cut the job into sixteen blocks; its size is whole KiB.
  [[nodiscard]] std::size_t block_words() const { return job().input().size() / 16; }

 private:
  Setting setting_;
};

/// Write, kernel, read. Nothing overlaps, and the driver copies ordinary memory on one thread.
class Naive final : public PlainMethod {
 public:
  explicit Naive(const Setting& given) : PlainMethod(given) {}

  std::span<const Word> run(std::span<Word> output) override {
    check(clEnqueueWriteBuffer(queue_.get(), in_.get(), CL_TRUE, 0, output.size_bytes(),
                               job().input().data(), 0, nullptr, record(Kind::upload)),
          "clEnqueueWriteBuffer");
    job().enqueue(queue_.get(), in_.get(), out_.get(), output.size(), {}, record(Kind::kernel));
    check(clEnqueueReadBuffer(queue_.get(), out_.get(), CL_TRUE, 0, output.size_bytes(),
                              output.data(), 0, nullptr, record(Kind::download)),
          "clEnqueueReadBuffer");
    return output;
  }

  [[nodiscard]] std::string description() const override {
    return "write, kernel, read; ordinary memory";
  }

 private:
  Owned<cl_command_queue> queue_ = create_queue();
  Owned<cl_mem> in_ = create_buffer(CL_MEM_READ_ONLY, job().input().size());
  Owned<cl_mem> out_ = create_buffer(CL_MEM_WRITE_ONLY, job().input().size());
};

/// The pattern of AMD's TransferOverlap: on one queue, the host fills one mapped buffer while the
/// kernel reads the other. What overlaps the kernel is the host's copying, never a DMA.
class Mapped final : public PlainMethod {
 public:
  explicit Mapped(const Setting& given) : PlainMethod(given) {
    for (Side& side : sides_) {
      side.in = create_buffer(given.input_flags, block_words());
      side.out = create_buffer(CL_MEM_WRITE_ONLY | CL_MEM_ALLOC_HOST_PTR, block_words());
    }
  }

  std::span<const Word> run(std::span<Word> output) override {
    Side* next = &sides_.front();
    Side* other = &sides_.back();
    map(*next);
    for (std::size_t first = 0; first < output.size(); first += block_words()) {
      const std::span block = job().input().subspan(first, block_words());
      exchange(*next, block);
      // Before the kernel: behind it in the queue, the map would wait for it.
      map(*other);
      job().enqueue(queue_.get(), next->in.get(), next->out.get(), block.size(), {},
                    record(Kind::kernel));
      submit(queue_.get());
      next->results = output.subspan(first, block_words());
      std::swap(next, other);
    }
    map(*other);
    exchange(*next, {});
    exchange(*other, {});
    check(clFinish(queue_.get()), "clFinish");
    return output;
  }

  [[nodiscard]] std::string description() const override {
    return "AMD's pattern: fill one mapped buffer while the kernel reads the other";
  }

 private:
  struct Side {
    Owned<cl_mem> in;
    Owned<cl_mem> out;
    void* mapped_in = nullptr;
    void* mapped_out = nullptr;
    cl_event* mapped = nullptr;
    std::span<Word> results;  ///< Where the contents of `out` belong.
  };

  void map(Side& side) {
    const auto start_map = [&](cl_mem buffer, cl_map_flags flags, cl_event* done) {
      cl_int status = CL_SUCCESS;
      void* memory = clEnqueueMapBuffer(queue_.get(), buffer, CL_FALSE, flags, 0,
                                        block_words() * sizeof(Word), 0, nullptr, done, &status);
      check(status, "clEnqueueMapBuffer");
      return memory;
    };
    side.mapped_in = start_map(side.in.get(), CL_MAP_WRITE_INVALIDATE_REGION, nullptr);
    side.mapped = record(Kind::download);
    side.mapped_out = start_map(side.out.get(), CL_MAP_READ, side.mapped);
    check(clFlush(queue_.get()), "clFlush");
  }

  /// Takes the side's last results out, puts `block` in, and unmaps it.
  void exchange(Side& side, std::span<const Word> block) {
    check(clWaitForEvents(1, side.mapped), "clWaitForEvents");
    const Clock::time_point start = Clock::now();
    std::copy_n(static_cast<const Word*>(side.mapped_out), side.results.size(),
                side.results.begin());
    std::copy(block.begin(), block.end(), static_cast<Word*>(side.mapped_in));
    setting().recorder.add({.kind = Kind::host_copy, .start = start, .end = Clock::now()});
    side.results = {};
    check(
        clEnqueueUnmapMemObject(queue_.get(), side.out.get(), side.mapped_out, 0, nullptr, nullptr),
        "clEnqueueUnmapMemObject");
    check(clEnqueueUnmapMemObject(queue_.get(), side.in.get(), side.mapped_in, 0, nullptr,
                                  record(Kind::upload)),
          "clEnqueueUnmapMemObject");
  }

  Owned<cl_command_queue> queue_ = create_queue();
  std::array<Side, 2> sides_;
};

/// A queue each for upload, kernel and download, and a ring of device buffers. All three overlap,
/// but only for data that lives in pinned memory already: getting it there is not timed.
class Pinned final : public PlainMethod {
 public:
  explicit Pinned(const Setting& given) : PlainMethod(given) {
    for (Slot& slot : slots_) {
      slot.in = create_buffer(CL_MEM_READ_ONLY, block_words());
      slot.out = create_buffer(CL_MEM_WRITE_ONLY, block_words());
    }
  }

  void prepare() override {
    std::copy(job().input().begin(), job().input().end(), words_of(input_).begin());
  }

  std::span<const Word> run(std::span<Word> /*output*/) override {
    const std::span output = words_of(output_);
    for (Slot& slot : slots_) slot.computed = slot.read = nullptr;
    for (std::size_t first = 0; first < output.size(); first += block_words()) {
      Slot& slot = slots_.at(first / block_words() % slots_.size());
      const std::span block = words_of(input_).subspan(first, block_words());

      // The slot's last kernel must be done with `in`, and its last download with `out`.
      cl_event* written = record(Kind::upload);
      check(clEnqueueWriteBuffer(up_.get(), slot.in.get(), CL_FALSE, 0, block.size_bytes(),
                                 block.data(), slot.computed ? 1 : 0, slot.computed, written),
            "clEnqueueWriteBuffer");
      submit(up_.get());

      std::vector<cl_event> ready = {*written};
      if (slot.read != nullptr) ready.push_back(*slot.read);
      slot.computed = record(Kind::kernel);
      job().enqueue(compute_.get(), slot.in.get(), slot.out.get(), block.size(), ready,
                    slot.computed);
      submit(compute_.get());

      slot.read = record(Kind::download);
      check(clEnqueueReadBuffer(down_.get(), slot.out.get(), CL_FALSE, 0, block.size_bytes(),
                                &output[first], 1, slot.computed, slot.read),
            "clEnqueueReadBuffer");
      submit(down_.get());
    }
    check(clFinish(down_.get()), "clFinish");
    return output;
  }

  [[nodiscard]] std::string description() const override {
    return "DMA on three queues; the data must be in pinned memory already";
  }

 private:
  struct Slot {
    Owned<cl_mem> in;
    Owned<cl_mem> out;
    cl_event* computed = nullptr;
    cl_event* read = nullptr;
  };

  static std::span<Word> words_of(const MappedHostBuffer& buffer) {
    return {reinterpret_cast<Word*>(buffer.bytes().data()), buffer.bytes().size() / sizeof(Word)};
  }

  Owned<cl_command_queue> up_ = create_queue();
  Owned<cl_command_queue> compute_ = create_queue();
  Owned<cl_command_queue> down_ = create_queue();
  MappedHostBuffer input_{setting().engine.context(), up_.get(), job().input().size_bytes()};
  MappedHostBuffer output_{setting().engine.context(), down_.get(), job().input().size_bytes()};
  std::array<Slot, 4> slots_;
};

/// clferry: the same pipeline from ordinary memory, in one call.
class Stream final : public Method {
 public:
  explicit Stream(const Setting& setting) : engine_(setting.engine), job_(setting.job) {}

  std::span<const Word> run(std::span<Word> output) override {
    const clferry::Event done =
        engine_.stream({.inputs = {job_.input()}, .outputs = {output}},
                       [&](const clferry::Chunk& chunk) { return job_.launch(chunk); });
    done.wait();
    path_ = done.route().path;
    return output;
  }

  [[nodiscard]] std::string description() const override {
    return fmt::format("clferry's stream; ordinary memory, {} path", to_string(path_));
  }

 private:
  const clferry::Engine& engine_;
  const Job& job_;
  clferry::Path path_ = clferry::Path::none;
};

}  // namespace

std::unique_ptr<Method> make_naive(const Setting& setting) {
  return std::make_unique<Naive>(setting);
}

std::unique_ptr<Method> make_mapped(const Setting& setting) {
  return std::make_unique<Mapped>(setting);
}

std::unique_ptr<Method> make_pinned(const Setting& setting) {
  return std::make_unique<Pinned>(setting);
}

std::unique_ptr<Method> make_stream(const Setting& setting) {
  return std::make_unique<Stream>(setting);
}

}  // namespace overlap
