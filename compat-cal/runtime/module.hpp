#pragma once

#include "function.hpp"
#include "resource.hpp"
#include "sampler_state.hpp"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace clferry::cal {

/// What a CALname stands for, and what is bound to it.
struct Name {
  std::string text;
  CALmem mem = 0;
  std::optional<SamplerState> sampler;  ///< Set if it names a sampler.
  std::shared_ptr<Resource> builtin;    ///< Set where the runtime supplies the memory.
};

/// What a CALfunc stands for.
struct Entry {
  std::shared_ptr<Function> function;
  std::vector<std::shared_ptr<Name>> bindings;  ///< Parallel to `Interface::bindings`.
  std::vector<std::shared_ptr<Name>> samplers;  ///< Parallel to `Interface::samplers`.
};

/// A loaded image. Its entries share its names.
struct Module {
  /// Slow: runs outside the runtime's lock.
  Module(const std::shared_ptr<Device>& device, const Object& object);

  std::vector<std::shared_ptr<Entry>> entries;
  std::vector<std::shared_ptr<Name>> names;

  /// Parallel to the above, once a context has the module.
  std::vector<CALfunc> entry_handles;
  std::vector<CALname> name_handles;

  /// Both throw a `Refusal` that lists what there is. "main" also finds a sole entry of any name.
  [[nodiscard]] CALfunc find_entry(const std::string& text) const;
  [[nodiscard]] CALname find_name(const std::string& text) const;
};

}  // namespace clferry::cal
