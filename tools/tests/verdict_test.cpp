// What `clferry check` says of machines that are only described.

#include "../check/verdict.hpp"
#include "../check/report.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <array>

namespace clferry::check {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

/// Starts as a server with a PCIe 5 x16 card, in which all is well.
class Machine : public ::testing::Test {
 protected:
  /// Sets all the rates to what a sound machine with this link gets.
  void set_link(PciLink link) {
    result.pci.link = link;
    const double rate = 0.85 * link.bytes_per_second();
    measured.pinned = Rates{rate, rate, 1.6 * rate};
    measured.engine = {0.9 * rate, 0.9 * rate, 1.2 * rate};
    measured.driver = {std::min(6e9, rate), std::min(11e9, rate), std::min(14e9, rate)};
  }

  void SetUp() override { set_link({5, 16}); }

  [[nodiscard]] Verdict verdict() {
    result.measured = measured;
    return judge(result);
  }

  [[nodiscard]] std::vector<std::string_view> ids() {
    std::vector<std::string_view> found;
    for (const Finding& finding : verdict().findings) found.push_back(finding.id);
    return found;
  }

  [[nodiscard]] std::string first_finding() {
    const Finding finding = verdict().findings.at(0);
    return finding.observation + " " + finding.advice;
  }

  Result result = {
      .device = {.name = "Card", .kind = DeviceKind::discrete_gpu},
      .cores = 16,
      .pci = {
          .address = "0000:3b:00.0", .device_limit = PciLink{5, 16}, .slot_limit = PciLink{5, 16}}};
  Measurements measured = {.copy_bytes = 1 << 28,
                           .core_copy_rate = 6.5e9,
                           .upload_overlap = 0.97,
                           .download_overlap = 0.95};
};

TEST_F(Machine, ThatFillsItsLinkIsHealthy) {
  EXPECT_EQ(verdict().health, Health::healthy);
  EXPECT_THAT(ids(), ElementsAre());
  EXPECT_THAT(text_report(result), HasSubstr("PCIe 5 x16 (63.0 GB/s raw), at 0000:3b:00.0\n"));
}

TEST_F(Machine, WithALinkAtHalfItsWidthIsToldWhetherTheSlotIsTheCause) {
  set_link({5, 8});
  EXPECT_EQ(verdict().health, Health::slow);
  EXPECT_THAT(ids(), ElementsAre("narrow_link"));
  EXPECT_THAT(first_finding(), AllOf(HasSubstr("8 of the device's 16 lanes"), HasSubstr("Reseat")));
  result.pci.slot_limit = {5, 8};
  EXPECT_THAT(first_finding(), AllOf(HasSubstr("wider slot"), Not(HasSubstr("Reseat"))));
}

TEST_F(Machine, WithAnOlderGenerationIsToldWhetherTheSlotIsTheCause) {
  set_link({3, 16});
  EXPECT_THAT(ids(), ElementsAre("slow_generation"));
  EXPECT_THAT(first_finding(), HasSubstr("firmware"));
  result.pci.slot_limit = {3, 16};
  EXPECT_THAT(first_finding(), HasSubstr("the slot's best"));
}

TEST_F(Machine, WhoseLinkIsNotKnownIsNeverCalledHealthyOrSlowForIt) {
  set_link({1, 1});
  result.pci = {};
  EXPECT_EQ(verdict().health, Health::no_fault_found);
  EXPECT_THAT(ids(), ElementsAre("link_unknown"));
  EXPECT_THAT(json_report(std::array{result}), HasSubstr(R"("link": null)"));
}

TEST_F(Machine, ThatIsFasterThanItsReportedLinkIsNotBlamedForThatLink) {
  result.pci.link = {1, 16};
  EXPECT_EQ(verdict().health, Health::no_fault_found);
  EXPECT_THAT(ids(), ElementsAre("link_misreported"));
}

TEST_F(Machine, WithSlowPinnedCopiesHearsOfNumaOnlyIfThatCanBeTheCause) {
  measured.pinned = Rates{53e9, 25e9, 70e9};
  result.pci.numa_node = 1;
  EXPECT_THAT(ids(), ElementsAre("link_not_filled"));
  EXPECT_THAT(first_finding(),
              AllOf(HasSubstr("downloads get 25.0 GB/s, 40%"), Not(HasSubstr("numactl"))));
  result.pci.runs_on_other_nodes = true;
  EXPECT_THAT(first_finding(), HasSubstr("numactl --cpunodebind=1 --membind=1"));
}

TEST_F(Machine, WithSlowStagingIsToldWhetherCoresAreShort) {
  measured.engine = {12e9, 17e9, 20e9};
  EXPECT_THAT(ids(), ElementsAre("slow_staging"));
  result.cores = 2;
  EXPECT_THAT(ids(), ElementsAre("too_few_cores"));
  EXPECT_THAT(first_finding(), HasSubstr("needs at least 9, and this process has 2"));
  measured.engine.down = 5e9;
  EXPECT_THAT(ids(), ElementsAre("driver_is_faster", "too_few_cores"));
}

TEST_F(Machine, WithoutOverlapIsAtFaultUnlessItIsKeptToOneQueue) {
  measured.download_overlap = 0.1;
  EXPECT_THAT(ids(), ElementsAre("no_overlap"));
  EXPECT_THAT(first_finding(), HasSubstr("Downloads hardly overlap"));
  result.device.queues = QueueMode::single;
  EXPECT_THAT(ids(), ElementsAre("single_queue"));
  EXPECT_EQ(verdict().health, Health::healthy);
}

TEST_F(Machine, WithOneCopyEngineGetsANoteAndStaysHealthy) {
  measured.pinned = Rates{53e9, 53e9, 54e9};
  EXPECT_THAT(ids(), ElementsAre("one_direction_at_a_time"));
  EXPECT_EQ(verdict().health, Health::healthy);
}

TEST_F(Machine, ThatCannotPinIsNotJudgedByPinnedRates) {
  measured.pinned.reset();
  EXPECT_THAT(ids(), ElementsAre("no_pinned_memory"));
  EXPECT_THAT(first_finding(), HasSubstr("CLFERRY_PINNED_LIMIT"));
  result.driver_can_pin = false;
  EXPECT_THAT(first_finding(), AllOf(HasSubstr("This driver"), Not(HasSubstr("LIMIT"))));
}

TEST_F(Machine, OnWhichStagingIsTurnedOffIsNotBlamedForSlowStaging) {
  measured.engine = measured.driver;
  result.device.route.path = Path::driver;
  EXPECT_THAT(ids(), ElementsAre("staging_is_off"));
}

TEST_F(Machine, ThatSharesMemoryHasNoLinkToJudge) {
  result.device.shares_host_memory = true;
  measured.upload_overlap = 0;
  EXPECT_THAT(ids(), ElementsAre("shared_memory"));
  EXPECT_THAT(text_report(result), Not(HasSubstr("PCIe")));
}

TEST_F(Machine, ThatReturnsWrongBytesHasFailed) {
  result.has_wrong_bytes = true;
  const Verdict failed = judge(result);
  EXPECT_EQ(failed.health, Health::failed);
  EXPECT_EQ(failed.findings.at(0).id, "wrong_bytes");
}

}  // namespace
}  // namespace clferry::check
