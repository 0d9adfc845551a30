// The C interface to copies.

#include "api/c/handles.hpp"
#include "api/launch.hpp"

namespace clferry::c {
namespace {

DeviceSurface device_surface(const clferry_device_surface* pointer, std::string_view name) {
  const clferry_device_surface given = read_struct(pointer, name);
  const bool sets_buffer = given.buffer != nullptr || given.offset_bytes != 0 ||
                           given.row_pitch_bytes != 0 || given.slice_pitch_bytes != 0;
  const bool sets_image =
      given.image != nullptr || given.x_pixels != 0 || given.y_pixels != 0 || given.z_pixels != 0;
  if (sets_buffer && sets_image) reject("`{}` sets fields for both a buffer and an image", name);
  if (given.image != nullptr)
    return ImageSurface{given.image->value, given.x_pixels, given.y_pixels, given.z_pixels};
  if (given.buffer == nullptr) reject("`{}` has neither a buffer nor an image", name);
  const Buffer& buffer = given.buffer->value;
  const std::size_t rest = buffer.size() - std::min(given.offset_bytes, buffer.size());
  return BufferSurface{buffer.slice(given.offset_bytes, rest), given.row_pitch_bytes,
                       given.slice_pitch_bytes};
}

Upload piece_of(const clferry_upload_piece& given) {
  return {view_of(given.destination, given.offset_bytes, given.bytes, "destination"),
          bytes_at(given.source, given.bytes, "source")};
}

Download piece_of(const clferry_download_piece& given) {
  return {bytes_at(given.destination, given.bytes, "destination"),
          view_of(given.source, given.offset_bytes, given.bytes, "source")};
}

template <class Struct>
auto pieces_of(const Struct* given, std::size_t count) {
  const std::vector<Struct> structs = read_structs(given, count, "pieces");
  std::vector<decltype(piece_of(*given))> pieces;
  pieces.reserve(count);
  try {
    for (const Struct& piece : structs) pieces.push_back(piece_of(piece));
  } catch (const Error& error) {
    throw detail::within(fmt::format("piece {}", pieces.size()), error);
  }
  return pieces;
}

}  // namespace

ConstHostSurface surface_of(const clferry_const_host_surface& surface) {
  return {surface.first_row, surface.row_pitch_bytes, surface.slice_pitch_bytes};
}

HostSurface surface_of(const clferry_host_surface& surface) {
  return {surface.first_row, surface.row_pitch_bytes, surface.slice_pitch_bytes};
}

}  // namespace clferry::c

using namespace clferry::c;

clferry_status CLFERRY_CALL clferry_upload(const clferry_engine* engine,
                                           const clferry_buffer* destination, size_t offset_bytes,
                                           const void* source, size_t bytes, size_t after_count,
                                           clferry_event* const* after, clferry_event** event) {
  return start(__func__, after_count, after, event, [&](const clferry::WaitList& list) {
    return engine_of(engine).upload(view_of(destination, offset_bytes, bytes, "destination"),
                                    bytes_at(source, bytes, "source"), list);
  });
}

clferry_status CLFERRY_CALL clferry_download(const clferry_engine* engine, void* destination,
                                             const clferry_buffer* source, size_t offset_bytes,
                                             size_t bytes, size_t after_count,
                                             clferry_event* const* after, clferry_event** event) {
  return start(__func__, after_count, after, event, [&](const clferry::WaitList& list) {
    return engine_of(engine).download(bytes_at(destination, bytes, "destination"),
                                      view_of(source, offset_bytes, bytes, "source"), list);
  });
}

clferry_status CLFERRY_CALL clferry_copy(const clferry_engine* engine,
                                         const clferry_buffer* destination,
                                         size_t destination_offset_bytes,
                                         const clferry_buffer* source, size_t source_offset_bytes,
                                         size_t bytes, size_t after_count,
                                         clferry_event* const* after, clferry_event** event) {
  return start(__func__, after_count, after, event, [&](const clferry::WaitList& list) {
    return engine_of(engine).copy(
        view_of(destination, destination_offset_bytes, bytes, "destination"),
        view_of(source, source_offset_bytes, bytes, "source"), list);
  });
}

clferry_status CLFERRY_CALL clferry_copy_peer(
    const clferry_engine* engine, const clferry_buffer* destination,
    size_t destination_offset_bytes, const clferry_buffer* source, size_t source_offset_bytes,
    size_t bytes, size_t after_count, clferry_event* const* after, clferry_event** event) {
  return start(__func__, after_count, after, event, [&](const clferry::WaitList& list) {
    return engine_of(engine).copy_peer(
        view_of(destination, destination_offset_bytes, bytes, "destination"),
        view_of(source, source_offset_bytes, bytes, "source"), list);
  });
}

clferry_status CLFERRY_CALL clferry_upload_batch(const clferry_engine* engine, size_t piece_count,
                                                 const clferry_upload_piece* pieces,
                                                 size_t after_count, clferry_event* const* after,
                                                 clferry_event** event) {
  return start(__func__, after_count, after, event, [&](const clferry::WaitList& list) {
    return engine_of(engine).upload_batch(pieces_of(pieces, piece_count), list);
  });
}

clferry_status CLFERRY_CALL clferry_download_batch(const clferry_engine* engine, size_t piece_count,
                                                   const clferry_download_piece* pieces,
                                                   size_t after_count, clferry_event* const* after,
                                                   clferry_event** event) {
  return start(__func__, after_count, after, event, [&](const clferry::WaitList& list) {
    return engine_of(engine).download_batch(pieces_of(pieces, piece_count), list);
  });
}

clferry_status CLFERRY_CALL clferry_upload_file(const clferry_engine* engine,
                                                const clferry_buffer* destination,
                                                size_t destination_offset_bytes, const char* source,
                                                uint64_t source_offset_bytes, size_t bytes,
                                                size_t after_count, clferry_event* const* after,
                                                clferry_event** event) {
  return start(__func__, after_count, after, event, [&](const clferry::WaitList& list) {
    return engine_of(engine).upload_file(
        view_of(destination, destination_offset_bytes, bytes, "destination"),
        required_path(source, "source"), source_offset_bytes, list);
  });
}

clferry_status CLFERRY_CALL clferry_download_file(
    const clferry_engine* engine, const char* destination, uint64_t destination_offset_bytes,
    const clferry_buffer* source, size_t source_offset_bytes, size_t bytes, size_t after_count,
    clferry_event* const* after, clferry_event** event) {
  return start(__func__, after_count, after, event, [&](const clferry::WaitList& list) {
    return engine_of(engine).download_file(required_path(destination, "destination"),
                                           view_of(source, source_offset_bytes, bytes, "source"),
                                           destination_offset_bytes, list);
  });
}

clferry_status CLFERRY_CALL clferry_fill(const clferry_engine* engine,
                                         const clferry_buffer* destination, size_t offset_bytes,
                                         size_t bytes, const void* value, size_t value_bytes,
                                         size_t after_count, clferry_event* const* after,
                                         clferry_event** event) {
  return start(__func__, after_count, after, event, [&](const clferry::WaitList& list) {
    return clferry::detail::fill(engine_of(engine),
                                 view_of(destination, offset_bytes, bytes, "destination"),
                                 bytes_at(value, value_bytes, "value"), list);
  });
}

clferry_status CLFERRY_CALL clferry_upload_rect(const clferry_engine* engine,
                                                const clferry_device_surface* destination,
                                                const clferry_const_host_surface* source,
                                                size_t row_bytes, size_t rows, size_t slices,
                                                size_t after_count, clferry_event* const* after,
                                                clferry_event** event) {
  return start(__func__, after_count, after, event, [&](const clferry::WaitList& list) {
    return engine_of(engine).upload_rect(device_surface(destination, "destination"),
                                         surface_of(read_struct(source, "source")),
                                         {row_bytes, rows, slices}, list);
  });
}

clferry_status CLFERRY_CALL clferry_download_rect(const clferry_engine* engine,
                                                  const clferry_host_surface* destination,
                                                  const clferry_device_surface* source,
                                                  size_t row_bytes, size_t rows, size_t slices,
                                                  size_t after_count, clferry_event* const* after,
                                                  clferry_event** event) {
  return start(__func__, after_count, after, event, [&](const clferry::WaitList& list) {
    return engine_of(engine).download_rect(surface_of(read_struct(destination, "destination")),
                                           device_surface(source, "source"),
                                           {row_bytes, rows, slices}, list);
  });
}

clferry_status CLFERRY_CALL clferry_copy_rect(const clferry_engine* engine,
                                              const clferry_device_surface* destination,
                                              const clferry_device_surface* source,
                                              size_t row_bytes, size_t rows, size_t slices,
                                              size_t after_count, clferry_event* const* after,
                                              clferry_event** event) {
  return start(__func__, after_count, after, event, [&](const clferry::WaitList& list) {
    return engine_of(engine).copy_rect(device_surface(destination, "destination"),
                                       device_surface(source, "source"), {row_bytes, rows, slices},
                                       list);
  });
}

clferry_status CLFERRY_CALL clferry_copy_host_rect(const clferry_engine* engine,
                                                   const clferry_host_surface* destination,
                                                   const clferry_const_host_surface* source,
                                                   size_t row_bytes, size_t rows, size_t slices,
                                                   size_t after_count, clferry_event* const* after,
                                                   clferry_event** event) {
  return start(__func__, after_count, after, event, [&](const clferry::WaitList& list) {
    return engine_of(engine).copy_host_rect(surface_of(read_struct(destination, "destination")),
                                            surface_of(read_struct(source, "source")),
                                            {row_bytes, rows, slices}, list);
  });
}
