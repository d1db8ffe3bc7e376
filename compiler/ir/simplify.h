#pragma once

#include "compiler/ir/builder.h"

// The simplifications that a pattern cannot express, or that hold with the algebraic rules switched off.
// Each gives Value::none if it has nothing simpler.
namespace vkgraft::ir {

Value simplify_arithmetic(Builder& b, const Expression& e);
Value simplify(Builder& b, Op op, Type type, Values operands, uint64_t payload);
bool has_no_effect(const Builder& b, Op write, Values operands);

// A division or remainder of up to 32 bits by a constant, as multiplications and shifts.
Value divide_by_constant(Builder& b, Op op, Value dividend, uint64_t divisor);

// Of an fmul or ffma whose factors are each zeroed where the other is zero. In legacy_products.cpp.
Value as_legacy_product(Builder& b, const Expression& e);

}  // namespace vkgraft::ir
