#include "ported_function.hpp"

#include "assumptions.hpp"
#include "dump.hpp"
#include "entry_point.hpp"
#include "replacement.hpp"
#include "report.hpp"

#include <clferry/log.hpp>

#include <exception>
#include <list>
#include <mutex>
#include <utility>

namespace clferry::cal {
namespace {

class PortedFunction final : public Function {
 public:
  PortedFunction(std::shared_ptr<Function> translated, const Engine& engine,
                 const std::string& source, KernelFolders folders)
      : translated_(std::move(translated)),
        engine_(engine),
        kernel_{translated_->label(), source, il::Program::compile(source)},
        folders_(std::move(folders)) {}

  [[nodiscard]] const std::string& name() const override { return translated_->name(); }
  [[nodiscard]] const std::string& label() const override { return translated_->label(); }
  [[nodiscard]] const il::Interface& interface() const override { return translated_->interface(); }

  /// A replacement may leave elements alone that the IL would write.
  [[nodiscard]] bool overwrites(const il::Launch& launch, std::size_t binding) const override {
    return !folders_.replace && translated_->overwrites(launch, binding);
  }

  Dispatch plan(il::ShaderKind kind, const il::Launch& launch) override {
    Dispatch dispatch = translated_->plan(kind, launch);
    if (dispatch.range.empty()) return dispatch;

    // Whether constants can travel as arguments depends on timing, so files never take them so.
    il::Launch with_buffers = launch;
    for (il::Surface& surface : with_buffers.surfaces) surface.contents = {};
    il::LaunchPlan plan = il::plan_launch(kernel_.program, with_buffers);
    if (!plan.variant.interpolants) with_buffers.interpolants.reset();

    const Seen* const seen = find(plan.variant);
    if (seen == nullptr) {
      dispatch.build = [this, with_buffers, plan] { see(with_buffers, plan); };
      return dispatch;
    }
    if (seen->error) std::rethrow_exception(seen->error);
    if (!seen->replacement) return dispatch;
    Dispatch replaced = seen->replacement->plan(with_buffers, plan.range);
    if (folders_.replace) return replaced;
    dispatch.compared = std::make_shared<ComparedDispatch>(
        ComparedDispatch{std::move(replaced), seen->replacement});
    return dispatch;
  }

 private:
  /// A variant that has been dumped, and looked for among the replacements.
  struct Seen {
    il::Variant variant;
    std::shared_ptr<Replacement> replacement = nullptr;
    std::exception_ptr error = nullptr;  ///< Why its replacement cannot be used.
  };

  const Seen* find(const il::Variant& variant) {
    const std::lock_guard lock(seen_mutex_);
    const auto found = std::ranges::find(seen_, variant, &Seen::variant);
    return found != seen_.end() ? &*found : nullptr;
  }

  void see(const il::Launch& launch, const il::LaunchPlan& plan) {
    const std::lock_guard reading(files_mutex_);
    if (find(plan.variant) != nullptr) return;
    if (folders_.dump) dump(*folders_.dump, kernel_, launch, plan);

    Seen seen{plan.variant};
    try {
      if (const auto& folder = folders_.replacements())
        seen.replacement = Replacement::find(*folder, engine_, kernel_, plan.variant);
      if (seen.replacement && folders_.replace) report_replacement(seen.replacement->file());
    } catch (const std::exception& error) {
      // The person who edited the file must hear of this, and many programs show no CAL error.
      log(LogLevel::error, error.what());
      seen.error = std::current_exception();
    }
    const std::lock_guard lock(seen_mutex_);
    seen_.push_back(std::move(seen));
  }

  const std::shared_ptr<Function> translated_;
  const Engine& engine_;
  const IlKernel kernel_;
  const KernelFolders folders_;

  std::mutex files_mutex_;  ///< Apart from the next, so that a build holds up no launch.
  std::mutex seen_mutex_;
  std::list<Seen> seen_;
};

}  // namespace

std::shared_ptr<Function> with_porting_tools(std::shared_ptr<Function> translated,
                                             const Engine& engine, const std::string& source,
                                             const KernelFolders& folders) {
  return std::make_shared<PortedFunction>(std::move(translated), engine, source, folders);
}

}  // namespace clferry::cal
