#include "stream_data.hpp"

#include <algorithm>

namespace clferry::hostile {

StreamData::StreamData(const Engine& engine, Dice& dice, std::size_t count,
                       std::size_t element_bytes)
    : count_(count),
      element_bytes_(element_bytes),
      pitch_bytes_(static_cast<std::ptrdiff_t>(element_bytes)) {
  if (dice.one_in(5)) {
    offset_ = dice.below(5000);
    model_ = dice.bytes(offset_of(count));
    file_.emplace(model_);
    return;
  }
  // Some drivers copy one row at a time, which would make a longer stream slow.
  constexpr std::size_t kMostStreamRows = 4096;
  has_rows_ = count > 0 && count <= kMostStreamRows && dice.one_in(3);
  if (has_rows_) pitch_bytes_ += static_cast<std::ptrdiff_t>(dice.below(20));
  const auto bytes = memory_.emplace(engine, dice, offset_of(count)).bytes();
  model_.assign(bytes.begin(), bytes.end());
  if (has_rows_ && dice.one_in(3)) {
    offset_ = offset_of(count - 1);
    pitch_bytes_ = -pitch_bytes_;
  }
}

StreamInput StreamData::input() const {
  if (file_) return input_file(file_->path, element_bytes_, offset_);
  if (has_rows_) return input_rows(rows(), {element_bytes_, count_});
  return elements(memory_->bytes(), element_bytes_);
}

StreamOutput StreamData::output() const {
  if (file_) return output_file(file_->path, element_bytes_, offset_);
  if (has_rows_) return output_rows(rows(), {element_bytes_, count_});
  return elements(memory_->bytes(), element_bytes_);
}

Bytes StreamData::read_model() const {
  Bytes packed(count_ * element_bytes_);
  for (std::size_t i = 0; i < count_; ++i)
    std::copy_n(&model_[offset_of(i)], element_bytes_, &packed[i * element_bytes_]);
  return packed;
}

void StreamData::write_model(std::size_t first, std::span<const std::byte> packed) {
  for (std::size_t i = 0; i < packed.size() / element_bytes_; ++i)
    std::copy_n(&packed[i * element_bytes_], element_bytes_, &model_[offset_of(first + i)]);
}

void StreamData::check(Outcome& outcome, const std::string& what) const {
  if (file_) return outcome.check(file_->read<Bytes>(), model_, what + ", in a file");
  outcome.check(memory_->bytes(), model_, has_rows_ ? what + ", in rows" : what);
  memory_->check_guards(outcome);
}

}  // namespace clferry::hostile
