#include "reader.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace clferry::trace {
namespace {

using Json = nlohmann::json;

/// Far beyond any clock, size or count, and still exact as an integer.
constexpr double kLargestNumber = 9e15;

/// The members of one event that matter here.
struct Members {
  std::string phase, name, category, argument_name;
  std::optional<double> engine, start, duration, bytes, chunk;
};

/// Receives the parser's tokens. The events are the objects in the outermost array, or in the
/// member "traceEvents" of the outermost object.
class EventParser final : public nlohmann::json_sax<Json> {
 public:
  EventParser(std::istream& in, const Handlers& handlers) : in_(in), handlers_(handlers) {}

  ReadOutcome outcome;
  bool has_engine = false;
  bool has_event = false;

  bool start_array(std::size_t /*size*/) override {
    if (depth_ == 0 || (depth_ == 1 && list_depth_ == 0 && key_ == "traceEvents"))
      list_depth_ = depth_ + 1;
    ++depth_;
    key_.clear();
    return true;
  }

  bool end_array() override {
    if (depth_-- == list_depth_) list_depth_ = 0;
    return true;
  }

  bool start_object(std::size_t /*size*/) override {
    ++depth_;
    if (is_at(kInEvent)) members_ = {};
    if (is_at(kInArguments)) in_arguments_ = key_ == "args";
    return true;
  }

  bool end_object() override {
    if (is_at(kInEvent)) finish_event();
    if (is_at(kInArguments)) in_arguments_ = false;
    --depth_;
    return true;
  }

  bool key(std::string& text) override {
    key_ = text;
    return true;
  }

  bool string(std::string& text) override {
    if (is_member("ph")) members_.phase = text;
    if (is_member("name")) members_.name = text;
    if (is_member("cat")) members_.category = text;
    if (is_argument("name")) members_.argument_name = text;
    return true;
  }

  bool number_integer(std::int64_t value) override { return number(static_cast<double>(value)); }
  bool number_unsigned(std::uint64_t value) override { return number(static_cast<double>(value)); }
  bool number_float(double value, const std::string& /*text*/) override { return number(value); }
  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool binary(Json::binary_t& /*value*/) override { return true; }

  bool parse_error(std::size_t /*position*/, const std::string& token,
                   const Json::exception& error) override {
    // The format lets the list end after a comma, with or without its bracket.
    const bool is_between_events = list_depth_ != 0 && depth_ == list_depth_;
    const bool is_at_end =
        in_.eof() || (is_between_events && token.ends_with(']') && (in_ >> std::ws).eof());
    outcome.is_cut_short = is_at_end && !is_between_events;
    if (!is_at_end) {
      // Of "[json.exception.parse_error.101] parse error at line 3, column 7: ...", only the place.
      const std::string_view message = error.what();
      const std::size_t place = message.find("line ");
      outcome.damage = place != std::string_view::npos
                           ? fmt::format("the text at {} is not JSON",
                                         message.substr(place, message.find(':', place) - place))
                           : "a number is out of range";
    }
    return false;
  }

 private:
  static constexpr int kInEvent = 1;
  static constexpr int kInArguments = 2;

  [[nodiscard]] bool is_at(int level) const {
    return list_depth_ != 0 && depth_ == list_depth_ + level;
  }
  [[nodiscard]] bool is_member(std::string_view name) const {
    return is_at(kInEvent) && key_ == name;
  }
  [[nodiscard]] bool is_argument(std::string_view name) const {
    return in_arguments_ && is_at(kInArguments) && key_ == name;
  }

  bool number(double value) {
    if (std::abs(value) > kLargestNumber) return true;
    if (is_member("pid")) members_.engine = value;
    if (is_member("ts")) members_.start = value;
    if (value < 0) return true;
    if (is_member("dur")) members_.duration = value;
    if (is_argument("bytes")) members_.bytes = value;
    if (is_argument("chunk")) members_.chunk = value;
    return true;
  }

  void finish_event() {
    const auto engine = static_cast<std::int64_t>(members_.engine.value_or(0));
    if (members_.phase == "M") {
      if (members_.name != "process_name") return;
      has_engine = true;
      return handlers_.on_engine(engine, members_.argument_name);
    }
    // Release 1.0 wrote no category, and named each event after it.
    const std::string_view wanted = members_.category.empty() ? members_.name : members_.category;
    const auto* const category =
        std::ranges::find(support::kCategories, wanted, [](auto each) { return to_string(each); });
    if (members_.phase != "X" || category == support::kCategories.end() || !members_.start ||
        !members_.duration) {
      ++outcome.ignored_events;
      return;
    }
    Event event = {engine,
                   *category,
                   members_.name,
                   *members_.start,
                   *members_.duration,
                   static_cast<std::uint64_t>(members_.bytes.value_or(0))};
    if (members_.chunk) event.chunk = static_cast<std::uint64_t>(*members_.chunk);
    has_event = true;
    handlers_.on_event(event);
  }

  std::istream& in_;
  const Handlers& handlers_;
  int depth_ = 0;
  int list_depth_ = 0;  ///< The depth inside the list of events; zero outside it.
  bool in_arguments_ = false;
  std::string key_;
  Members members_;
};

}  // namespace

ReadOutcome read_trace(std::istream& in, const Handlers& handlers) {
  if (in.peek() == std::istream::traits_type::eof()) throw std::runtime_error("it is empty");
  EventParser parser(in, handlers);
  Json::sax_parse(in, &parser);
  const ReadOutcome& outcome = parser.outcome;
  if (parser.has_event || (parser.has_engine && outcome.ignored_events == 0)) return outcome;
  if (!outcome.damage.empty()) throw std::runtime_error(outcome.damage);
  if (outcome.ignored_events != 0) {
    throw std::runtime_error(fmt::format(
        R"(none of its {} events has a category of clferry's, and numbers for "ts" and "dur")",
        outcome.ignored_events));
  }
  throw std::runtime_error(outcome.is_cut_short ? "it ends before its first event"
                                                : "it has no list of events");
}

}  // namespace clferry::trace
