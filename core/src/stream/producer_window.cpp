#include "stream/producer_window.hpp"

#include "base/check.hpp"
#include "memory/driver_memory.hpp"

#include <cstring>

namespace clferry::detail {

std::size_t ProducerWindow::fill(std::span<std::byte> room) {
  std::size_t filled = 0;
  while (filled < room.size() && !exhausted_) {
    const std::size_t written = fill_(room.subspan(filled));
    if (written > room.size() - filled) {
      reject(
          "stream: the producer of {} returned more values than it had room for; to report a "
          "failed read, throw",
          name_);
    }
    filled += written;
    exhausted_ = written == 0;
  }
  return filled;
}

std::size_t ProducerWindow::read(std::byte* slot, std::size_t begin, std::size_t end) {
  const std::size_t kept_bytes = (end_ - begin) * element_bytes_;
  if (kept_bytes > 0)
    std::memmove(slot, last_slot_ + (begin - begin_) * element_bytes_, kept_bytes);
  const std::size_t new_bytes = fill({slot + kept_bytes, (end - end_) * element_bytes_});
  if (new_bytes % element_bytes_ != 0) {
    reject("stream: the producer of {} ended {} bytes into an element of {}", name_,
           new_bytes % element_bytes_, element_bytes_);
  }
  last_slot_ = slot;
  begin_ = begin;
  end_ += new_bytes / element_bytes_;
  return end_;
}

void ProducerWindow::require_end() {
  const Pages scratch = allocate_pages(element_bytes_);
  if (fill({scratch.get(), element_bytes_}) > 0) {
    reject("stream: the producer of {} has more than the stream's {} elements", name_, end_);
  }
}

}  // namespace clferry::detail
