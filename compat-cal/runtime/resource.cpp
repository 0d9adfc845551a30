#include "resource.hpp"

#include "entry_point.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <utility>

namespace clferry::cal {
namespace {

void check_writes(const Hazards& hazards) {
  if (const Operation* const write = first_failed(hazards.writes())) {
    refuse(CAL_RESULT_ERROR,
           "the resource's contents were lost when a command that wrote it failed ({}); copy over "
           "all of it, or allocate it anew",
           write->failure());
  }
}

}  // namespace

Resource::Resource(std::shared_ptr<Device> device, const Layout& layout)
    : kind_(Kind::local),
      layout_(layout),
      device_(std::move(device)),
      reservation_(device_->memory(), layout.bytes()),
      buffer_(device_->engine().allocate(layout.bytes())) {
  hazards_.record(Access::overwrite,
                  std::make_shared<Operation>(device_->engine().fill(buffer_, cl_uint4{})));
}

Resource::Resource(std::shared_ptr<Device> device, const Layout& layout,
                   std::shared_ptr<Budget> budget, void* memory)
    : kind_(memory != nullptr ? Kind::created : Kind::remote),
      layout_(layout),
      device_(std::move(device)),
      reservation_(std::move(budget), layout.bytes()) {
  if (memory != nullptr) {
    host_ = {static_cast<std::byte*>(memory), layout.bytes()};
    pinned_ = device_->engine().pin(host_);
  } else {
    pinned_ = device_->engine().allocate_pinned(layout.bytes());
    host_ = pinned_.bytes().first(layout.bytes());
    std::memset(host_.data(), 0, host_.size());
  }
}

template <class Visit>
void Resource::for_each_alias(const Visit& visit) const {
  for (const std::weak_ptr<Resource>& alias : aliases_) {
    if (const std::shared_ptr<Resource> other = alias.lock()) visit(*other);
  }
}

bool Resource::host_is_current() const {
  // An unmap's upload counts as a write, but it only reads the shadow and need not have ended.
  bool current = on_host() ? have_succeeded(hazards_.writes())
                           : shadow_is_current_ && have_succeeded(writes_before_unmap_);
  for_each_alias(
      [&](const Resource& other) { current = current && have_succeeded(other.hazards_.writes()); });
  return current;
}

void Resource::update_buffer() {
  if (!owes_upload_ || mapped_) return;
  Dependencies after;
  order(Access::write, after);
  hazards_.record(Access::write, std::make_shared<Operation>(
                                     device_->engine().upload(buffer_, host_, wait_list(after))));
  owes_upload_ = false;
}

bool Resource::is_usable_in_place(const Device& device) const {
  if (kind_ != Kind::remote || mapped_ || !aliases_.empty() || &device != device_.get() ||
      device.engine().info().route.path != Path::zero_copy) {
    return false;
  }
  // A driver may read the memory when the buffer is made, so nothing may be on its way there.
  return host_buffer_ ? host_buffer_->is_usable() : have_succeeded(hazards_.writes());
}

const KernelBuffer& Resource::unmap_for_kernel(Submission& submission) {
  if (!host_buffer_) host_buffer_.emplace(device_->engine(), host_);
  host_buffer_->unmap_for_kernel(submission, hazards_);
  return host_buffer_->buffer();
}

void Resource::order(Access access, Dependencies& after) const {
  hazards_.order(access, after);
  for_each_alias([&](const Resource& other) { other.hazards_.order(access, after); });
}

void Resource::record(Access access, OperationPtr operation) {
  hazards_.record(access, std::move(operation));
  note_use(access);
}

void Resource::record_copy(Access access, const CopyFootprint& copy, OperationPtr operation) {
  hazards_.record_copy(access, copy, std::move(operation));
  note_use(access);
}

void Resource::note_use(Access access) {
  is_unused_since_unmap_ = false;
  if (access == Access::read) return;
  version_ = 0;
  if (!on_host()) shadow_is_current_ = false;
}

std::uint64_t Resource::version() {
  static std::uint64_t latest = 0;  // The runtime's lock guards it.
  if (is_exposed() || has_aliases()) return 0;
  if (version_ == 0) version_ = ++latest;
  return version_;
}

void Resource::collect_pending(std::vector<OperationPtr>& operations) const {
  hazards_.collect_pending(operations);
  for_each_alias([&](const Resource& other) { other.hazards_.collect_pending(operations); });
}

void Resource::check_contents() const {
  check_writes(hazards_);
  for_each_alias([](const Resource& other) { check_writes(other.hazards_); });
}

void Resource::check_not_lent() const {
  if (lent_as != 0) {
    refuse(CAL_RESULT_BUSY, "the resource is lent to OpenCL as mem {}; call calCtxReturnMem first",
           lent_as);
  }
}

bool Resource::overlaps(const Resource& other) const {
  const std::less<> before;
  return before(host_.data(), other.host_.data() + other.host_.size()) &&
         before(other.host_.data(), host_.data() + host_.size());
}

void Resource::add_alias(Resource& other) {
  // Pruning only a full list keeps the cost of many aliases linear.
  if (aliases_.size() == aliases_.capacity())
    std::erase_if(aliases_, [](const std::weak_ptr<Resource>& alias) { return alias.expired(); });
  aliases_.push_back(other.weak_from_this());
}

void Resource::set_shadow(PinnedMemory shadow) {
  pinned_ = std::move(shadow);
  host_ = pinned_.bytes().first(layout_.bytes());
}

void Resource::begin_map() {
  if (is_unused_since_unmap_) defer_uploads();
  if (is_local() && !shadow_is_current_) {
    // This writes the shadow, which is where later commands will look.
    Dependencies after;
    order(Access::write, after);
    map_download_ =
        std::make_shared<Operation>(device_->engine().download(host_, buffer_, wait_list(after)));
    hazards_.record_revocable_write(map_download_);
    shadow_is_current_ = true;
  }
  hazards_.end_copy_run();
  version_ = 0;
  mapped_ = true;
}

void Resource::finish_map() {
  const OperationPtr download = std::exchange(map_download_, nullptr);
  try {
    if (download && download->known_state() == Operation::State::failed) {
      shadow_is_current_ = false;
      hazards_.forget_write(download);
      check_contents();
      refuse(CAL_RESULT_ERROR, "the resource could not be fetched from the device: {}",
             download->failure());
    }
    check_contents();
  } catch (...) {
    mapped_ = false;
    throw;
  }
}

void Resource::unmap() {
  mapped_ = false;
  if (!is_local()) return;
  hazards_.end_copy_run();
  writes_before_unmap_ = hazards_.writes();
  is_unused_since_unmap_ = owes_upload_ = true;
  // Without a driver no command can follow, and the shadow serves any later map.
  if (!defers_uploads_ && !driver_is_gone()) update_buffer();
}

}  // namespace clferry::cal
