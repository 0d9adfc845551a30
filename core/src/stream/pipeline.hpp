#pragma once

#include "compute/compute_batch.hpp"
#include "device/queues.hpp"
#include "stream/chunk_slot.hpp"
#include "stream/counted_output.hpp"
#include "stream/producer_window.hpp"
#include "stream/stream_job.hpp"
#include "work/operation.hpp"

#include <deque>
#include <map>
#include <optional>
#include <vector>

namespace clferry::detail {

/// Moves a stream's chunks through four stages, on one thread, each stage in order:
///
///     admit    run the producers, and start the uploads
///     launch   once those have arrived, run the callback; the downloads wait for its kernels
///     count    once a counted output's counter has arrived, start that output's download
///     retire   once those have arrived, run the consumers, and free the slots
///
/// The host sees each stage succeed before it starts the next, so no queue ever waits for another
/// and nothing runs on the result of a failure. With several chunks in flight, that leaves no gaps.
class Pipeline {
 public:
  Pipeline(const StreamResources& resources, StreamJob& job, const Operation& stream);

  /// Cancels what is in flight, and waits until the device and the copy threads have let go.
  ~Pipeline();

  /// Returns false if the stream was cancelled first, and throws if it fails.
  [[nodiscard]] bool run();

  [[nodiscard]] Route route() const;

 private:
  struct ChunkInFlight {
    Chunk chunk;
    std::span<ChunkSlot> slots;  ///< One for each port.
    Operations uploads;
    Operations results;        ///< The kernels, then the downloads.
    std::size_t position;      ///< Among the stream's chunks, from zero.
    Operations counters = {};  ///< Their downloads, which are among the results too.
  };

  /// If so, every look at a kernel takes time from it.
  [[nodiscard]] bool runs_on_cpu() const;

  [[nodiscard]] Trace::CallbackTimer time_callback(std::string_view name,
                                                   std::size_t position) const;

  [[nodiscard]] bool can_admit() const;
  [[nodiscard]] bool can_launch() const;
  [[nodiscard]] bool can_count() const;
  [[nodiscard]] bool can_retire() const;

  void admit();
  void launch();
  void count();
  void retire();

  [[nodiscard]] std::size_t produce(std::span<ChunkSlot> slots, std::size_t begin, std::size_t end);
  [[nodiscard]] std::byte* host_slot(ChunkSlot& slot, const Port& port);
  void bind(ChunkInFlight& flight, std::size_t port_index);
  void call_compute(ChunkInFlight& flight, ComputeBatch& batch);
  [[nodiscard]] std::size_t margin_bytes(std::size_t first, const Port& port) const;
  /// The staging buffer for a copy of the chunk, if its port is one of a pair; see `StreamBuffer`.
  [[nodiscard]] StreamBuffer* paired_staging(ChunkInFlight& flight, std::size_t port_index,
                                             const CopyRequest& request);
  /// Copies the port's `count` elements from `first` on, to or from the chunk's buffer.
  void start_copy(ChunkInFlight& flight, std::size_t port_index, std::size_t first,
                  std::size_t count, Prerequisites after);

  const StreamResources& resources_;
  StreamJob& job_;
  const Operation& stream_;
  Queues::Client client_;
  std::map<std::size_t, ProducerWindow> producers_;  ///< By port.
  std::map<std::size_t, CountedOutput> counted_;     ///< By port.
  std::vector<std::vector<ChunkSlot>> slots_;

  std::deque<ChunkInFlight> flights_;
  std::size_t launched_ = 0;        ///< Of `flights_`.
  std::size_t counted_chunks_ = 0;  ///< Of those.
  std::size_t admitted_chunks_ = 0;
  std::size_t next_element_ = job_.plan.begin;
  bool input_ended_ = false;
  bool stages_uploads_ = false;

  cl_command_queue last_queue_ = nullptr;
  cl::Event last_kernels_;

  std::size_t in_place_bytes_ = 0;
  std::size_t copied_bytes_ = 0;
  Route copy_route_;  ///< Of the largest copy.
  std::size_t largest_copy_bytes_ = 0;
};

}  // namespace clferry::detail
