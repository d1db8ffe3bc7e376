// Every image opcode, against a model that reads only its mnemonic. The order of addresses, the descriptors and the
// atomics are from "Image Instructions" and "MIMG Instructions" in AMD's RDNA 2 and RDNA 3 instruction set references.
#include <bit>
#include <cmath>
#include <cstring>

#include "simulator/image/descriptors.h"
#include "tests/simulator/cases.h"

namespace vkgraft::test {
namespace {

using isa::BufferFormat;
using isa::Dim;
using isa::Opcode;
using Numbers = std::vector<double>;

constexpr unsigned kImage = 16, kSampler = 24;          // SGPRs
constexpr unsigned kImageData = 8, kImageAddress = 24;  // VGPRs
constexpr unsigned kLevels = 3, kSamples = 4;

// Point filters that wrap, with "equal" as the comparison and no limit on the level.
const Words kSamplerWords = {2 << 12, 0xfff << 12, 1 << 26, 0};

struct Shape {
  bool is_multisampled() const { return dim >= Dim::d2_msaa; }
  unsigned axes() const { return dim == Dim::d1 || dim == Dim::d1_array ? 1 : dim == Dim::d3 ? 3 : 2; }
  bool has_slices() const { return dim != Dim::d1 && dim != Dim::d2 && dim != Dim::d2_msaa; }
  unsigned levels() const { return is_multisampled() ? 1 : kLevels; }

  // The width, height, and depth or layers.
  std::array<int, 3> size(unsigned level) const {
    const int slices = dim == Dim::d3 ? 4 >> level : dim == Dim::cube ? 6 : has_slices() ? 3 : 1;
    return {(dim == Dim::cube ? 4 : 8) >> level, axes() == 1 ? 1 : 4 >> level, slices};
  }

  Words descriptor(isa::Generation generation, uint64_t address = kCaseMemory) const {
    constexpr uint32_t kIdentity = 0xfac, kFirstType = 8;
    const auto [width, height, slices] = size(0);
    const uint32_t last = is_multisampled() ? std::countr_zero(kSamples) : kLevels - 1;
    Words words(8);
    words[0] = address >> 8;
    words[1] = isa::buffer_format_code(format, generation) << 20 | static_cast<uint32_t>(width - 1) << 30;
    words[2] = (width - 1) >> 2 | (height - 1) << 14;
    words[3] = kIdentity | last << 16 | (kFirstType + static_cast<uint32_t>(dim)) << 28;
    words[4] = slices - 1;
    if (generation == isa::Generation::gfx11) {
      words[1] |= last << 16;
    } else {
      words[2] |= 1U << 31;
      words[5] = last << 4;
    }
    return words;
  }

  Dim dim;
  BufferFormat format = BufferFormat::x32y32z32w32_float;
};

// Different for every texel, and exact as a half float. A multisampled image has its sample in place of the level.
double texel(int x, int y, int slice, unsigned level, unsigned channel) {
  constexpr double kChannels[] = {1, -1, 0.5, -4};
  return (1 + x + 8 * y + 32 * slice + 256 * level) * kChannels[channel];
}

Words as_data(const Numbers& numbers, bool halves) {
  Words words;
  for (const double number : numbers) words.push_back(halves ? half_bits(number) : float_bits(number));
  return halves ? paired_halves(words) : words;
}

// One way to use a sampling opcode. `second` takes the other side of every choice that the opcode has.
class Sample {
 public:
  Sample(Opcode opcode, Shape shape, bool second, bool narrow)
      : opcode_(opcode), shape_(shape), second_(second), narrow_(narrow), axis_(second ? shape.axes() - 1 : 0) {}

  // Lanes 1 and 2 of a quad give the change in x and in y. Only the one that counts differs from lane 0.
  unsigned moved_lane() const { return second_ ? 2 : 1; }

  // "{ offset } { bias } { z-compare } { derivative } { body }"
  Words address(bool moved) const {
    Words words;
    if (has("o")) words.push_back((kOffset[0] & 0x3f) | (kOffset[1] & 0x3f) << 8 | (kOffset[2] & 0x3f) << 16);
    if (has("b")) words = words + as_data({bias()}, narrow_);
    if (has("c")) words.push_back(float_bits(reference()));
    for (const bool vertical : {false, true}) {
      Numbers gradient(shape_.axes());
      if (vertical == second_) gradient[axis_] = step();
      if (has("d")) words = words + as_data(gradient, has("g16"));
    }
    Numbers body(kPosition, kPosition + shape_.axes());
    if (moved && !has("d")) body[axis_] += step();
    for (double& coordinate : body) coordinate += shape_.dim == Dim::cube ? 1 : 0;
    if (shape_.has_slices() && shape_.dim != Dim::d3) body.push_back(kSlice);
    if (has("l") || has("cl")) body.push_back(given_level());
    return words + as_data(body, narrow_);
  }

  uint8_t dmask() const { return has("lod") ? 3 : has("c") ? 1 : has("gather4") ? 4 : second_ ? 0xa : 0xf; }

  Numbers result() const {
    if (has("lod")) return {1, 1};
    Numbers values;
    for (unsigned i = 0; i < 4; ++i) {
      if (has("gather4")) values.push_back(gathered(i, std::countr_zero(dmask())));
      if (!has("gather4") && (dmask() >> i & 1) != 0) values.push_back(fetch(0, 0, 0, i));
    }
    for (double& value : values) value = !has("c") ? value : value == reference() ? 1 : 0;
    return values;
  }

 private:
  static constexpr double kPosition[] = {0.3125, 0.1875, 0.6875};
  static constexpr int kOffset[] = {2, -1, 1};
  static constexpr int kSlice = 2;

  bool has(const std::string& word) const { return has_word(opcode_, word); }
  double step() const { return 2.0 / shape_.size(0)[axis_]; }  // Two texels, which is level 1.
  double bias() const { return second_ ? 1 : -1; }
  unsigned given_level() const { return second_ ? 0 : 2; }

  // The references call the clamp an upper limit. It is one on the detail: RADV and LLVM pass it the least level.
  unsigned level() const {
    if (has("lz") || has("l")) return has("l") ? given_level() : 0;
    const unsigned computed = 1 + static_cast<int>(has("b") ? bias() : 0);
    return has("cl") ? std::max(computed, given_level()) : computed;
  }

  double fetch(double back, int right, int down, unsigned channel) const {
    const std::array<int, 3> size = shape_.size(level());
    std::array<int, 3> at = {right, down, 0};
    for (unsigned i = 0; i < shape_.axes(); ++i) {
      at[i] += static_cast<int>(std::floor(kPosition[i] * size[i] - back)) + (has("o") ? kOffset[i] : 0);
      at[i] &= size[i] - 1;
    }
    return texel(at[0], at[1], shape_.has_slices() && shape_.dim != Dim::d3 ? kSlice : at[2], level(), channel);
  }

  // Anticlockwise from the lower left, as Vulkan has it. The references give no order.
  double gathered(unsigned i, unsigned channel) const { return fetch(0.5, i == 1 || i == 2, i < 2, channel); }
  double reference() const { return has("gather4") ? gathered(second_ ? 3 : 0, 0) : fetch(0, 0, 0, 0); }

  Opcode opcode_;
  Shape shape_;
  bool second_, narrow_;
  unsigned axis_;
};

template <typename Bits, typename Float>
Bits atomic_result(Opcode opcode, Bits old, Bits data, Bits comparand) {
  using Signed = std::make_signed_t<Bits>;
  const auto real = [](Bits bits) { return std::bit_cast<Float>(bits); };
  const std::pair<const char*, Bits> results[] = {
      {"swap", data},
      {"cmpswap", old == comparand ? data : old},
      {"fcmpswap", real(old) == real(comparand) ? data : old},
      {"add", old + data},
      {"sub", old - data},
      {"smin", static_cast<Signed>(data) < static_cast<Signed>(old) ? data : old},
      {"smax", static_cast<Signed>(data) > static_cast<Signed>(old) ? data : old},
      {"umin", data < old ? data : old},
      {"umax", data > old ? data : old},
      {"fmin", real(data) < real(old) ? data : old},
      {"fmax", real(data) > real(old) ? data : old},
      {"and", old & data},
      {"or", old | data},
      {"xor", old ^ data},
      {"inc", old >= data ? 0 : old + 1},
      {"dec", old == 0 || old > data ? data : old - 1}};
  for (const auto& [word, result] : results) {
    if (has_word(opcode, word)) return result;
  }
  ADD_FAILURE() << "no model of " << isa::name(opcode);
  return old;
}

class ImageOpcodes : public OpcodeCases {
 protected:
  // Where texels lie is the simulator's own affair.
  void fill(const Shape& shape) {
    std::array<uint32_t, 8> words{};
    std::ranges::copy(shape.descriptor(generation), words.begin());
    const simulator::image::ImageView view(words, generation);
    for (unsigned layer = 0; layer < (shape.is_multisampled() ? kSamples : kLevels); ++layer) {
      const unsigned level = shape.is_multisampled() ? 0 : layer;
      const auto [width, height, slices] = shape.size(level);
      for (int i = 0; i < width * height * slices; ++i) {
        const unsigned x = i % width, y = i / width % height, slice = i / width / height;
        const uint64_t address = view.address({x, y, slice, level, layer - level});
        for (unsigned channel = 0; channel < 4; ++channel) {
          bench.gpu.memory.store(address + 4 * channel, float_bits(texel(x, y, slice, layer, channel)));
        }
      }
    }
  }

  // Scattered addresses take every second register. GFX11 has a run of all the rest in its fifth.
  std::string set_address(const Words& address, bool scattered, isa::Instruction* instruction = nullptr) const {
    const size_t singles = scattered ? std::min<size_t>(address.size(), isa::max_image_addresses(generation)) - 1 : 0;
    std::string code;
    for (size_t i = 0; i <= singles; ++i) {
      const Words run(address.begin() + i, i < singles ? address.begin() + i + 1 : address.end());
      code += set_vgprs(kImageAddress + 2 * i, run);
      if (instruction != nullptr) instruction->add_source(isa::vgpr(kImageAddress + 2 * i, run.size()));
    }
    return code;
  }

  struct Access {
    isa::Instruction instruction;
    std::string setup;
  };

  // Data comes from kData, but for an atomic's, which is in kResult.
  Access access(Opcode opcode, const Words& image, isa::Modifiers modifiers, const Words& address, bool scattered) {
    const isa::OpcodeInfo& row = isa::info(opcode);
    modifiers.unorm = !row.has(isa::kSampler);
    isa::Instruction instruction = isa::make(opcode, {}, {}, modifiers);
    if (row.has(isa::kLoad) || (row.has(isa::kAtomic) && modifiers.glc)) instruction.add_definition(isa::vgpr(kResult));
    if (!row.has(isa::kLoad)) instruction.add_source(isa::vgpr(row.has(isa::kAtomic) ? kResult : kImageData));
    std::string setup = set_sgprs(kImage, image) + set_address(address, scattered, &instruction);
    instruction.add_source(isa::sgpr(kImage, 8));
    if (row.has(isa::kSampler)) {
      instruction.add_source(isa::sgpr(kSampler, 4));
      setup += set_sgprs(kSampler, kSamplerWords);
    }
    return {instruction, setup};
  }

  // x, y, the slice, and the sample or level, as far as the shape and the opcode have them.
  static Words texel_address(const Shape& shape, bool names_layer, bool narrow) {
    Words address = {3};
    if (shape.axes() > 1) address.push_back(1);
    if (shape.has_slices()) address.push_back(1);
    if (names_layer || shape.is_multisampled()) address.push_back(1);
    if (shape.dim == Dim::cube) address[0] = 1;
    return narrow ? paired_halves(address) : address;
  }

  void add_samples(Opcode opcode, const Shape& shape) {
    for (const unsigned variant : {0, 1, 2, 3, 4, 5}) {
      const bool second = variant % 2 != 0, scattered = variant == 1 || variant == 2;
      const Sample sample(opcode, shape, second, variant == 2 || variant == 3);
      const bool is_query = opcode == Opcode::image_get_lod;
      isa::Modifiers modifiers{.tfe = variant == 4 && !is_query, .dmask = sample.dmask(), .dim = shape.dim};
      modifiers.a16 = variant == 2 || variant == 3;
      modifiers.d16 = (variant == 3 || variant == 5) && !is_query;
      auto [instruction, setup] =
          access(opcode, shape.descriptor(generation), modifiers, sample.address(false), scattered);
      setup += "s_mov_b32 exec_lo, " + std::to_string(1 << sample.moved_lane()) + ";";
      setup += set_address(sample.address(true), scattered) + "s_mov_b32 exec_lo, 15;";
      add(setup, instruction, as_data(sample.result(), modifiers.d16));
    }
  }
};

TEST_P(ImageOpcodes, SamplesAndGathers) {
  for (const Dim dim : {Dim::d1, Dim::d2, Dim::d3, Dim::cube, Dim::d1_array, Dim::d2_array}) {
    const Shape shape{dim};
    fill(shape);
    for (const Opcode opcode : opcodes()) {
      const bool gathers = has_word(opcode, "gather4");
      if (!isa::info(opcode).has(isa::kSampler) || has_word(opcode, "gather4h") || has_word(opcode, "msaa")) continue;
      if (gathers && dim != Dim::d2 && dim != Dim::d2_array) continue;
      if (dim != Dim::cube || !has_word(opcode, "o")) add_samples(opcode, shape);
    }
    expect_all();
  }
}

TEST_P(ImageOpcodes, LoadsStoresAndSizes) {
  for (unsigned number = 0; number <= static_cast<unsigned>(Dim::d2_msaa_array); ++number) {
    const Shape shape{static_cast<Dim>(number)};
    const Words image = shape.descriptor(generation);
    fill(shape);
    for (const bool mip : {false, true}) {
      for (const unsigned variant : {0, 1, 2, 3, 4}) {
        if (mip && shape.is_multisampled()) continue;
        const bool coherent = variant == 4;
        const isa::Modifiers modifiers{.glc = coherent,
                                       .slc = coherent,
                                       .dlc = coherent,
                                       .dmask = 0xd,
                                       .dim = shape.dim,
                                       .a16 = variant == 2,
                                       .d16 = variant == 3};
        const Words address = texel_address(shape, mip, modifiers.a16);
        const Opcode load_opcode = mip ? Opcode::image_load_mip : Opcode::image_load;
        const auto value = [&](unsigned channel) {
          return texel(shape.dim == Dim::cube ? 1 : 3, shape.axes() > 1, shape.has_slices(),
                       mip || shape.is_multisampled(), channel);
        };
        const Access load = access(load_opcode, image, modifiers, address, variant == 1);
        Words expected = as_data({value(0), value(2), value(3)}, modifiers.d16);
        add(load.setup, load.instruction, expected);

        // "Missing components get 0". The second store puts the texel back.
        const Opcode store_opcode = mip ? Opcode::image_store_mip : Opcode::image_store;
        const isa::Modifiers whole{.dmask = 0xf, .dim = shape.dim, .a16 = modifiers.a16};
        const Access store = access(store_opcode, image, modifiers, address, variant == 1);
        add(store.setup + set_vgprs(kImageData, as_data({5, 6, 7}, modifiers.d16)), store.instruction,
            as_data({5, 0, 6, 7}, false),
            encoded(access(load_opcode, image, whole, address, variant == 1).instruction, generation) +
                set_vgprs(kImageData, as_data({value(0), value(1), value(2), value(3)}, false)) +
                encoded(access(store_opcode, image, whole, address, variant == 1).instruction, generation));
      }
    }
    const Access outside = access(Opcode::image_load, image, {.dmask = 7, .dim = shape.dim},
                                  Words(texel_address(shape, false, false).size(), 8), false);
    add(outside.setup, outside.instruction, {0, 0, 0});
    if (shape.dim == Dim::d3) {
      const Access size = access(Opcode::image_get_resinfo, image, {.dmask = 0xf, .dim = shape.dim}, {1}, false);
      add(size.setup, size.instruction, {4, 2, 2, kLevels});
    }
    expect_all();
  }
}

// "When set to 1 and fetch returns a NACK, status is written to the VGPR at DST+1."
TEST_P(ImageOpcodes, OnlyAMissingPageWritesTheStatus) {
  const Shape shape{Dim::d2};
  fill(shape);
  bench.gpu.memory.map({kUnboundPage, 0x10000}, nullptr);
  const isa::Modifiers modifiers{.tfe = true, .dmask = 1, .dim = shape.dim};
  for (const Opcode opcode : {Opcode::image_load, Opcode::image_load_mip, Opcode::image_sample_lz}) {
    const Words address(opcode == Opcode::image_load_mip ? 3 : 2);
    const Access resident = access(opcode, shape.descriptor(generation), modifiers, address, false);
    add(resident.setup, resident.instruction, {float_bits(texel(0, 0, 0, 0, 0))});
    const Access missing = access(opcode, shape.descriptor(generation, kUnboundPage), modifiers, address, false);
    add(missing.setup, missing.instruction, {kUntouched, 1});
  }
  expect_all();
}

// The old value is in the first results if it is returned, and the texel afterwards in the last two.
TEST_P(ImageOpcodes, Atomics) {
  constexpr uint64_t kPositive = 0x4010000040108185, kNegative = 0xc0304050c0017e02;
  constexpr uint64_t kCases[][3] = {{kPositive, kNegative, kPositive}, {kNegative, kPositive, 1}, {0, 7, 0}};
  for (const Opcode opcode : opcodes()) {
    if (isa::info(opcode).format != isa::Format::mimg || !isa::info(opcode).has(isa::kAtomic)) continue;
    for (unsigned variant = 0; variant < 4 * std::size(kCases); ++variant) {
      const bool wide = variant % 2 != 0, returns = variant / 2 % 2 != 0;
      const auto [old, data, comparand] = kCases[variant / 4];
      const auto split = [&](uint64_t value) {
        return wide ? Words{uint32_t(value), uint32_t(value >> 32)} : Words{uint32_t(value)};
      };
      const bool compares = has_word(opcode, "cmpswap") || has_word(opcode, "fcmpswap");
      const Words operands = compares ? split(data) + split(comparand) : split(data);
      const Shape shape{static_cast<Dim>(variant % 8), wide ? BufferFormat::x32y32_uint : BufferFormat::x32_uint};
      const auto on_texel = [&](Opcode what, size_t words, bool glc) {
        const isa::Modifiers modifiers{.glc = glc, .dmask = static_cast<uint8_t>((1 << words) - 1), .dim = shape.dim};
        return access(what, shape.descriptor(generation), modifiers, texel_address(shape, false, false), returns);
      };
      const Access atomic = on_texel(opcode, operands.size(), returns);
      isa::Instruction read_back = on_texel(Opcode::image_load, split(0).size(), true).instruction;
      read_back.definitions[0] = isa::vgpr(kResult + 4);

      Words expected = operands;
      expected.resize(4, kUntouched);
      if (returns) std::ranges::copy(split(old), expected.begin());
      const uint64_t next = wide ? atomic_result<uint64_t, double>(opcode, old, data, comparand)
                                 : atomic_result<uint32_t, float>(opcode, old, data, comparand);
      add("s_mov_b32 exec_lo, 1;" + atomic.setup + set_vgprs(kImageData, split(old)) + set_vgprs(kResult, operands) +
              encoded(on_texel(Opcode::image_store, split(0).size(), false).instruction, generation),
          atomic.instruction, expected + split(next), encoded(read_back, generation));
    }
  }
  expect_all();
}

ON_EACH_GENERATION(ImageOpcodes);

}  // namespace
}  // namespace vkgraft::test
