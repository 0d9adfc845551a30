// Launches over a domain or a grid.

#include "extension_procs.hpp"
#include "launch.hpp"
#include "runtime.hpp"

#include <bit>
#include <span>
#include <tuple>

using namespace clferry;
using namespace clferry::cal;

namespace {

/// AMD's private flag for a CALprogramGrid that is the start of a larger struct.
constexpr CALuint kExtendedGridFlag = 1U << 30;

LaunchRequest domain_request(CALfunc func, const CALdomain* domain) {
  require_pointer(domain, "domain");
  return {func,
          il::ShaderKind::pixel,
          {.domain = {domain->x, domain->y, domain->width, domain->height}}};
}

LaunchRequest grid_request(const CALprogramGrid& grid) {
  // Other bits are let pass: programs leave this field uninitialised.
  if (grid.flags == kExtendedGridFlag) {
    refuse(CAL_RESULT_NOT_SUPPORTED,
           "flag {:#x} asks for a CALprogramGridExtended, which is not supported; pass flags of 0",
           grid.flags);
  }
  const auto size = [](const CALdomain3D& extent) {
    return il::Size3{extent.width, extent.height, extent.depth};
  };
  return {grid.func,
          il::ShaderKind::compute,
          {.group_size = size(grid.gridBlock), .group_count = size(grid.gridSize)}};
}

/// Binds a request until nothing that it needs is missing, and gives the result to `use`.
template <class Use>
void when_prepared(Call& call, CALcontext ctx, const LaunchRequest& request, const Use& use) {
  for (;;) {
    BoundLaunch launch(call.context_for_command(ctx), request);
    if (launch.prepare(call)) return use(launch);
  }
}

CALevent run_all(Call& call, CALcontext ctx, std::span<const LaunchRequest> requests) {
  Submission& submission = call.submission();
  submission.description = "launch";
  submission.stays_on_device = true;
  // Even an empty command takes a place in the event queue, which this keeps short.
  if (requests.empty()) std::ignore = call.context_for_command(ctx);
  // No launch of an array runs unless all can.
  if (requests.size() > 1) {
    for (const LaunchRequest& request : requests)
      when_prepared(call, ctx, request, [](const BoundLaunch&) {});
  }
  // Each is bound in its turn, because it may write the constants of the next.
  for (const LaunchRequest& request : requests) {
    if (call->folders.compare)
      when_prepared(call, ctx, request, [&](BoundLaunch& launch) { launch.compare(call); });
    when_prepared(call, ctx, request, [&](BoundLaunch& launch) { launch.submit(submission); });
  }
  return call.issue(ctx);
}

/// `make_requests()` gives a range of requests.
template <class MakeRequests>
CALresult launch_entry(const char* function, CALevent* event, CALcontext ctx,
                       const MakeRequests& make_requests) {
  clear(event);
  return entry(function, [&](Call& call) {
    require_pointer(event, "event");
    *event = run_all(call, ctx, make_requests());
  });
}

}  // namespace

CALresult CALAPIENTRY calCtxRunProgram(CALevent* event, CALcontext ctx, CALfunc func,
                                       const CALdomain* domain) {
  return launch_entry(__func__, event, ctx,
                      [&] { return std::array{domain_request(func, domain)}; });
}

CALresult CALAPIENTRY cal::calCtxRunProgramParams(CALevent* event, CALcontext ctx, CALfunc func,
                                                  const CALdomain* domain,
                                                  const CALdomainparam* params) {
  return launch_entry(__func__, event, ctx, [&] {
    std::array requests{domain_request(func, domain)};
    require_pointer(params, "params");
    requests[0].shape.interpolants = std::bit_cast<std::array<il::Interpolant, 8>>(*params);
    return requests;
  });
}

CALresult CALAPIENTRY calCtxRunProgramGrid(CALevent* event, CALcontext ctx,
                                           CALprogramGrid* pProgramGrid) {
  return launch_entry(__func__, event, ctx, [&] {
    require_pointer(pProgramGrid, "pProgramGrid");
    return std::array{grid_request(*pProgramGrid)};
  });
}

CALresult CALAPIENTRY calCtxRunProgramGridArray(CALevent* event, CALcontext ctx,
                                                CALprogramGridArray* pGridArray) {
  return launch_entry(__func__, event, ctx, [&] {
    require_pointer(pGridArray, "pGridArray");
    if (pGridArray->num > 0) require_pointer(pGridArray->gridArray, "gridArray");
    std::vector<LaunchRequest> requests;
    for (const CALprogramGrid& grid : std::span(pGridArray->gridArray, pGridArray->num))
      requests.push_back(grid_request(grid));
    return requests;
  });
}
