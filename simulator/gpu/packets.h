// The PM4 packets that are modelled. A field's word counts from the one after the header.
#pragma once

#include <cstdint>
#include <span>

#include "simulator/gpu/registers.h"

namespace vkgraft::simulator {

enum class Packet : uint8_t {
  nop = 0x10,
  set_base = 0x11,
  clear_state = 0x12,
  index_buffer_size = 0x13,
  dispatch_direct = 0x15,
  dispatch_indirect = 0x16,
  set_predication = 0x20,
  cond_exec = 0x22,
  draw_indirect = 0x24,
  draw_index_indirect = 0x25,
  index_base = 0x26,
  draw_index_2 = 0x27,
  context_control = 0x28,
  draw_indirect_multi = 0x2c,
  draw_index_auto = 0x2d,
  num_instances = 0x2f,
  draw_index_offset_2 = 0x35,
  write_data = 0x37,
  draw_index_indirect_multi = 0x38,
  wait_reg_mem = 0x3c,
  indirect_buffer = 0x3f,
  copy_data = 0x40,
  pfp_sync_me = 0x42,
  event_write = 0x46,
  release_mem = 0x49,
  dma_data = 0x50,
  context_reg_rmw = 0x51,
  acquire_mem = 0x58,
  load_sh_reg_index = 0x63,
  set_context_reg = 0x69,
  set_sh_reg = 0x76,
  set_uconfig_reg = 0x79,
  set_uconfig_reg_index = 0x7a,
  set_sh_reg_index = 0x9b,
  load_context_reg_index = 0x9f,
  event_write_zpass = 0xb1,
  set_context_reg_pairs_packed = 0xb9,
  set_sh_reg_pairs_packed = 0xbb,
  set_sh_reg_pairs_packed_n = 0xbd,
};

// What follows a packet's header. These functions fault where it is too short.
using Body = std::span<const uint32_t>;

inline void require_words(Body body, size_t words) {
  if (body.size() < words) fault("a packet has %zu words where %zu are needed", body.size(), words);
}

inline uint32_t word_at(Body body, size_t index) {
  require_words(body, index + 1);
  return body[index];
}

inline uint64_t pair_at(Body body, size_t index) {
  return word_at(body, index) | uint64_t{word_at(body, index + 1)} << 32;
}
inline uint32_t field_of(Body body, Field field) { return field.in(word_at(body, field.word)); }

}  // namespace vkgraft::simulator
