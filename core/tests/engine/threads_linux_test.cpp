// The engine's threads.

#include "fixture.hpp"

#include <sched.h>

#include <filesystem>
#include <fstream>
#include <thread>

namespace clferry::test {
namespace {

class Threads : public EngineTest {
 protected:
  /// How many processors each thread of this name may run on.
  static std::vector<int> processors_of(const std::string& name) {
    std::vector<int> counts;
    for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
      std::string own_name;
      std::getline(std::ifstream(task.path() / "comm"), own_name);
      cpu_set_t mask;
      if (own_name == name &&
          sched_getaffinity(std::stoi(task.path().filename()), sizeof mask, &mask) == 0)
        counts.push_back(CPU_COUNT(&mask));
    }
    return counts;
  }

  /// Copies until `count` copy threads have shown up under their name.
  static void use_copy_threads(const Engine& user, std::size_t count) {
    const Words source = pattern(4 * kMiB);
    Words destination(source.size());
    do {
      // Only rows with gaps get all the threads that an engine may use.
      user.copy_host_rect({destination.data(), 4096}, {source.data(), 4096}, {4092, 4096}).wait();
    } while (processors_of("clferry-copy").size() < count);
    EXPECT_EQ(destination[1024], source[1024]);
  }
};

TEST_F(Threads, AreSharedByEnginesAndDoNotInheritABindingToOneCore) {
  cpu_set_t all;
  ASSERT_EQ(sched_getaffinity(0, sizeof all, &all), 0);
  if (CPU_COUNT(&all) < 2) GTEST_SKIP() << "this process has one processor";
  const std::size_t threads = std::max<std::size_t>(processors_of("clferry-copy").size(), 2) + 1;
  const Options options{.threads = static_cast<unsigned>(threads)};
  cpu_set_t one = {};
  CPU_SET(sched_getcpu(), &one);
  ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
  const Engine bound = engine_with(options);
  use_copy_threads(bound, threads);
  ASSERT_EQ(sched_setaffinity(0, sizeof all, &all), 0);

  use_copy_threads(engine_with(options), threads);
  EXPECT_EQ(processors_of("clferry-copy").size(), threads);
  for (const char* name : {"clferry-copy", "clferry-driver"})
    EXPECT_THAT(processors_of(name), testing::Each(testing::Gt(1))) << name;
}

TEST_F(Threads, ThatCannotStartAreAnErrorOfTheLibrary) {
  pthread_attr_t usual;
  pthread_attr_t impossible;
  ASSERT_EQ(pthread_getattr_default_np(&usual), 0);
  pthread_attr_init(&impossible);
  pthread_attr_setstacksize(&impossible, SIZE_MAX / 8 * 7);
  ASSERT_EQ(pthread_setattr_default_np(&impossible), 0);
  const auto open = [] { return engine_with({}); };
  EXPECT_TRUE(throws(ErrorCode::out_of_memory, "cannot start the thread", open));
  Words words(1);
  EXPECT_TRUE(throws(ErrorCode::out_of_memory, "cannot start the thread", [&] {
    engine.stream({.inputs = {words}}, [](const Chunk&) { return CL_SUCCESS; }).wait();
  }));
  pthread_setattr_default_np(&usual);
  pthread_attr_destroy(&impossible);
  pthread_attr_destroy(&usual);
}

}  // namespace
}  // namespace clferry::test
