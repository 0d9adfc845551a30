#include "fixture.hpp"
#include "temporary_file.hpp"

#ifdef __linux__
#include <sys/resource.h>
#include <sys/stat.h>
#endif

namespace clferry::test {
namespace {

class Files : public EngineTest {
 protected:
  void expect_round_trip() {
    const auto data = pattern<Bytes>(3 * kMiB + 7);
    const TemporaryFile file;
    const Buffer source = filled(data);
    const Buffer destination = engine.allocate(data.size() + 2);
    const BufferView part = destination.slice(2, data.size() - 4);
    Gate gate(engine);
    const Event written = engine.download_file(file.path, source, 1001, {gate.event()});
    const Event read = engine.upload_file(part, file.path, 1005, {written});
    EXPECT_FALSE(std::filesystem::exists(file.path));
    gate.open();
    read.wait();
    EXPECT_TRUE(contents<Bytes>(part) == Bytes(data.begin() + 4, data.end()));
    Bytes expected(1001);
    expected.insert(expected.end(), data.begin(), data.end());
    EXPECT_TRUE(file.read<Bytes>() == expected);
  }

  static ::testing::AssertionResult fails(const std::string& text, const Event& event) {
    return throws(ErrorCode::file, text, [&] { event.wait(); });
  }
};

TEST_F(Files, AreOpenedInTheirTurnAndCopiedAtAnyOffset) { expect_round_trip(); }

TEST_F(Files, NeedNoPinnedMemory) {
  engine = engine_with({.pinned_limit_bytes = 0, .log = LogLevel::error});
  expect_round_trip();
}

TEST_F(Files, AreNeverTruncated) {
  const TemporaryFile file(Bytes{1, 2, 3, 4, 5});
  engine.download_file(file.path, filled(Bytes{8, 9}), 1).wait();
  engine.download_file(file.path, {}).wait();
  EXPECT_EQ(file.read<Bytes>(), (Bytes{1, 8, 9, 4, 5}));

  const TemporaryFile empty;
  engine.download_file(empty.path, {}).wait();
  EXPECT_EQ(empty.read<Bytes>(), Bytes());
}

TEST_F(Files, ThatAreMissingOrShortAreNamedAndChangeNothing) {
  const Buffer buffer = filled(Bytes(10, 3));
  const TemporaryFile missing;
  const TemporaryFile short_file(Bytes(12));
  EXPECT_TRUE(fails("clferry \xc3\xa9t\xc3\xa9", engine.upload_file(buffer, missing.path)));
  EXPECT_TRUE(fails("cannot read", engine.upload_file({}, missing.path)));
  EXPECT_TRUE(
      fails("it has 12 bytes, but 13 are needed", engine.upload_file(buffer, short_file.path, 3)));
  EXPECT_TRUE(fails("cannot read", engine.upload_file(buffer, missing.path.parent_path())));
  EXPECT_TRUE(fails("cannot write", engine.download_file(missing.path / "inside", buffer)));
  EXPECT_TRUE(rejects("negative", [&] { return engine.upload_file(buffer, short_file.path, -1); }));
  EXPECT_TRUE(rejects("path is empty", [&] { return engine.upload_file(buffer, ""); }));
  EXPECT_EQ(contents<Bytes>(buffer), Bytes(10, 3));
}

TEST_F(Files, ThatShrinkUnderAStreamAreAnError) {
  const TemporaryFile file(pattern(100'000));
  const Event streamed = engine.stream(
      {.inputs = {input_file(file.path, 4)}, .max_chunk_elements = 1000}, [&](const Chunk&) {
        std::filesystem::resize_file(file.path, 200'000);
        return CL_SUCCESS;
      });
  EXPECT_TRUE(fails("it has 200000 bytes", streamed));
}

TEST_F(Files, ThatGrowBeforeAStreamStartsAreAnError) {
  const TemporaryFile file(pattern(100));
  Gate gate(engine);
  const Event written = engine.download_file(file.path, engine.allocate(800), 0, {gate.event()});
  const Event streamed = engine.stream({.inputs = {input_file(file.path, 4)}, .after = {written}},
                                       [](const Chunk&) { return CL_SUCCESS; });
  gate.open();
  EXPECT_TRUE(fails("it had 400 bytes when the stream was made, but has 800", streamed));
}

#ifdef __linux__
TEST_F(Files, ThatEndSoonerThanTheySayAreAnError) {
  EXPECT_TRUE(fails("/proc/self/stat: it ended before",
                    engine.upload_file(engine.allocate(kMiB), "/proc/self/stat")));
}

TEST_F(Files, ThatCannotGrowAreAnErrorAndRaiseNoSignal) {
  const Buffer buffer = filled(Bytes(2 * kMiB));
  EXPECT_TRUE(fails("cannot write /dev/full: No space", engine.download_file("/dev/full", buffer)));

  const TemporaryFile file;
  rlimit usual = {};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight = {kMiB, usual.rlim_max};
  setrlimit(RLIMIT_FSIZE, &tight);
  const auto result = fails("File too large", engine.download_file(file.path, buffer));
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_TRUE(result);
}

TEST_F(Files, ThatArePipesAreRefusedWithoutWaiting) {
  const TemporaryFile pipe;
  ASSERT_EQ(mkfifo(pipe.path.c_str(), 0600), 0);
  const Buffer buffer = filled(Bytes(1));
  EXPECT_TRUE(fails("a producer", engine.upload_file(buffer, pipe.path)));
  EXPECT_TRUE(fails("a consumer", engine.download_file(pipe.path, buffer)));
  EXPECT_TRUE(throws(ErrorCode::file, "length is unknown", [&] {
    return engine.stream({.inputs = {input_file("/proc/self/stat")}}, launch_triple);
  }));
}
#endif

}  // namespace
}  // namespace clferry::test
