// file: from a file in the page cache to the device, against plain DMA from pinned memory.

#include "harness/copies.hpp"
#include "harness/suite.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <memory>
#include <random>

namespace clferry::bench {
namespace {

/// A temporary file that holds `bytes`, and is in the page cache because it has just been written.
std::shared_ptr<const std::filesystem::path> cached_file(std::span<const std::byte> bytes) {
  std::shared_ptr<const std::filesystem::path> path(
      new std::filesystem::path(std::filesystem::temp_directory_path() /
                                fmt::format("clferry_bench.{}", std::random_device()())),
      [](const std::filesystem::path* file) {
        std::error_code ignored;
        std::filesystem::remove(*file, ignored);
        delete file;
      });
  std::ofstream file(*path, std::ios::binary);
  if (!file.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes)).flush())
    throw std::runtime_error("cannot write " + path->string() + "; set TMPDIR to a roomier folder");
  return path;
}

Comparison compare_file(Workbench& workbench, bool streams, std::size_t bytes) {
  const auto path = cached_file(workbench.host(Memory::ordinary).source.first(bytes));
  const Engine& engine = workbench.engine();
  const Buffer inbox = workbench.device().inbox;
  const auto keep_chunk = [inbox](const Chunk& chunk) {
    return clEnqueueCopyBuffer(chunk.queue, chunk.inputs[0], inbox.native(), 0, chunk.first,
                               chunk.count, 0, nullptr, nullptr);
  };
  const auto run = [=, &engine](std::size_t /*sample*/) {
    (streams ? engine.stream({.inputs = {input_file(*path)}}, keep_chunk)
             : engine.upload_file(inbox.slice(0, bytes), *path))
        .wait();
  };
  const auto check = [=, &workbench] { workbench.check_inbox(Api::clferry, 0, bytes); };
  return {.contenders = {{.name = "clferry", .run = run, .check = check},
                         copier(workbench, "pinned", Api::opencl, Memory::pinned, Direction::upload,
                                bytes, 1)},
          .bytes = bytes};
}

void add_file(Suite& suite) {
  const std::size_t bytes = suite.sizes({kGiB}).front();
  for (const bool streams : {false, true}) {
    suite.add(
        case_name("file", streams ? "stream" : "upload", bytes),
        [=, &workbench = suite.workbench()] { return compare_file(workbench, streams, bytes); });
  }
}

const Family kFile(add_file);

}  // namespace
}  // namespace clferry::bench
