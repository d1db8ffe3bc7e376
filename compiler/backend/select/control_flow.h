#pragma once

#include "compiler/backend/select/context.h"
#include "compiler/ir/markers.h"

namespace vkgraft::backend {

// Turns constructs and kills into branches and exec masks.
//
// A uniform construct becomes plain branches. In a divergent one the wave runs through everything with some lanes
// off, and when none is left it skips to the next place where lanes join again. So no loop, scalar load or lane read
// runs with exec = 0.
class ControlFlow {
 public:
  explicit ControlFlow(Context& context) : context_(context), depth_of_(context.function.constructs.size()) {}

  void begin_shader();
  void end_shader();
  // Each selects the present instruction. The first may take later ones with it, and moves on to the last of them.
  void select_marker();
  void select_kill();
  void select_is_helper();
  // Turns the helper lanes off for good.
  void leave_quads();

 private:
  struct Frame {
    ir::ConstructId id = ir::ConstructId::none;
    bool divergent = false;
    bool leaks = false;
    bool kills = false;
    bool straight_then = false;  // Its then-side holds no construct and no kill.
    bool then_leaves = false;    // No lane reaches the end of its then-side.
    bool one_sided = false;      // Its else-side has nothing to do, and gets no blocks.
    Label middle = Label::none;  // Where the else-side's lanes are turned on, or a loop's top.
    Label else_lanes = Label::none;
    Label end = Label::none;
    Label rejoin = Label::none;      // Where a wave with no active lane goes.
    uint32_t deepest_divergent = 0;  // Of the frames up to this one.
    Operand saved;                   // exec at its beginning.
    Operand condition;
    Operand gathered;    // The lanes that wait at its end, if some may never get there.
    Operand known_exec;  // At its beginning.
  };

  Frame& open(ir::ConstructId id);
  void close();
  void begin_branch();
  bool is_one_sided(const Frame& frame) const;
  void begin_divergent_branch(Frame& frame);
  void select_else();
  void end_branch();
  void end_divergent_branch(Frame& frame, bool else_leaves);
  void begin_loop();
  void end_loop();
  void begin_block();
  void end_block();
  void select_break();
  bool select_lone_break();

  Operand save_exec();
  void restore_exec(const Frame& frame);
  void skip_if_no_lanes(Label rejoin);
  void leave_with_all_lanes(Label lanes);
  bool is_unreachable() const { return !is_reached(context_.instruction()); }

  void make_phis(const Frame& frame);
  void pass_early(const Frame& frame);
  void pass_values(const Frame& frame, ir::Value marker);
  void pass_to_next_round(const Frame& frame);
  void pass_value(const Frame& frame, ir::Value phi, ir::Value value, bool starts_empty);
  bool is_passed_early(const Frame& frame, ir::Value phi, ir::Value value);
  ir::Value first_phi(const Frame& frame) const { return ir::first_phi(context_.function[frame.id]); }
  Operand& phi_registers(ir::Value phi) { return phi_registers_[ir::index(phi)]; }

  Context& context_;
  std::vector<Frame> frames_;
  std::vector<uint32_t> depth_of_;
  std::vector<Operand> phi_registers_;
  size_t next_escaping_boolean_ = 0;
  uint16_t loop_depth_ = 0;
  uint32_t outermost_loop_ = kNone;

  // Within an outermost construct that kills: the lanes that still run, and the pixels that still live.
  Operand running_;
  Operand surviving_;
  Label all_killed_ = Label::none;
  bool quads_are_whole_ = true;  // No pixel has been terminated so far.
};

}  // namespace vkgraft::backend
