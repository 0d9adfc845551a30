#include <clferry/version.hpp>

namespace clferry {

std::string_view version() noexcept { return CLFERRY_VERSION; }

}  // namespace clferry
