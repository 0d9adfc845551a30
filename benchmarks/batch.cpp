// batch: many small pieces of ordinary memory, against a loop of plain non-blocking calls. The
// pieces fill a window of the arenas in random order. Each contender's list is made beforehand.

#include "harness/copies.hpp"
#include "harness/suite.hpp"

#include <support/plain_opencl.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <random>

namespace clferry::bench {
namespace {

/// Where the pieces of one sample are.
class Pieces {
 public:
  /// On the device, each piece is a buffer of its own, or else at its place in the arena.
  Pieces(Workbench& workbench, Direction direction, std::size_t count, std::size_t piece_bytes,
         bool has_own_buffers)
      : workbench_(workbench),
        host_(workbench.host(Memory::ordinary)),
        is_upload_(direction == Direction::upload),
        arena_(is_upload_ ? workbench.device().inbox : workbench.device().outbox),
        piece_bytes_(piece_bytes) {
    for (std::size_t i = 0; i < count; ++i) offsets_.push_back(i * piece_bytes);
    std::shuffle(offsets_.begin(), offsets_.end(), std::minstd_rand());
    while (has_own_buffers && own_buffers_.size() < count)
      own_buffers_.push_back(workbench.engine().allocate(piece_bytes));
  }

  [[nodiscard]] std::size_t bytes() const { return offsets_.size() * piece_bytes_; }

  /// `ready` makes the call that is timed for the window at a position.
  template <class Ready>
  [[nodiscard]] Contender contender(std::string name, Api api, std::size_t samples, Ready ready) {
    const auto calls = std::make_shared<std::vector<std::function<void()>>>();
    const auto start = std::make_shared<std::size_t>();
    const auto prepare = [=, this] {
      *start = workbench_.next_window(samples * bytes());
      calls->clear();
      for (std::size_t sample = 0; sample < samples; ++sample)
        calls->push_back((this->*ready)(*start + sample * bytes()));
      if (!own_buffers_.empty() && !is_upload_) copy_own_buffers(*start);
    };
    const auto check = [=, this] {
      if (!own_buffers_.empty() && is_upload_) copy_own_buffers(*start);
      copy_check(workbench_, api, host_, is_upload_ ? Direction::upload : Direction::download)(
          *start, samples * bytes());
    };
    return in_own_context(
        workbench_, api, {std::move(name), prepare, [=](std::size_t n) { calls->at(n)(); }, check});
  }

  [[nodiscard]] std::function<void()> batch(std::size_t position) const {
    std::vector<Upload> up;
    std::vector<Download> down;
    for (std::size_t i = 0; i < offsets_.size(); ++i) {
      const std::size_t at = position + offsets_[i];
      const BufferView view =
          own_buffers_.empty() ? arena_.slice(at, piece_bytes_) : BufferView(own_buffers_[i]);
      if (is_upload_) {
        up.push_back({view, host_.source.subspan(at, piece_bytes_)});
      } else {
        down.push_back({host_.destination.subspan(at, piece_bytes_), view});
      }
    }
    return [&engine = workbench_.engine(), up = std::move(up), down = std::move(down)] {
      (up.empty() ? engine.download_batch(down) : engine.upload_batch(up)).wait();
    };
  }

  [[nodiscard]] std::function<void()> loop(std::size_t position) const {
    return [=, this] {
      for (std::size_t i = 0; i < offsets_.size(); ++i) {
        const std::size_t at = position + offsets_[i];
        cl_mem buffer = own_buffers_.empty() ? arena_.native() : own_buffers_[i].native();
        const std::size_t offset = own_buffers_.empty() ? at : 0;
        support::check(
            is_upload_ ? clEnqueueWriteBuffer(queue_.get(), buffer, CL_FALSE, offset, piece_bytes_,
                                              &host_.source[at], 0, nullptr, nullptr)
                       : clEnqueueReadBuffer(queue_.get(), buffer, CL_FALSE, offset, piece_bytes_,
                                             &host_.destination[at], 0, nullptr, nullptr),
            "enqueueing a piece");
      }
      support::check(clFinish(queue_.get()), "clFinish");
    };
  }

  [[nodiscard]] std::function<void()> cuda_batch(std::size_t position) const {
    std::vector<std::size_t> positions = offsets_;
    for (std::size_t& at : positions) at += position;
    return workbench_.link(Api::cuda).batch_upload(positions, piece_bytes_, host_.source);
  }

 private:
  /// Fills the own buffers from the outbox, or empties them into the inbox and blanks them.
  void copy_own_buffers(std::size_t position) const {
    for (std::size_t i = 0; i < offsets_.size(); ++i) {
      cl_mem own = own_buffers_[i].native();
      const auto copy = [&](cl_mem from, std::size_t from_offset, cl_mem to,
                            std::size_t to_offset) {
        support::check(clEnqueueCopyBuffer(queue_.get(), from, to, from_offset, to_offset,
                                           piece_bytes_, 0, nullptr, nullptr),
                       "clEnqueueCopyBuffer");
      };
      const std::size_t at = position + offsets_[i];
      is_upload_ ? copy(own, 0, arena_.native(), at) : copy(arena_.native(), at, own, 0);
      const cl_uint zero = 0;
      if (is_upload_) {
        support::check(clEnqueueFillBuffer(queue_.get(), own, &zero, sizeof zero, 0, piece_bytes_,
                                           0, nullptr, nullptr),
                       "clEnqueueFillBuffer");
      }
    }
    support::check(clFinish(queue_.get()), "clFinish");
  }

  Workbench& workbench_;
  HostArena host_;
  bool is_upload_;
  Buffer arena_;
  std::size_t piece_bytes_;
  std::vector<std::size_t> offsets_;
  std::vector<Buffer> own_buffers_;
  support::Owned<cl_command_queue> queue_ =
      support::create_queue(workbench_.engine().context(), workbench_.engine().device());
};

Comparison compare_batch(Workbench& workbench, Direction direction, std::size_t count,
                         std::size_t piece_bytes, bool has_own_buffers) {
  const auto pieces =
      std::make_shared<Pieces>(workbench, direction, count, piece_bytes, has_own_buffers);
  // The plain loop is too slow for longer turns. Own buffers hold one sample's bytes at a time.
  const std::size_t samples =
      has_own_buffers ? 1 : std::min<std::size_t>(workbench.samples_per_turn(pieces->bytes()), 3);
  Comparison comparison{
      .contenders = {pieces->contender("clferry", Api::clferry, samples, &Pieces::batch),
                     pieces->contender("opencl", Api::opencl, samples, &Pieces::loop)},
      .bytes = pieces->bytes(),
      .samples_per_turn = samples};
  if (direction == Direction::upload && !has_own_buffers && workbench.apis().back() == Api::cuda &&
      cuda_has_batches()) {
    comparison.contenders.push_back(
        pieces->contender("cuda", Api::cuda, samples, &Pieces::cuda_batch));
  }
  // The contenders refer to the pieces, which this keeps alive.
  comparison.annotate = [pieces, count](std::map<std::string, double>& counters) {
    counters["pieces"] = static_cast<double>(count);
  };
  return comparison;
}

void add_batch(Suite& suite) {
  struct Shape {
    std::string_view name;
    std::size_t count;
    std::size_t piece_bytes;
  };
  constexpr Shape kShapes[] = {{"one_buffer", 16384, 256},
                               {"one_buffer", 16384, 4 * kKiB},
                               {"one_buffer", 4096, 64 * kKiB},
                               {"own_buffers", 1000, 4 * kKiB}};
  Workbench& workbench = suite.workbench();
  for (const Direction direction : {Direction::upload, Direction::download}) {
    for (const Shape& shape : kShapes) {
      const std::size_t count =
          suite.sizes({shape.count * shape.piece_bytes}).front() / shape.piece_bytes;
      if (count == 0) continue;
      const std::string variant = fmt::format(
          "{}/{}/{}x", direction == Direction::upload ? "upload" : "download", shape.name, count);
      suite.add(case_name("batch", variant, shape.piece_bytes), [=, &workbench] {
        return compare_batch(workbench, direction, count, shape.piece_bytes,
                             shape.name == "own_buffers");
      });
    }
  }
}

const Family kBatch(add_batch);

}  // namespace
}  // namespace clferry::bench
