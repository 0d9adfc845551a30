#include "decoder.hpp"

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
}

#include <fmt/format.h>

#include <array>
#include <new>
#include <stdexcept>
#include <utility>

namespace sharpen_video {
namespace {

template <class T>
Owned<T> owned(T* fresh) {
  if (fresh == nullptr) throw std::bad_alloc();
  return Owned<T>(fresh);
}

clferry::FrameShape shape_for(const AVFrame& frame) {
  const int bits = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format))->comp[0].depth;
  return {bits > 8 ? clferry::PixelFormat::p010 : clferry::PixelFormat::nv12,
          static_cast<std::size_t>(frame.width), static_cast<std::size_t>(frame.height)};
}

}  // namespace

void Free::operator()(AVCodecContext* codec) const noexcept { avcodec_free_context(&codec); }
void Free::operator()(AVFormatContext* format) const noexcept { avformat_close_input(&format); }
void Free::operator()(AVFrame* frame) const noexcept { av_frame_free(&frame); }
void Free::operator()(AVPacket* packet) const noexcept { av_packet_free(&packet); }
void Free::operator()(SwsContext* scaler) const noexcept { sws_freeContext(scaler); }

Decoder::Decoder(std::string path) : path_(std::move(path)) {
  av_log_set_level(AV_LOG_ERROR);
  // With its protocol named, a path such as "10:30.mkv" is not mistaken for a URL.
  const std::string url = path_ == "-" ? "pipe:0" : "file:" + path_;
  AVFormatContext* opened = nullptr;
  check(avformat_open_input(&opened, url.c_str(), nullptr, nullptr));
  format_.reset(opened);
  check(avformat_find_stream_info(opened, nullptr));

  const AVCodec* decoder = nullptr;
  stream_ = av_find_best_stream(opened, AVMEDIA_TYPE_VIDEO, -1, -1, &decoder, 0);
  if (stream_ == AVERROR_STREAM_NOT_FOUND) throw std::runtime_error(path_ + " has no video");
  check(stream_);
  codec_ = owned(avcodec_alloc_context3(decoder));
  check(avcodec_parameters_to_context(codec_.get(), opened->streams[stream_]->codecpar));
  codec_->thread_count = 0;  // As many as help.
  check(avcodec_open2(codec_.get(), decoder, nullptr));
}

void Decoder::check(int status) const {
  if (status >= 0) return;
  std::array<char, AV_ERROR_MAX_STRING_SIZE> reason = {};
  av_strerror(status, reason.data(), reason.size());
  throw std::runtime_error(fmt::format("cannot read {}: {}", path_, reason.data()));
}

void Decoder::check_decoding(int status) {
  if (status != AVERROR_INVALIDDATA) return check(status);
  ++damaged_packets_;
}

void Decoder::feed() {
  const Owned<AVPacket> packet = owned(av_packet_alloc());
  const int status = av_read_frame(format_.get(), packet.get());
  if (status == AVERROR_EOF) return check_decoding(avcodec_send_packet(codec_.get(), nullptr));
  check(status);
  if (packet->stream_index == stream_)
    check_decoding(avcodec_send_packet(codec_.get(), packet.get()));
}

std::optional<Picture> Decoder::next() {
  Owned<AVFrame> frame = owned(av_frame_alloc());
  for (int status = 0; (status = avcodec_receive_frame(codec_.get(), frame.get())) < 0;) {
    if (status == AVERROR_EOF) return std::nullopt;
    status == AVERROR(EAGAIN) ? feed() : check_decoding(status);
  }

  if (!shape_) shape_ = shape_for(*frame);
  Picture picture{converted(std::move(frame)), {*shape_}};
  for (std::size_t index = 0; index < shape_->plane_count(); ++index) {
    picture.planes.planes[index] = {picture.owner->data[index], picture.owner->linesize[index]};
  }
  return picture;
}

Owned<AVFrame> Decoder::converted(Owned<AVFrame> decoded) {
  const AVPixelFormat wanted =
      shape_->format == clferry::PixelFormat::p010 ? AV_PIX_FMT_P010 : AV_PIX_FMT_NV12;
  if (decoded->format == wanted && shape_for(*decoded) == *shape_) return decoded;

  Owned<AVFrame> frame = owned(av_frame_alloc());
  frame->format = wanted;
  frame->width = static_cast<int>(shape_->width_pixels);
  frame->height = static_cast<int>(shape_->height_pixels);
  check(av_frame_get_buffer(frame.get(), 0));
  scaler_.reset(sws_getCachedContext(scaler_.release(), decoded->width, decoded->height,
                                     static_cast<AVPixelFormat>(decoded->format), frame->width,
                                     frame->height, wanted, SWS_BICUBIC, nullptr, nullptr,
                                     nullptr));
  if (!scaler_) throw std::runtime_error("FFmpeg cannot convert the pixel format of " + path_);
  check(sws_scale(scaler_.get(), decoded->data, decoded->linesize, 0, decoded->height, frame->data,
                  frame->linesize));
  return frame;
}

std::string Decoder::frame_rate() const {
  const AVRational rate = av_guess_frame_rate(format_.get(), format_->streams[stream_], nullptr);
  return rate.num > 0 ? fmt::format("{}/{}", rate.num, rate.den) : "25";
}

}  // namespace sharpen_video
