#pragma once

#include <clferry/host_frame.hpp>

#include <memory>
#include <optional>
#include <string>

struct AVCodecContext;
struct AVFormatContext;
struct AVFrame;
struct AVPacket;
struct SwsContext;

namespace sharpen_video {

struct Free {
  void operator()(AVCodecContext* codec) const noexcept;
  void operator()(AVFormatContext* format) const noexcept;
  void operator()(AVFrame* frame) const noexcept;
  void operator()(AVPacket* packet) const noexcept;
  void operator()(SwsContext* scaler) const noexcept;
};

template <class T>
using Owned = std::unique_ptr<T, Free>;

/// A decoded frame in FFmpeg's own memory, with FFmpeg's own pitches.
struct Picture {
  Owned<AVFrame> owner;
  clferry::ConstHostFrame planes;
};

/// Reads a file's video as NV12, or as P010 if it has more than 8 bits. Every picture has the shape
/// of the first. Throws with FFmpeg's reason.
class Decoder {
 public:
  explicit Decoder(std::string path);

  /// Empty after the last.
  [[nodiscard]] std::optional<Picture> next();

  /// Frames in a second, as "30000/1001".
  [[nodiscard]] std::string frame_rate() const;

  /// Those that were skipped so far, as the ffmpeg command skips them.
  [[nodiscard]] unsigned damaged_packets() const { return damaged_packets_; }

 private:
  void check(int status) const;
  void check_decoding(int status);
  void feed();
  [[nodiscard]] Owned<AVFrame> converted(Owned<AVFrame> decoded);

  std::string path_;
  Owned<AVFormatContext> format_;
  Owned<AVCodecContext> codec_;
  Owned<SwsContext> scaler_;
  int stream_ = 0;
  unsigned damaged_packets_ = 0;
  std::optional<clferry::FrameShape> shape_;
};

}  // namespace sharpen_video
