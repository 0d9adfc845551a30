#include <algorithm>

#include "analysis/analysis.hpp"

// Values and points of control are nodes of a graph, with an edge from each to what depends on it.
// Whatever a thread id reaches is divergent. A lane has a node for each write, seen by the reads
// in the same straight run of code, and one node for all that other runs leave in it. That is
// cruder than SSA, but linear, and a wrong "divergent" costs only speed.

namespace clferry::il {
namespace {

using Node = std::uint32_t;
constexpr Node kDivergent = 0;
constexpr Node kUniform = 1;
constexpr std::array kJumps{Form::break_jump, Form::continue_jump, Form::return_jump};

bool ends_jump(Form block, Form jump) {
  if (jump == Form::return_jump) return block == Form::begin_call;
  return block == Form::loop || (block == Form::switch_block && jump == Form::break_jump);
}

class DependenceGraph {
 public:
  Node add() {
    first_edge_.push_back(kNoEdge);
    return static_cast<Node>(first_edge_.size() - 1);
  }

  void connect(Node cause, Node effect) {
    if (cause == kUniform) return;
    edges_.push_back({effect, first_edge_[cause]});
    first_edge_[cause] = static_cast<std::uint32_t>(edges_.size() - 1);
  }

  Node join(Node a, Node b) {
    const Node joined = add();
    connect(a, joined);
    connect(b, joined);
    return joined;
  }

  [[nodiscard]] std::vector<bool> reached_from(Node start) const {
    std::vector<bool> reached(first_edge_.size());
    reached[start] = true;
    for (std::vector<Node> waiting{start}; !waiting.empty();) {
      const Node node = waiting.back();
      waiting.pop_back();
      for (std::uint32_t edge = first_edge_[node]; edge != kNoEdge; edge = edges_[edge].next) {
        if (reached[edges_[edge].effect]) continue;
        reached[edges_[edge].effect] = true;
        waiting.push_back(edges_[edge].effect);
      }
    }
    return reached;
  }

 private:
  static constexpr std::uint32_t kNoEdge = ~0U;
  struct Edge {
    Node effect;
    std::uint32_t next;
  };

  std::vector<std::uint32_t> first_edge_{kNoEdge, kNoEdge};
  std::vector<Edge> edges_;
};

class DivergenceFinder {
 public:
  explicit DivergenceFinder(const Module& module) : module_(module) {
    for (std::size_t i = 0; i < 4 * module.temps.size(); ++i) at_run_start_.push_back(graph_.add());
    current_ = at_run_start_;
  }

  std::vector<bool> run() {
    std::vector<Block> loops;
    for (std::uint32_t place = 0; place < module_.code.size(); ++place) {
      visit(module_.code[place], place);
      if (module_.code[place].form() == Form::loop) loops.push_back(open_.back());
    }
    const std::vector<bool> reached = graph_.reached_from(kDivergent);
    std::vector<bool> divergent(module_.code.size());
    for (const Block& loop : loops) divergent[loop.opener] = reached[loop.inside];
    return divergent;
  }

 private:
  struct Block {
    std::uint32_t opener;
    Node inside;  ///< The control at its start.
    Node after;   ///< The control once it has ended.
    /// For each of `kJumps`, what decides whether a thread inside takes one.
    std::array<Node, kJumps.size()> jumps{kUniform, kUniform, kUniform};
  };

  [[nodiscard]] Node value(Register reg, std::size_t lane) const {
    switch (reg.file) {
      case File::temp:
        return current_[4 * std::size_t{reg.number} + lane];
      case File::none:
      case File::immediate:
      case File::constants:
        return kUniform;
      case File::system: {
        const auto which = static_cast<SystemValue>(reg.number);
        return which == SystemValue::group || which == SystemValue::flat_group ? kUniform
                                                                               : kDivergent;
      }
      default:
        return kDivergent;
    }
  }

  /// A node that depends on the control and on these lanes of every source.
  Node computed_from(const Instruction& instruction, LaneMask lanes) {
    const Node node = graph_.join(control_, kUniform);
    for (std::size_t i = 0; i < instruction.opcode->source_count(); ++i) {
      const Operand& source = instruction.sources[i];
      graph_.connect(value(source.index.base, source.index.lane), node);
      for (std::size_t lane = 0; lane < 4; ++lane) {
        const bool read = has_lane(lanes, lane) || source.modifiers.divide_by_lane != 0;
        if (read && is_lane(source.lanes[lane])) {
          graph_.connect(value(source.reg, static_cast<std::size_t>(source.lanes[lane])), node);
        }
      }
    }
    return node;
  }

  void define(const Instruction& instruction) {
    const Opcode& opcode = *instruction.opcode;
    const bool writable_memory =
        opcode.space == Space::uav || opcode.space == Space::lds || opcode.form == Form::owner_read;
    const bool by_lane =
        opcode.form == Form::move || (opcode.form == Form::lanewise && !opcode.mentions("$ax"));
    const Register reg = instruction.destination.reg;
    const LaneMask written = instruction.destination.written_lanes();
    const LaneMask certain = certain_lanes(instruction);
    std::array<Node, 4> results{};
    for (std::size_t lane = 0; lane < 4; ++lane) {
      if (!has_lane(written, lane)) continue;
      results[lane] = computed_from(instruction, by_lane ? 1U << lane : kAllLanes);
      if (writable_memory) graph_.connect(kDivergent, results[lane]);
      if (!has_lane(certain, lane)) graph_.connect(value(reg, lane), results[lane]);
    }
    for (std::size_t lane = 0; lane < 4; ++lane) {
      if (!has_lane(written, lane)) continue;
      written_in_run_.push_back(4 * std::size_t{reg.number} + lane);
      current_[written_in_run_.back()] = results[lane];
    }
  }

  void end_run() {
    for (const std::size_t lane : written_in_run_) {
      graph_.connect(current_[lane], at_run_start_[lane]);
      current_[lane] = at_run_start_[lane];
    }
    written_in_run_.clear();
  }

  void jump(Form form, Node taken) {
    Node& any = open_.back().jumps[std::find(kJumps.begin(), kJumps.end(), form) - kJumps.begin()];
    any = graph_.join(any, taken);
    control_ = taken;
  }

  /// Threads that jump are missing from the rest of every block that they leave.
  void close() {
    const Block block = open_.back();
    open_.pop_back();
    const Form form = module_.code[block.opener].form();
    for (std::size_t kind = 0; kind < kJumps.size(); ++kind) {
      const Node taken = block.jumps[kind];
      if (form == Form::loop && kJumps[kind] != Form::continue_jump)
        graph_.connect(taken, block.inside);
      if (taken == kUniform || ends_jump(form, kJumps[kind])) continue;
      graph_.connect(taken, block.after);
      open_.back().jumps[kind] = graph_.join(open_.back().jumps[kind], taken);
    }
    control_ = block.after;
  }

  void visit(const Instruction& instruction, std::uint32_t place) {
    const Form form = instruction.form();
    if (opens_block(form) || is_jump(form)) {
      const Node condition = computed_from(instruction, 1);
      end_run();
      if (is_jump(form)) return jump(form, condition);
      open_.push_back({place, condition, graph_.join(control_, kUniform)});
      control_ = condition;
    } else if (closes_block(form)) {
      end_run();
      close();
    } else if (divides_block(form)) {
      end_run();
    } else if (instruction.opcode->result() != Type::none &&
               instruction.destination.reg.file == File::temp) {
      define(instruction);
    }
  }

  const Module& module_;
  DependenceGraph graph_;
  std::vector<Node> at_run_start_;
  std::vector<Node> current_;
  std::vector<std::size_t> written_in_run_;
  std::vector<Block> open_;
  Node control_ = kUniform;
};

}  // namespace

std::vector<bool> find_divergent_loops(const Module& module) {
  return DivergenceFinder(module).run();
}

}  // namespace clferry::il
