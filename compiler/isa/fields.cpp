#include "compiler/isa/fields.h"

namespace vkgraft::isa {
namespace {

// GFX11 keeps these runs of GFX10.3's formats, and numbers them without gaps.
struct FormatRun {
  BufferFormat first;
  BufferFormat last;

  unsigned start() const { return static_cast<unsigned>(first); }
  unsigned size() const { return static_cast<unsigned>(last) - start() + 1; }
};
constexpr FormatRun kGfx11Formats[] = {{BufferFormat::invalid, BufferFormat::x16y16_float},
                                       {BufferFormat::x11y11z10_float, BufferFormat::x11y11z10_float},
                                       {BufferFormat::x10y11z11_float, BufferFormat::x2y10z10w10_snorm},
                                       {BufferFormat::x2y10z10w10_uint, BufferFormat::x32y32z32w32_float}};

}  // namespace

unsigned buffer_format_code(BufferFormat format, Generation generation) {
  if (generation == Generation::gfx10_3) return static_cast<unsigned>(format);
  unsigned code = 0;
  for (const FormatRun run : kGfx11Formats) {
    if (format >= run.first && format <= run.last) return code + static_cast<unsigned>(format) - run.start();
    code += run.size();
  }
  return 0;
}

BufferFormat find_buffer_format(unsigned code, Generation generation) {
  if (generation == Generation::gfx10_3) return static_cast<BufferFormat>(code);
  for (const FormatRun run : kGfx11Formats) {
    if (code < run.size()) return static_cast<BufferFormat>(run.start() + code);
    code -= run.size();
  }
  return BufferFormat::invalid;
}

}  // namespace vkgraft::isa
