// List scheduling within a block, so that independent work fills the cycles in which a result is not yet there.
// Registers are fixed by now, so this cannot raise the pressure. Memory instructions of one kind keep their order.
// With dual issue, an instruction takes along a partner that is ready too.
#include <algorithm>
#include <bit>
#include <utility>

#include "compiler/backend/final/code.h"
#include "compiler/backend/final/pairing.h"
#include "compiler/isa/cost.h"
#include "compiler/isa/registers.h"

namespace vkgraft::backend::final {
namespace {

using isa::Format;
using isa::Instruction;
using isa::Opcode;

// A block is scheduled in windows, small enough for a set of instructions to be one word.
using NodeSet = uint64_t;
constexpr unsigned kWindow = 64;

constexpr NodeSet only(unsigned node) { return NodeSet{1} << node; }

template <typename Visit>
void for_each_node(NodeSet nodes, Visit&& visit) {
  for (; nodes != 0; nodes &= nodes - 1) visit(std::countr_zero(nodes));
}

// Order among memory instructions is kept by registers that do not exist: one for memory, and one for each unit.
constexpr unsigned kMemory = isa::kRegCodeCount;
constexpr unsigned kFirstUnit = kMemory + 1;
constexpr unsigned kResourcesPerGroup = 16;
constexpr unsigned kResourceCount = kMemory + kResourcesPerGroup;
static_assert(kFirstUnit + isa::kUnitCount < kResourceCount);

bool orders_memory(const Instruction& in) {
  return is_memory_wait(in) || in.opcode == Opcode::s_barrier || isa::is_vmem(in.encoding) ||
         in.encoding == Format::exp;
}

// Nothing moves across these.
bool is_fence(const Instruction& in) {
  if (in.opcode == Opcode::s_getpc_b64) return true;
  return in.info().has(isa::kSideEffect | isa::kEndsFlow | isa::kBranch) && !orders_memory(in);
}

// Sliding the window builds its graph again, so that must have got somewhere, unless a wait for memory is at stake.
bool is_worth_sliding(unsigned settled, uint32_t stall) {
  constexpr uint32_t kMemoryStall = 24;
  return stall != 0 && settled >= (stall >= kMemoryStall ? kWindow / 4 : kWindow * 3 / 4);
}

class Scheduler {
 public:
  Scheduler(const FinalProgram& program, bool dual_issue)
      : wave_size_(program.wave_size), generation_(program.generation), dual_issue_(dual_issue) {
    for (unsigned i = 0; i < program.loading_vgprs; ++i) {
      ready_[isa::code(isa::Reg::v0) + program.first_loading_vgpr + i] = isa::kVectorMemoryLatency;
    }
  }

  void run(std::span<Instruction> block) {
    for (size_t begin = 0; begin < block.size();) {
      size_t end = begin;
      while (end < block.size() && !is_fence(block[end])) ++end;
      while (begin < end)
        begin += schedule(block.subspan(begin, std::min<size_t>(end - begin, kWindow)), end - begin > kWindow);
      // The s_add_u32 after s_getpc_b64 stays where it is too.
      begin += end < block.size() && block[end].opcode == Opcode::s_getpc_b64 ? 2 : 1;
    }
  }

 private:
  struct Node {
    NodeSet before;  // what must be issued earlier
    NodeSet inputs;  // those of them whose results it reads
    NodeSet after;
    uint32_t earliest;  // when its sources are there
    uint32_t height;    // cycles from its issue to the end of the longest chain that it starts
    uint32_t finish;
    uint16_t latency;
    uint8_t issue_cycles;
    uint8_t transcendental_cycles;
  };

  // Who has used a resource within the window: the last to write it, if any, and those that have read it since.
  struct Users {
    NodeSet writer = 0;
    NodeSet readers = 0;
  };

  // One instruction's edges, while they are collected.
  struct Edges {
    NodeSet self;
    NodeSet before = 0;
    NodeSet inputs = 0;
    uint32_t earliest = 0;
  };

  void read(Edges& edges, unsigned resource) {
    Users& users = users_[resource];
    users.readers |= edges.self;
    edges.inputs |= users.writer;
    if (users.writer == 0) edges.earliest = std::max(edges.earliest, ready_[resource]);
    used_groups_ |= uint64_t{1} << resource / kResourcesPerGroup;
  }

  void write(Edges& edges, unsigned resource) {
    Users& users = users_[resource];
    edges.before |= users.readers | users.writer;
    users = {.writer = edges.self};
    used_groups_ |= uint64_t{1} << resource / kResourcesPerGroup;
  }

  // A dependence that does not wait for a result.
  void follow(Edges& edges, unsigned resource) {
    users_[resource].readers |= edges.self;
    edges.before |= users_[resource].writer;
    used_groups_ |= uint64_t{1} << resource / kResourcesPerGroup;
  }

  [[gnu::flatten]] void add_node(unsigned index, const Instruction& in) {
    const isa::Cost cost = isa::cost(in);
    const bool is_vector = isa::is_vector(in.encoding);
    const bool is_alu = cost.latency != 0;
    Edges edges{only(index)};
    const auto read_register = [&](unsigned reg) { read(edges, reg); };
    isa::for_each_read(in, wave_size_, read_register);
    if (is_vector) isa::for_each_register(isa::exec(wave_size_), read_register);
    isa::for_each_write(in, wave_size_, [&](unsigned reg) { write(edges, reg); });
    if (!is_alu) add_memory_order(edges, in, cost.unit);

    const unsigned issue = isa::issue_cycles(in, wave_size_, generation_);
    const unsigned latency = issue - 1 + (is_alu ? cost.latency + 1 - cost.busy : isa::memory_latency(in) + 1);
    nodes_[index] = {.before = (edges.before | edges.inputs) & ~edges.self,
                     .inputs = edges.inputs,
                     .earliest = edges.earliest,
                     .height = latency,
                     .latency = static_cast<uint16_t>(latency),
                     .issue_cycles = static_cast<uint8_t>(issue),
                     .transcendental_cycles = static_cast<uint8_t>(cost.transcendental_busy * wave_size_ / 32)};
    if (!is_alu) memory_nodes_ |= edges.self;
  }

  void add_memory_order(Edges& edges, const Instruction& in, isa::Unit unit) {
    write(edges, kFirstUnit + static_cast<unsigned>(unit));
    // Only the hardware writes attributes.
    if (in.info().has(isa::kInterpolates)) return;
    if (in.modifiers.gds) follow(edges, isa::code(isa::Reg::m0));
    if (in.info().has(isa::kLoad | isa::kCrossLane) || in.encoding == Format::exp) {
      follow(edges, kMemory);
    } else {
      write(edges, kMemory);
    }
  }

  // A run of memory instructions stays whole: its first one takes on what the others depend on.
  void bind_runs(std::span<const Instruction> window) {
    bound_to_previous_ = 0;
    unsigned first = 0;
    for_each_node(memory_nodes_ & memory_nodes_ << 1, [&](unsigned index) {
      if ((bound_to_previous_ & only(index - 1)) == 0) first = index - 1;
      const NodeSet run = only(index) - only(first);
      if ((nodes_[index].inputs & run) != 0 || !belong_together(window[first], window[index])) return;
      bound_to_previous_ |= only(index);
      nodes_[first].before |= nodes_[index].before & ~run;
      nodes_[first].inputs |= nodes_[index].inputs;
      nodes_[first].earliest = std::max(nodes_[first].earliest, nodes_[index].earliest);
    });
  }

  // Returns the nodes that depend on nothing.
  NodeSet find_heights(unsigned count) {
    NodeSet free = 0;
    for (unsigned index = count; index-- > 0;) {
      Node& node = nodes_[index];
      if (node.before == 0) free |= only(index);
      for_each_node(node.before, [&](unsigned earlier_index) {
        Node& earlier = nodes_[earlier_index];
        const unsigned delay = (node.inputs & only(earlier_index)) != 0 ? earlier.latency : earlier.issue_cycles;
        earlier.after |= only(index);
        earlier.height = std::max(earlier.height, node.height + delay);
      });
    }
    return free;
  }

  uint32_t start_time(const Node& node) const {
    return std::max(node.earliest, node.transcendental_cycles != 0 ? std::max(now_, transcendental_free_) : now_);
  }

  // The one that can start soonest, then the one with the longest chain behind it, then the first.
  unsigned pick(NodeSet free) const {
    if ((free & (free - 1)) == 0) return std::countr_zero(free);
    uint64_t best = UINT64_MAX;
    for_each_node(free, [&](unsigned index) {
      const Node& node = nodes_[index];
      best = std::min(best, uint64_t{start_time(node)} << 32 | (UINT16_MAX - node.height) << 8 | index);
    });
    return best % kWindow;
  }

  // The most urgent of `candidates` that can start with the instruction which was just issued, and their pair.
  std::optional<unsigned> find_partner(std::span<const Instruction> window, unsigned index, NodeSet candidates,
                                       Instruction& pair) const {
    std::optional<unsigned> best;
    for_each_node(candidates, [&](unsigned other) {
      // One cycle of waiting is what the pair saves.
      if (nodes_[other].earliest > now_ || (best && nodes_[other].height <= nodes_[*best].height)) return;
      if (const std::optional<Instruction> both = try_pair(window[index], window[other])) {
        pair = *both;
        best = other;
      }
    });
    return best;
  }

  NodeSet find_pairable(std::span<const Instruction> window) const {
    NodeSet pairable = 0;
    for (unsigned index = 0; dual_issue_ && index < window.size(); ++index) {
      if (may_be_paired(window[index])) pairable |= only(index);
    }
    return pairable;
  }

  // Returns the nodes that this sets free.
  NodeSet issue(unsigned index, uint32_t start) {
    Node& node = nodes_[index];
    now_ = start + node.issue_cycles;
    node.finish = start + node.latency;
    if (node.transcendental_cycles != 0) transcendental_free_ = start + node.transcendental_cycles;
    NodeSet freed = 0;
    for_each_node(node.after, [&](unsigned later_index) {
      Node& later = nodes_[later_index];
      if ((later.inputs & only(index)) != 0) later.earliest = std::max(later.earliest, node.finish);
      later.before &= ~only(index);
      if (later.before == 0) freed |= only(later_index);
    });
    return freed;
  }

  void close_window(std::span<const Instruction> window, NodeSet issued) {
    for_each_node(std::exchange(used_groups_, 0), [this](unsigned group) {
      std::fill_n(users_ + group * kResourcesPerGroup, kResourcesPerGroup, Users{});
    });
    memory_nodes_ = 0;
    for_each_node(issued, [&](unsigned index) {
      const uint32_t finish = nodes_[index].finish;
      if (finish > now_) isa::for_each_write(window[index], wave_size_, [&](unsigned reg) { ready_[reg] = finish; });
    });
  }

  // Moves instruction order[i] to place i, by cycles.
  static void permute(std::span<Instruction> window, uint8_t* order) {
    for (unsigned start = 0; start < window.size(); ++start) {
      if (order[start] == start) continue;
      const Instruction displaced = window[start];
      unsigned place = start;
      for (; order[place] != start; place = std::exchange(order[place], place)) window[place] = window[order[place]];
      window[place] = displaced;
      order[place] = place;
    }
  }

  // Returns how many instructions are settled. If more follow the window, it stops at a stall that those may fill.
  unsigned schedule(std::span<Instruction> window, bool more_follow) {
    const auto count = static_cast<unsigned>(window.size());
    for (unsigned index = 0; index < count; ++index) add_node(index, window[index]);
    bind_runs(window);
    NodeSet free = find_heights(count);
    const NodeSet pairable = find_pairable(window);
    NodeSet issued = 0;
    uint8_t order[kWindow];
    unsigned settled = 0;
    for (; settled < count; ++settled) {
      const bool continues_run = settled != 0 && (bound_to_previous_ >> 1 & only(order[settled - 1])) != 0;
      const unsigned index = continues_run ? order[settled - 1] + 1 : pick(free);
      if (more_follow && !continues_run && is_worth_sliding(settled, start_time(nodes_[index]) - now_)) break;
      order[settled] = index;
      issued |= only(index);
      free = (free & ~only(index)) | issue(index, start_time(nodes_[index]));
      if ((pairable & only(index)) == 0) continue;
      // The pair takes the place of the first, and leaves a gap for the second.
      Instruction pair;
      const std::optional<unsigned> partner = find_partner(window, index, free & pairable, pair);
      if (!partner) continue;
      order[++settled] = *partner;
      issued |= only(*partner);
      free = (free & ~only(*partner)) | issue(*partner, now_ - 1);
      window[index] = pair;
      window[*partner] = {};
    }
    unsigned place = settled;
    for_each_node(~issued & ~NodeSet{0} >> (kWindow - count), [&](unsigned index) { order[place++] = index; });
    close_window(window, issued);
    permute(window, order);
    return settled;
  }

  unsigned wave_size_;
  isa::Generation generation_;
  bool dual_issue_;
  uint32_t now_ = 0;
  uint32_t transcendental_free_ = 0;
  Node nodes_[kWindow];
  NodeSet bound_to_previous_ = 0;
  NodeSet memory_nodes_ = 0;
  Users users_[kResourceCount];
  uint64_t used_groups_ = 0;                 // those of `users_` that this window has touched
  uint32_t ready_[isa::kRegCodeCount] = {};  // when a value from before the window is there
};

}  // namespace

void schedule_blocks(Code& code, const FinalProgram& program, bool dual_issue) {
  Scheduler scheduler(program, dual_issue);
  for (Block& block : code.blocks) {
    if (block.is_reachable) scheduler.run(code.body(block));
    if (dual_issue) close_gaps(code, block);
  }
}

}  // namespace vkgraft::backend::final
