// The text of a profile, which docs/mesa-releases.md describes.
#include <algorithm>
#include <bit>
#include <charconv>

#include "compiler/radv/profile/profile.h"

namespace vkgraft::radv {
namespace {

constexpr uint32_t kFormat = 1;
constexpr uint32_t kLargestHeader = 8192;
constexpr uint32_t kByteBits = 8;
constexpr uint8_t kUnnamedVarying = UINT8_MAX;

constexpr std::array<bool, kFieldCount> kRequired = {
#define FIELD(name, member) true,
#define OPTIONAL_FIELD(name, member) false,
#include "compiler/radv/profile/fields.def"
#undef OPTIONAL_FIELD
#undef FIELD
};

constexpr std::pair<std::string_view, Varying> kBuiltInVaryings[] = {{"distances_0", varying_distances_0},
                                                                     {"distances_1", varying_distances_1},
                                                                     {"layer", varying_layer},
                                                                     {"viewport_index", varying_viewport_index},
                                                                     {"primitive_id", varying_primitive_id}};

struct Fault {
  std::string reason;
};

[[noreturn]] void fail(std::string_view subject, std::string_view complaint) {
  throw Fault{std::string(subject).append(complaint)};
}

// Takes the text before the first of the separators off the front.
std::string_view take(std::string_view& text, std::string_view separators) {
  const std::string_view front = text.substr(0, text.find_first_of(separators));
  text.remove_prefix(std::min(front.size() + 1, text.size()));
  return front;
}

uint32_t to_number(std::string_view word, uint32_t largest) {
  uint32_t value = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
  if (error != std::errc() || end != word.end() || value > largest) {
    fail("\"" + std::string(word), "\" is not a number from 0 to " + std::to_string(largest));
  }
  return value;
}

template <typename Enum>
size_t index_named(std::string_view word) {
  for (size_t index = 0; index < static_cast<size_t>(Enum::count); ++index) {
    if (name(static_cast<Enum>(index)) == word) return index;
  }
  fail(word, " is no name that vkgraft knows");
}

class Parser {
 public:
  explicit Parser(Profile& profile) : profile_(profile) {
    profile_ = {};
    profile_.user_data_slots.fill(kNoSlot);
    profile_.varying_slots.fill(kUnnamedVarying);
  }

  void read_line(std::string_view line) {
    rest_ = take(line, "#");
    const std::string_view key = word();
    if (key.empty()) return;
    if (key == "field" || key == "unread" || key == "zero") {
      read_member(key);
    } else {
      read_setting(key);
    }
    if (const std::string_view more = word(); !more.empty()) fail(more, " is one word too many");
  }

  void finish() {
    if (!has_format_ || !has_abi_ || profile_.version.major == 0 || profile_.pointer_bytes == 0 ||
        profile_.header_size == 0 || profile_.lds_unit == 0) {
      fail("one of format, mesa, abi, pointer_bytes, header_size and lds_unit", " is missing");
    }
    for (size_t field = 0; field < kFieldCount; ++field) {
      if (kRequired[field] && profile_.places[field].count == 0) fail(name(static_cast<Field>(field)), " is missing");
    }
    const auto gap = std::find_if(covered_.begin(), covered_.end(), [](uint8_t bits) { return bits != UINT8_MAX; });
    if (gap != covered_.end()) fail("no line covers all of byte ", std::to_string(gap - covered_.begin()));
    check_slots();
    profile_.name = "mesa-" + std::to_string(profile_.version.major) + "." + std::to_string(profile_.version.minor) +
                    (profile_.pointer_bytes == sizeof(uint64_t) ? "-x86_64" : "-i386");
  }

 private:
  std::string_view word() {
    constexpr std::string_view kSpaces = " \t\r";
    rest_.remove_prefix(std::min(rest_.find_first_not_of(kSpaces), rest_.size()));
    return take(rest_, kSpaces);
  }

  uint32_t number(uint32_t largest) { return to_number(word(), largest); }

  void read_setting(std::string_view key) {
    if (key == "format") {
      has_format_ = true;
      if (number(UINT32_MAX) != kFormat) fail("this vkgraft reads only format ", std::to_string(kFormat));
    } else if (key == "mesa") {
      std::string_view version = word();
      for (uint32_t* part : {&profile_.version.major, &profile_.version.minor, &profile_.version.patch}) {
        *part = to_number(take(version, "."), UINT16_MAX);
      }
    } else if (key == "abi") {
      const std::string_view abi = word();
      if (abi != "25.0" && abi != "26.1") fail(abi, " is not an ABI that the compiler knows: 25.0 or 26.1");
      profile_.release = abi == "25.0" ? Release::mesa_25_0 : Release::mesa_26_1;
      has_abi_ = true;
    } else if (key == "pointer_bytes") {
      profile_.pointer_bytes = number(sizeof(uint64_t));
    } else if (key == "header_size" && covered_.empty()) {
      profile_.header_size = number(kLargestHeader);
      covered_.resize(profile_.header_size);
      profile_.zero_bits.resize(profile_.header_size);
    } else if (key == "lds_unit") {
      profile_.lds_unit = number(UINT16_MAX);
    } else if (key == "slot") {
      const size_t which = index_named<UserData>(word());
      profile_.user_data_slots[which] = static_cast<int8_t>(number(INT8_MAX));
    } else if (key == "varying") {
      read_varying();
    } else {
      fail(key, " is not expected here");
    }
  }

  void read_varying() {
    const std::string_view which = word();
    const uint32_t slot = number(INT8_MAX);
    if (which == "location_0") {
      for (uint32_t location = 0; location < kMaxLocations; ++location) {
        profile_.varying_slots[location] = slot + location;
      }
      return;
    }
    for (const auto& [known, varying] : kBuiltInVaryings) {
      if (known != which) continue;
      profile_.varying_slots[varying] = slot;
      return;
    }
    fail(which, " is no varying that vkgraft knows");
  }

  void read_member(std::string_view role) {
    const std::string_view member = word();
    const uint32_t byte = number(kLargestHeader);
    const uint32_t bit = number(kByteBits - 1);
    const uint32_t bits = number(kLargestHeader * kByteBits);
    const uint32_t count = number(UINT8_MAX);
    cover(member, byte * kByteBits + bit, bits * count, role == "zero");
    if (role != "field") return;

    Place& place = profile_.places[index_named<Field>(member)];
    if (place.count > 0) fail(member, " is given twice");
    place = {.offset = static_cast<uint16_t>(byte), .size = 1, .count = static_cast<uint8_t>(count)};
    if (bit == 0 && bits >= kByteBits && bits <= sizeof(uint64_t) * kByteBits && std::has_single_bit(bits)) {
      place.size = bits / kByteBits;
    } else if (count == 1 && bits > 0 && bit + bits <= kByteBits) {
      place.shift = bit;
      place.mask = ((1U << bits) - 1) << bit;
    } else {
      fail(member, " is neither whole integers nor bits of one byte");
    }
  }

  void cover(std::string_view member, uint32_t first, uint32_t bits, bool must_be_zero) {
    if (first + bits > covered_.size() * kByteBits) fail(member, " lies beyond header_size");
    for (uint32_t at = first; at < first + bits; ++at) {
      const uint8_t bit = 1U << at % kByteBits;
      if (covered_[at / kByteBits] & bit) fail(member, " overlaps an earlier line");
      covered_[at / kByteBits] |= bit;
      if (must_be_zero) profile_.zero_bits[at / kByteBits] |= bit;
    }
  }

  void check_slots() const {
    for (size_t which = 0; which < profile_.user_data_slots.size(); ++which) {
      const auto user_data = static_cast<UserData>(which);
      const bool is_dynamic = user_data == UserData::dynamic_buffers || user_data == UserData::dynamic_buffer_starts;
      const bool in_abi = !is_dynamic || profile_.release != Release::mesa_25_0;
      const int8_t slot = profile_.user_data_slots[which];
      if (in_abi && slot == kNoSlot) fail(name(user_data), " has no slot");
      if (!in_abi && slot != kNoSlot) fail(name(user_data), " has a slot, but not in this ABI");
      if (slot >= profile_[Field::shader_data].count) fail(name(user_data), " has a slot beyond shader_data");
    }
    for (const uint8_t slot : profile_.varying_slots) {
      if (slot >= profile_[Field::out_param_offset].count) fail("a varying", " has no slot within out_param_offset");
    }
  }

  Profile& profile_;
  std::string_view rest_;         // Of the line.
  std::vector<uint8_t> covered_;  // A bit for each of the header's.
  bool has_format_ = false;
  bool has_abi_ = false;
};

}  // namespace

std::string parse_profile(std::string_view text, Profile& profile) {
  size_t line = 0;
  try {
    Parser parser(profile);
    for (line = 1; !text.empty(); ++line) parser.read_line(take(text, "\n"));
    line = 0;
    parser.finish();
    return "";
  } catch (const Fault& fault) {
    return line > 0 ? "line " + std::to_string(line) + ": " + fault.reason : fault.reason;
  }
}

}  // namespace vkgraft::radv
