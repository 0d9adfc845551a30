#include "stream/frame_graph.hpp"

#include "work/operation_group.hpp"

namespace clferry::detail {

std::shared_ptr<Operation> FrameGraph::add(std::vector<CopyRequest> uploads,
                                           Launch::Commands commands,
                                           std::vector<CopyRequest> downloads,
                                           Prerequisites after) {
  constexpr std::string_view kName = "a frame of a pipeline";
  Slot& slot = slots_[frames_ % slots_.size()];
  const Slot& previous = slots_[(frames_ + slots_.size() - 1) % slots_.size()];
  Operations parts;
  const auto add_copies = [&](std::vector<CopyRequest>& requests, const Operations& before) {
    for (CopyRequest& request : requests) {
      request.role.is_pipelined = true;
      request.role.chunk = frames_;
      parts.push_back(copier_.prepare(std::move(request), {before}));
    }
  };

  add_copies(uploads, {});
  Operations before_kernels = parts;
  if (previous.kernels) before_kernels.push_back(previous.kernels);
  if (slot.frame) before_kernels.push_back(slot.frame);
  const auto kernels = std::make_shared<Launch>(compute_, "a frame's kernel", std::move(commands),
                                                Prerequisites{std::move(before_kernels)});
  kernels->set_chunk(frames_);
  parts.push_back(kernels);
  add_copies(downloads, {kernels});
  if (previous.frame)
    parts.push_back(make_group(compute_.scheduler, kName, {}, {{previous.frame}}));

  if (slot.kernels) after.operations.push_back(slot.kernels);
  slot = {kernels, make_group(compute_.scheduler, kName, std::move(parts), std::move(after))};
  ++frames_;
  return slot.frame;
}

}  // namespace clferry::detail
