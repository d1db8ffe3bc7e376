// The printer, the parser and the validator.

#include <gtest/gtest.h>

#include "compiler/ir/parse.h"
#include "compiler/ir/print.h"
#include "compiler/ir/unsupported.h"
#include "compiler/ir/validate.h"

namespace vkgraft::ir {
namespace {

constexpr const char* kLoop = R"(compute wave=32 x=8 y=4 z=1 shared=64
%1 = b32 argument [first_register=3 is_vector]
block_begin [construct=1]
  loop_begin b32:0x0 [construct=2 keep]
    %5 = b32 phi
    %6 = b1 ult %5, %1
    if_begin %6 [construct=3]
      store _, %5, b16:undef [offset=8 space=shared volatile alignment=2]
    if_else [construct=3]
      block_break %5 [target=1]
    if_end [construct=3 unreachable]
    %14 = b32 iadd %5, b32:0x2
  loop_end %14 [construct=2]
block_end [construct=1 unreachable]
%17 = b32 phi
%18 = b32 fsqrt %17 [exact]
%19 = dwords8 descriptor _ [set=1 binding=2 kind=storage_image]
image_write image=%19, x=%17, data_x=%18 [op=store dim=buffer coherent]
)";

template <typename Error>
std::string error_of(std::string_view text) {
  try {
    validate(parse(text));
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

TEST(IrText, PrintsWhatItParsed) {
  const Function function = parse(kLoop);
  validate(function);
  EXPECT_EQ(print(function), kLoop);
  EXPECT_EQ(function[Value{9}].as<MemoryAccess>().space, Space::shared);
  EXPECT_TRUE(function[Value{9}].as<MemoryAccess>().flags.is_volatile);
  EXPECT_EQ(function[ConstructId{2}].hint, ControlHint::keep);
}

TEST(IrText, ParserNamesTheFault) {
  constexpr const char* kCases[][2] = {
      {"%a = b32 frobnicate", "unknown operation 'frobnicate'"},
      {"%a = b33 lane_index", "unknown name 'b33'"},
      {"%a = b32 iabs %b", "undefined value '%b'"},
      {"%a = b32 iabs b32:1x", "expected a number"},
      {"%a = b32 load _, _ [alignment=256]", "too large"},
      {"%a = b32 lane_index [exact]", "unknown field 'exact'"},
      {"block_begin\nblock_break [target=4]", "no open construct '4'"},
      {"if_end", "nothing is open"},
      {"block_begin", "ends inside a construct"},
  };
  for (const auto& [text, cause] : kCases)
    EXPECT_PRED_FORMAT2(testing::IsSubstring, cause, error_of<InvalidInput>(text));
}

TEST(IrValidator, FindsEachKindOfFault) {
  constexpr const char* kCases[][2] = {
      {"%a = b32 iadd b32:1", "number of operands"},
      {"%a = b32 iadd b32:1, b16:1", "do not fit"},
      {"%a = b32 ieq b32:1, b32:1", "do not fit"},
      {"%a = b32 extract dwords2:undef [index=2]", "do not fit"},
      {"%a = b32 load _, b32:0 [alignment=4]", "do not fit"},
      {"%a = b32 load_local _ [local=1]", "do not fit"},
      {"%a = b32 iabs b8:256", "do not fit"},
      {"%c = b1 elect\nif_begin %c\n%a = b32 lane_index\nif_else\nif_end\n%b = b32 iabs %a", "does not dominate"},
      {"%c = b1 elect\nif_begin %c\n%a = b32 lane_index\nif_else\n%b = b32 iabs %a\nif_end", "does not dominate"},
      {"%c = b1 elect\nblock_begin [construct=1]\nif_begin %c\nblock_break [target=1]\nif_else\nif_end\n"
       "%a = b32 lane_index\nblock_end\n%b = b32 iabs %a",
       "does not dominate"},
      {"%c = b1 elect\nif_begin %c\nif_end", "has no else"},
      {"%c = b1 elect\nif_begin %c\nif_else b32:1\nif_end\n%p = b32 phi", "wrong number of values"},
      {"%c = b1 elect\nif_begin %c\nif_else b32:1\nif_end b64:1\n%p = b32 phi", "wrong type"},
      {"%c = b1 elect\n%p = b32 phi", "out of place"},
      {"loop_begin\nloop_end\n%c = b1 elect", "nothing reaches it"},
      {"loop_begin [construct=1]\nblock_break [target=1]\nloop_end", "no block around it"},
      {"loop_begin\nblock_end", "does not match"},
  };
  for (const auto& [text, cause] : kCases) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, cause, error_of<InternalError>(text)) << text;
  }
}

TEST(IrValidator, AllowsAValueOutsideTheConstructThatMadeIt) {
  EXPECT_EQ(error_of<InternalError>("%c = b1 elect\nblock_begin [construct=1]\nif_begin %c\nblock_break [target=1]\n"
                                    "if_else\n%a = b32 lane_index\nif_end\n%b = b32 iabs %a\nblock_end"),
            "no error");
}

}  // namespace
}  // namespace vkgraft::ir
