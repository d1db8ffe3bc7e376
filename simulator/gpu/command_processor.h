#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "simulator/gpu/dispatcher.h"
#include "simulator/gpu/gpu.h"
#include "simulator/gpu/packets.h"

namespace vkgraft::simulator {

// The modelled clock, in timestamp ticks: as if all waves ran one after another on one SIMD.
uint64_t modelled_timestamp(const Gpu& gpu);

enum class QueueKind : uint8_t { graphics, compute };

// Executes the PM4 packets of one hardware queue, each to its end before the next.
class CommandProcessor {
 public:
  CommandProcessor(Gpu& gpu, QueueKind kind);

  // Another process may have used the queue since the last submission.
  void begin_submission();
  void run(uint64_t address, uint32_t words) { run_buffer(address, words, 0); }

 private:
  void run_buffer(uint64_t address, uint32_t words, unsigned depth);
  Body fetch(uint64_t address, uint32_t words);
  void execute(Packet packet, Body body);

  void set_registers(uint32_t base, Body body);
  void set_register_pairs(uint32_t base, Body body);
  void load_registers(uint32_t base, Body body);
  void set_predication(Body body);
  void dispatch_indirect(Body body);
  void write_data(Body body);
  void copy_data(Body body);
  void dma_data(Body body);
  void release_memory(Body body);
  void wait_for_value(Body body);

  Gpu& gpu_;
  QueueKind kind_;
  Registers registers_;
  Dispatcher dispatcher_;
  std::unique_ptr<GraphicsEngine> graphics_;
  uint64_t indirect_base_ = 0;
  bool predicate_ = true;
};

}  // namespace vkgraft::simulator
