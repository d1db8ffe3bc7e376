#pragma once

#include <cstdint>
#include <vector>

namespace vkgraft::spirv {

// The dominator tree of the blocks translated so far. Each block comes after all its forward predecessors, so the tree
// only grows leaves, and nodes are numbered in program order.
class Dominators {
 public:
  using Node = uint32_t;
  static constexpr Node kRoot = 0;

  Node current() const { return current_; }
  bool dominates(Node node) const { return nodes_[node].on_path; }  // The current node.
  uint32_t steps() const { return steps_; }

  // The deepest node that dominates both `node` and the current one.
  Node meet(Node node) {
    for (; !dominates(node); ++steps_) node = nodes_[node].parent;
    return node;
  }

  void move_to(Node node) {
    const Node common = meet(node);
    for (; current_ != common; current_ = nodes_[current_].parent) nodes_[current_].on_path = false;
    for (current_ = node; node != common; node = nodes_[node].parent) nodes_[node].on_path = true;
  }

  void enter_child_of(Node parent) {
    move_to(parent);
    current_ = nodes_.size();
    nodes_.push_back({parent, true});
  }

 private:
  struct Link {
    Node parent;
    bool on_path;
  };

  std::vector<Link> nodes_ = {{kRoot, true}};
  Node current_ = kRoot;
  uint32_t steps_ = 0;
};

}  // namespace vkgraft::spirv
