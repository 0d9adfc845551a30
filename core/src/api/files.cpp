// Copies between a buffer and a file.

#include <clferry/engine.hpp>

#include "api/access.hpp"
#include "api/copies.hpp"
#include "api/core.hpp"
#include "api/event_state.hpp"
#include "copy/data_file.hpp"
#include "work/background_task.hpp"

namespace clferry {
namespace detail {
namespace {

Event start_file_copy(const Engine& engine, Direction direction, const BufferView& view,
                      const std::filesystem::path& path, std::uint64_t offset,
                      const WaitList& list) {
  const auto& core = Access::core(engine);
  const bool uploading = direction == Direction::upload;
  const std::string_view call = uploading ? "upload_file" : "download_file";
  require_file_range(call, offset, view.size());
  const auto end = std::make_shared<FileEnd>(
      std::make_shared<DataFile>(path,
                                 uploading ? DataFile::Access::read : DataFile::Access::write),
      offset, view.size());
  if (view.size() == 0) {
    // The file must exist, or is created, all the same.
    return start(
        core, std::make_shared<BackgroundTask>(
                  *core->scheduler, core->callback_threads, "the empty copy",
                  [end](BackgroundTask&) { end->open(); }, prerequisites_of(list), kNothingToCopy));
  }
  CopyRequest request = checked_buffer_copy(*core, call, direction, view);
  request.staged_end = end;
  return start(core, core->copier.prepare(std::move(request), prerequisites_of(list)));
}

}  // namespace
}  // namespace detail

Event Engine::upload_file(const BufferView& destination, const std::filesystem::path& source,
                          std::uint64_t offset_bytes, const WaitList& after) const {
  return detail::start_file_copy(*this, detail::Direction::upload, destination, source,
                                 offset_bytes, after);
}

Event Engine::download_file(const std::filesystem::path& destination, const BufferView& source,
                            std::uint64_t offset_bytes, const WaitList& after) const {
  return detail::start_file_copy(*this, detail::Direction::download, source, destination,
                                 offset_bytes, after);
}

}  // namespace clferry
