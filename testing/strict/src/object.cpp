#include "object.hpp"

#include <algorithm>
#include <unordered_map>

namespace clferry::strict {
namespace {

std::unordered_map<const void*, Object*>& objects_by_handle() {
  static auto* const objects = new std::unordered_map<const void*, Object*>;
  return *objects;
}

}  // namespace

Object::Object(void* handle) : handle_(handle) { objects_by_handle()[handle] = this; }

Object::~Object() { objects_by_handle().erase(handle_); }

void Object::retain() {
  if (references_++ == 0) self_while_referenced_ = shared_from_this();
}

bool Object::release() {
  if (references_ == 0) return false;
  if (--references_ == 0) {
    self_while_referenced_.reset();
    last_reference_gone();
  }
  return true;
}

std::shared_ptr<Object> Object::find(const void* handle) {
  const auto found = objects_by_handle().find(handle);
  return found == objects_by_handle().end() ? nullptr : found->second->shared_from_this();
}

std::vector<std::string> Object::describe_referenced() {
  std::vector<std::string> lines;
  for (const auto& [handle, object] : objects_by_handle()) {
    if (object->references_ == 0) continue;
    lines.push_back("an object from " + std::string(object->made_by_) +
                    " with a reference count of " + std::to_string(object->references_));
  }
  std::sort(lines.begin(), lines.end());
  return lines;
}

void refuse_handle(const void* handle, cl_int invalid) {
  if (handle != nullptr) {
    driver().report(Rule::dead_handle, std::string(current_call) +
                                           " was given a handle that is released or never existed");
  }
  throw Refusal{invalid};
}

}  // namespace clferry::strict
