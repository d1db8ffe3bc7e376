#include "compiler/ir/parse.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <unordered_map>

#include "compiler/ir/print_fields.h"
#include "compiler/ir/unsupported.h"

namespace vkgraft::ir {
namespace {

using Words = std::span<const std::string_view>;

[[noreturn]] void fail(std::string_view cause, std::string_view word) {
  throw InvalidInput(std::string(cause) + " '" + std::string(word) + "'");
}

std::vector<std::string_view> split(std::string_view text, const char* separators) {
  std::vector<std::string_view> words;
  for (size_t start = text.find_first_not_of(separators); start != text.npos;) {
    const size_t end = std::min(text.find_first_of(separators, start), text.size());
    words.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return words;
}

std::pair<std::string_view, std::string_view> cut(std::string_view text, char separator) {
  const size_t at = text.find(separator);
  return {text.substr(0, at), at == text.npos ? "" : text.substr(at + 1)};
}

uint64_t number(std::string_view word) {
  const bool is_hex = word.starts_with("0x");
  const char* end = word.data() + word.size();
  uint64_t value = 0;
  const auto [stop, error] = std::from_chars(word.data() + (is_hex ? 2 : 0), end, value, is_hex ? 16 : 10);
  if (error != std::errc() || stop != end) fail("expected a number, not", word);
  return value;
}

std::optional<unsigned> find(Words names, std::string_view word) {
  const auto found = std::find(names.begin(), names.end(), word);
  return found == names.end() ? std::nullopt : std::optional<unsigned>(found - names.begin());
}

unsigned named(Words names, std::string_view word) {
  const auto position = find(names, word);
  if (!position) fail("unknown name", word);
  return *position;
}

Op op_named(std::string_view word) {
  const auto* found = std::find_if(std::begin(kOpInfo), std::end(kOpInfo), [&](OpInfo op) { return op.name == word; });
  if (found == std::end(kOpInfo)) fail("unknown operation", word);
  return static_cast<Op>(found - kOpInfo);
}

uint64_t field_bits(Op op, std::string_view word) {
  const auto [name, text] = cut(word, '=');
  if (name == "bits") return number(text);
  for (const Field& field : fields_of(op)) {
    if (field.name != name) continue;
    const uint64_t value = text.empty() ? 1 : field.values.empty() ? number(text) : named(field.values, text);
    if (field.of(value << field.first_bit) != value) fail("too large:", word);
    return value << field.first_bit;
  }
  fail("unknown field", word);
}

class Parser {
 public:
  void read_line(std::string_view line);
  Function finish();

 private:
  struct Open {
    ConstructId id;
    uint64_t label;
    bool end_is_reached;
  };

  void read_heading(Words words);
  Value append(const Instruction& instruction);
  Value operand(std::string_view word);
  void read_operands(Instruction& instruction, Words words);
  void begin_construct(Instruction& marker, ControlHint hint);
  void end_construct(Instruction& marker);
  void link_break(Instruction& instruction);
  void link_phi(Instruction& phi);

  Function f_;
  std::unordered_map<std::string_view, Value> values_;
  std::vector<Open> open_ = {{ConstructId::none, 0, false}};
  ConstructId takes_phis_ = ConstructId::none;
  bool reachable_ = true;
};

void Parser::read_heading(Words words) {
  ShaderFacts& facts = f_.facts;
  facts.stage = static_cast<Stage>(named(kStageNames, words[0]));
  for (const std::string_view word : words.subspan(1)) {
    constexpr std::string_view kFacts[] = {"x", "y", "z", "wave", "shared", "scratch", "distinct"};
    const auto [name, text] = cut(word, '=');
    const unsigned fact = named(kFacts, name);
    if (fact < facts.workgroup_size.size()) facts.workgroup_size[fact] = number(text);
    if (name == "wave") facts.wave_size = number(text);
    if (name == "shared") facts.shared_bytes = number(text);
    if (name == "distinct") facts.distinct_bindings = number(text) != 0;
    if (name == "scratch") facts.scratch_bytes = number(text);
  }
}

Value Parser::append(const Instruction& instruction) {
  f_.instructions.push_back(instruction);
  return Value{f_.size() - 1};
}

Value Parser::operand(std::string_view word) {
  if (word == "_") return Value::none;
  if (const auto known = values_.find(word); known != values_.end()) return known->second;
  if (word.starts_with('%')) fail("undefined value", word);
  const auto [type_name, text] = cut(word, ':');
  const auto type = static_cast<Type>(named(kTypeNames, type_name));
  if (text == "undef") return values_[word] = append({.op = Op::undef, .type = type});
  return values_[word] = append({.op = Op::constant, .type = type, .payload = number(text)});
}

void Parser::read_operands(Instruction& instruction, Words words) {
  const bool is_named = instruction.op == Op::image_read || instruction.op == Op::image_write;
  instruction.first_operand = f_.operand_pool.size();
  instruction.operand_count = is_named ? std::size(kImageOperandNames) : words.size();
  f_.operand_pool.resize(instruction.first_operand + instruction.operand_count);
  for (size_t i = 0; i < words.size(); ++i) {
    const auto [name, text] = cut(words[i], '=');
    const size_t position = is_named ? named(kImageOperandNames, name) : i;
    f_.operand_pool[instruction.first_operand + position] = operand(is_named ? text : words[i]);
  }
}

void Parser::begin_construct(Instruction& marker, ControlHint hint) {
  const ConstructKind kind = marker.op == Op::if_begin     ? ConstructKind::branch
                             : marker.op == Op::loop_begin ? ConstructKind::loop
                                                           : ConstructKind::block;
  const auto id = static_cast<ConstructId>(f_.constructs.size());
  f_.constructs.push_back({.kind = kind, .hint = hint, .parent = open_.back().id, .begin = Value{f_.size()}});
  open_.push_back({id, marker.payload, false});
  marker.payload = to_bits(Marker{id, 0});
  takes_phis_ = id;
}

// Also the end of a then side.
void Parser::end_construct(Instruction& marker) {
  if (open_.size() == 1) fail("nothing is open for", info(marker.op).name);
  Open& open = open_.back();
  marker.payload = to_bits(Marker{open.id, !reachable_});
  open.end_is_reached |= reachable_ && marker.op != Op::loop_end;
  (marker.op == Op::if_else ? f_[open.id].middle : f_[open.id].end) = Value{f_.size()};
  reachable_ = marker.op == Op::if_else || open.end_is_reached;
  takes_phis_ = open.id;
  if (marker.op != Op::if_else) open_.pop_back();
}

void Parser::link_break(Instruction& instruction) {
  const auto target =
      std::find_if(open_.rbegin(), open_.rend(), [&](Open open) { return open.label == instruction.payload; });
  if (instruction.payload == 0 || target == open_.rend())
    fail("no open construct", std::to_string(instruction.payload));
  instruction.payload = to_bits(Break{target->id, f_[target->id].last_break});
  f_[target->id].last_break = Value{f_.size()};
  target->end_is_reached = true;
  reachable_ = false;
}

void Parser::link_phi(Instruction& phi) { phi.payload = to_bits(Phi{takes_phis_, f_[takes_phis_].phi_count++}); }

void Parser::read_line(std::string_view line) {
  const auto [body, payload] = cut(cut(line, '#').first, '[');
  const std::vector<std::string_view> all_words = split(body, " \t,");
  Words words = all_words;
  if (words.empty()) return;
  if (find(kStageNames, words[0])) return read_heading(words);
  if (words[0] == "locals") {
    for (const std::string_view word : words.subspan(1)) f_.locals.push_back({static_cast<uint32_t>(number(word))});
    return;
  }

  Instruction instruction;
  const bool has_result = words[0].starts_with('%');
  if (has_result) {
    if (words.size() < 4 || words[1] != "=") fail("expected `= TYPE OPERATION` after", words[0]);
    instruction.type = static_cast<Type>(named(kTypeNames, words[2]));
    words = words.subspan(3);
  }
  instruction.op = op_named(words[0]);
  read_operands(instruction, words.subspan(1));
  auto hint = ControlHint::none;
  for (const std::string_view word : split(payload, " \t]")) {
    if (const auto position = find(kHintNames, word)) {
      hint = static_cast<ControlHint>(*position);
    } else {
      instruction.payload |= field_bits(instruction.op, word);
    }
  }

  switch (instruction.op) {
    case Op::if_begin:
    case Op::loop_begin:
    case Op::block_begin: begin_construct(instruction, hint); break;
    case Op::if_else:
    case Op::if_end:
    case Op::loop_end:
    case Op::block_end: end_construct(instruction); break;
    case Op::block_break: link_break(instruction); break;
    case Op::phi: link_phi(instruction); break;
    default: break;
  }
  const Value value = append(instruction);
  if (has_result) values_[all_words[0]] = value;
}

Function Parser::finish() {
  if (open_.size() != 1) throw InvalidInput("the text ends inside a construct");
  return std::move(f_);
}

}  // namespace

Function parse(std::string_view text) {
  Parser parser;
  for (const std::string_view line : split(text, "\n")) {
    try {
      parser.read_line(line);
    } catch (const InvalidInput& error) {
      throw InvalidInput(std::string(error.what()) + " in: " + std::string(line));
    }
  }
  return parser.finish();
}

}  // namespace vkgraft::ir
