// Dumping, replacing and comparing kernels.

#include "fixture.hpp"
#include "temporary_file.hpp"

#include <bit>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <limits>
#include <set>

namespace clferry::cal::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::Not;

/// The CRC-64 of `kAddConstantIl`, as `xz` computes it. It must not change between releases.
const std::string kAddName = "kernel_b12134fb6228";

/// `kAddConstantIl` by hand for one channel, with a further term.
std::string add_by_hand(const std::string& term) {
  return "kernel void add(global uint* o0, global const uint* i0, uint4 i0_shape, constant uint* "
         "cb0) {"
         "  const uint x = get_global_id(0), y = get_global_id(1), at = y * i0_shape.z + x;"
         "  o0[at] = i0[at] + cb0[0] + (" +
         term + "); }";
}

class CalPorting : public CalTest {
 protected:
  void SetUp() override {
    folder = clferry::test::TemporaryFile().path;
    fs::create_directory(folder);
  }

  void TearDown() override {
    CalTest::TearDown();
    fs::remove_all(folder);
  }

  /// Starts CAL afresh, with `variable` naming the folder.
  void start_with(const char* variable) {
    calShutdown();
    setting_.reset();
    setting_.emplace(variable, folder.string());
    start();
  }

  [[nodiscard]] std::set<std::string> file_names() const {
    std::set<std::string> names;
    for (const auto& entry : fs::directory_iterator(folder))
      names.insert(entry.path().filename().string());
    return names;
  }

  [[nodiscard]] std::string text_of(const std::string& file_name) const {
    std::ifstream file(folder / file_name);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  void save(const std::string& file_name, const std::string& text) const {
    std::ofstream(folder / file_name) << text;
  }

  /// Adds `addend` to 70 x 3 elements with `kAddConstantIl`, and keeps what went to standard error.
  Words add(const Words& words, std::uint32_t addend, Kind kind = Kind::local,
            Format format = kUint1) {
    const CALuint width = kind == Kind::created ? 64 : 70;
    const Program program = load(kAddConstantIl);
    const Surface out = make(kind, width, 3, format);
    bind(program, {{"i0", make_with(words, kind, width, 3, format)},
                   {"cb0", make_with(Words{addend}, Kind::remote, 1, 1)},
                   {"o0", out}});
    const CALdomain domain = {0, 0, width, 3};
    CALevent event = 0;
    testing::internal::CaptureStderr();
    result = calCtxRunProgram(&event, context, program.func, &domain);
    printed = testing::internal::GetCapturedStderr();
    return out.read();
  }

  fs::path folder;
  const Words data = pattern(70 * 3, 1);
  CALresult result = CAL_RESULT_OK;
  std::string printed;

 private:
  std::optional<ScopedVariable> setting_;
};

TEST_F(CalPorting, ADumpHasTheIlAndOpenClCForWhatWasBound) {
  start_with("CLFERRY_CAL_DUMP");
  EXPECT_EQ(add(data, 5), plus(data, 5));
  EXPECT_THAT(file_names(), ElementsAre(kAddName + ".cl", kAddName + ".il"));
  EXPECT_EQ(text_of(kAddName + ".il"), kAddConstantIl);
  EXPECT_THAT(text_of(kAddName + ".cl"),
              AllOf(HasSubstr("a domain of 70 x 3 at (0, 0)"), HasSubstr("void " + kAddName + "("),
                    HasSubstr("o0: 70 x 3 of UNORM_INT32_1 (UINT_1), pitch 128")));

  start_with("CLFERRY_CAL_REPLACE");
  EXPECT_EQ(add(data, 6), plus(data, 6));
  EXPECT_THAT(printed, HasSubstr("replaced by"));
}

TEST_F(CalPorting, ADumpKeepsAnEditedFile) {
  save(kAddName + ".cl", add_by_hand("0"));
  start_with("CLFERRY_CAL_DUMP");
  add(data, 5);
  EXPECT_EQ(text_of(kAddName + ".cl"), add_by_hand("0"));
  EXPECT_EQ(file_names().size(), 2U);
}

TEST_F(CalPorting, OtherFormatsAreRefusedUntilTheyHaveAFileOfTheirOwn) {
  const Words wide = pattern(4 * 70 * 3, 2);
  start_with("CLFERRY_CAL_DUMP");
  add(data, 5);
  start_with("CLFERRY_CAL_REPLACE");
  add(wide, 5, Kind::local, kUint4);
  EXPECT_THAT(result, Refused(CAL_RESULT_ERROR,
                              "i0 as UNORM_INT32_1 (UINT_1), and the resource "
                              "bound there is UNORM_INT32_4 (UINT_4)"));
  EXPECT_THAT(printed, HasSubstr(kAddName + ".cl was made for"));

  start_with("CLFERRY_CAL_DUMP");
  add(wide, 5, Kind::local, kUint4);
  EXPECT_EQ(file_names().size(), 3U);
  start_with("CLFERRY_CAL_REPLACE");
  EXPECT_EQ(add(wide, 5, Kind::local, kUint4), plus(wide, 5));
  EXPECT_THAT(printed, HasSubstr(kAddName + "_"));
  EXPECT_EQ(add(data, 5), plus(data, 5));
}

TEST_F(CalPorting, AnotherGroupSizeIsRefused) {
  const auto launch = [&](CALuint threads) {
    const Program program =
        load("il_cs_2_0\ndcl_num_thread_per_group 64\nmov g[vAbsTidFlat.x], r0.1111\nend\n");
    bind(program, {{"g[]", make(Kind::local, 64, 1, kUint4)}});
    CALprogramGrid grid = {program.func, {threads, 1, 1}, {1, 1, 1}, 0};
    CALevent event = 0;
    return calCtxRunProgramGrid(&event, context, &grid);
  };
  start_with("CLFERRY_CAL_DUMP");
  ok(launch(64));
  start_with("CLFERRY_CAL_REPLACE");
  ok(launch(64));
  EXPECT_THAT(launch(32), AllOf(Refused(CAL_RESULT_ERROR, "made for 'groups of 64 x 1 x 1"),
                                Refused(CAL_RESULT_ERROR, "has 'groups of 32 x 1 x 1")));
}

TEST_F(CalPorting, ATranslationGivenToTheCompilerIsRefusedOtherFormatsToo) {
  start_with("CLFERRY_CAL_DUMP");
  add(data, 5);
  const Program program = load(text_of(kAddName + ".cl"), CAL_LANGUAGE_OPENCL_C);
  const Surface bytes = make(Kind::local, 70, 3, {CAL_FORMAT_UBYTE_1, 1});
  bind(program, {{"i0", make(Kind::local, 70, 3)}, {"cb0", bytes}, {"o0", bytes}});
  EXPECT_THROW(run(program, {0, 0, 70, 3}), std::runtime_error);
  EXPECT_THAT(calGetErrorString(), AllOf(HasSubstr("o0 as UNORM_INT32_1"), HasSubstr("UBYTE_1")));
}

TEST_F(CalPorting, DomainParametersReachAReplacement) {
  const auto interpolate = [&] {
    const Program program =
        load("il_ps_2_0\ndcl_input_interp(linear) v0\ndcl_output_generic o0\nmov o0, v0\nend\n");
    const Surface out = make(Kind::local, 2, 2, kFloat2);
    bind(program, {{"o0", out}});
    CALdomainparam params = {};
    params.param0 = {{10, 20, 0, 0}, {10, 28, 0, 0}, {14, 28, 0, 0}};
    const CALdomain domain = {0, 0, 2, 2};
    CALevent event = 0;
    ok(extension<PFNCALCTXRUNPROGRAMPARAMS>(CAL_EXT_DOMAIN_PARAMS, "calCtxRunProgramParams")(
        &event, context, program.func, &domain, &params));
    return out.read<float>();
  };
  for (const char* variable : {"CLFERRY_CAL_DUMP", "CLFERRY_CAL_REPLACE"}) {
    start_with(variable);
    EXPECT_EQ(interpolate(), (Floats{11, 22, 13, 22, 11, 26, 13, 26})) << variable;
  }
}

TEST_F(CalPorting, IlThatDoesNotCompileIsDumpedAndNamed) {
  start_with("CLFERRY_CAL_DUMP");
  const char* const source = "il_ps_2_0\n; ../../name\nfrobnicate r0\nend\n";
  CALobject object = nullptr;
  EXPECT_EQ(calclCompile(&object, CAL_LANGUAGE_IL, source, CAL_TARGET_CYPRESS), CAL_RESULT_ERROR);
  ASSERT_EQ(file_names().size(), 1U);
  const std::string file_name = *file_names().begin();
  EXPECT_EQ(text_of(file_name), source);
  EXPECT_THAT(calclGetErrorString(),
              AllOf(HasSubstr("3:1:"), HasSubstr((folder / file_name).string())));
}

TEST_F(CalPorting, AFolderThatCannotBeUsedFailsCalInit) {
  save("file", "");
  for (const char* variable : {"CLFERRY_CAL_DUMP", "CLFERRY_CAL_REPLACE", "CLFERRY_CAL_COMPARE"}) {
    const ScopedVariable setting(variable, (folder / "file").string());
    EXPECT_THAT(calInit(), AllOf(Refused(CAL_RESULT_ERROR, variable),
                                 Refused(CAL_RESULT_ERROR, "Not a directory")));
  }
}

TEST_F(CalPorting, AFailedDumpIsOneErrorAndTheProgramGoesOn) {
  start_with("CLFERRY_CAL_DUMP");
  fs::remove(folder);
  EXPECT_EQ(add(data, 5), plus(data, 5));
  EXPECT_THAT(printed, HasSubstr("cannot write " + (folder / kAddName).string()));
  add(data, 5, Kind::local, kFloat1);
  EXPECT_THAT(printed, Not(HasSubstr("cannot write")));
}

TEST_F(CalPorting, AReplacementRunsInPlaceOfTheIl) {
  // As an editor on Windows saves it.
  save(kAddName + ".cl", "\xEF\xBB\xBF// Mine.\r\n" + add_by_hand("1000") + "\r\n");
  start_with("CLFERRY_CAL_REPLACE");
  for (const Kind kind : {Kind::local, Kind::remote})
    EXPECT_EQ(add(data, 5, kind), plus(data, 1005)) << name_of(kind) << printed;
}

TEST_F(CalPorting, ABadReplacementIsRefusedWithItsFileAndTheCause) {
  for (const auto& [source, cause] :
       {std::pair{add_by_hand("misspelt"), "misspelt"},
        {"kernel void k(global int* o1) {}", "'o1' is no name that the IL uses; those are: i0, o0"},
        {"kernel void a(global int* o0) {} kernel void b(global int* o0) {}", "2 kernels"},
        {"", "kernel_"}}) {
    save(kAddName + ".cl", source);
    start_with("CLFERRY_CAL_REPLACE");
    add(data, 5);
    EXPECT_THAT(result, Refused(CAL_RESULT_ERROR, cause));
    EXPECT_THAT(printed,
                AllOf(HasSubstr((folder / (kAddName + ".cl")).string()), HasSubstr(cause)));
  }
}

TEST_F(CalPorting, AComparisonKeepsTheIlsResultAndReportsTheFirstDifference) {
  save(kAddName + ".cl", add_by_hand("cb0[0] == 7 && y > 0 && x > 60"));
  start_with("CLFERRY_CAL_COMPARE");
  EXPECT_EQ(add(data, 5), plus(data, 5));
  EXPECT_THAT(printed, HasSubstr(kAddName + ": launch 1 is identical"));
  EXPECT_EQ(add(data, 6, Kind::remote), plus(data, 6));
  EXPECT_EQ(printed, "");

  EXPECT_EQ(add(Words(64 * 3, 100), 7, Kind::created), Words(64 * 3, 107));
  EXPECT_THAT(printed, HasSubstr("launch 3 differs: o0 at x 61, y 1 is 107 from the IL and 108 "
                                 "from the file; 6 of its elements differ"));
}

TEST_F(CalPorting, AComparedReplacementCannotHarmTheProgramsData) {
  save(kAddName + ".cl", "kernel void k(global uint* i0) { i0[0] = 0; }");
  start_with("CLFERRY_CAL_COMPARE");
  EXPECT_EQ(add(data, 5), plus(data, 5));
  EXPECT_THAT(printed, HasSubstr("i0 at x 0, y 0"));
}

}  // namespace
}  // namespace clferry::cal::test
