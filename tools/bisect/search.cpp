#include "tools/bisect/search.h"

#include <bit>
#include <functional>
#include <map>
#include <numeric>
#include <optional>

namespace vkgraft::tools::bisect {
namespace {

using Places = std::vector<size_t>;
// Whether these items together have the effect. The second argument is the number of suspects left.
using Test = std::function<bool(const Places&, size_t)>;

Places first(size_t count, const Places& also = {}) {
  Places places(count);
  std::iota(places.begin(), places.end(), 0);
  places.insert(places.end(), also.begin(), also.end());
  return places;
}

// The fewest items that have the effect which all `count` have. Halving finds the shortest run from the start that has
// it, whose last item is therefore needed. If that is not enough alone, the same finds a partner among those before it.
std::optional<Places> needed_items(size_t count, const Test& has_effect) {
  constexpr int kHalvingsBeforeDoubt = 2;
  Places needed;
  while (count > 0 && needed.size() < kMostCulprits) {
    size_t too_few = 0;
    for (int halvings = 0;; ++halvings) {
      const bool done = count - too_few == 1;
      const bool in_doubt = needed.empty() && too_few == 0 && (done || halvings == kHalvingsBeforeDoubt);
      if (in_doubt && has_effect({}, 2 * count)) return Places{};
      if (done) break;
      const size_t middle = (too_few + count) / 2;
      (has_effect(first(middle, needed), count - too_few) ? count : too_few) = middle;
    }
    needed.insert(needed.begin(), --count);
    if (has_effect(needed, 1)) return needed;
  }
  return std::nullopt;
}

template <typename T>
std::vector<T> pick(const std::vector<T>& items, const Places& places) {
  std::vector<T> picked;
  picked.reserve(places.size());
  for (const size_t place : places) picked.push_back(items[place]);
  return picked;
}

// Runs the search from its start on the recorded verdicts. The first trial beyond them is the next one; what the
// search does after that does not count.
class Search {
 public:
  explicit Search(const Evidence& evidence) : evidence_(evidence) {}

  Finding run() {
    if (!is_bad({.is_first = true})) return {Finding::Kind::no_fault};
    if (evidence_.pipelines.empty()) return {Finding::Kind::nothing_compiled};
    const std::optional<Places> culprits =
        needed_items(evidence_.pipelines.size(), [&](const Places& ours, size_t suspects) {
          return is_bad({.ours = pick(evidence_.pipelines, ours),
                         .steps_left = steps_for(suspects) + steps_for(evidence_.switches.size()) + 1});
        });
    if (!culprits) return {Finding::Kind::erratic};
    if (culprits->empty()) return {Finding::Kind::also_with_driver};

    Finding finding{Finding::Kind::found, pick(evidence_.pipelines, *culprits)};
    const Test cures = [&](const Places& off, size_t suspects) {
      return !is_bad({.ours = finding.pipelines,
                      .switches_off = pick(evidence_.switches, off),
                      .steps_left = steps_for(suspects)});
    };
    const size_t count = evidence_.switches.size();
    if (count == 0) return finding;
    finding.survives_all_switches = !cures(first(count), 2 * count);
    if (!finding.survives_all_switches)
      finding.switches = pick(evidence_.switches, needed_items(count, cures).value_or(Places{}));
    return finding;
  }

  std::optional<Trial> next;

 private:
  static size_t steps_for(size_t suspects) { return suspects == 0 ? 0 : std::bit_width(suspects - 1) + 1; }

  bool is_bad(Trial trial) {
    if (next) return true;
    const auto [known, is_new] = known_.try_emplace({trial.is_first, trial.ours, trial.switches_off}, true);
    if (is_new && known_.size() > evidence_.verdicts.size()) {
      next = std::move(trial);
    } else if (is_new) {
      known->second = evidence_.verdicts[known_.size() - 1] == Verdict::bad;
    }
    return known->second;
  }

  const Evidence& evidence_;
  std::map<std::tuple<bool, std::vector<uint64_t>, std::vector<std::string>>, bool> known_;
};

}  // namespace

std::variant<Trial, Finding> next_step(const Evidence& evidence) {
  Search search(evidence);
  Finding finding = search.run();
  if (search.next) return *search.next;
  return finding;
}

}  // namespace vkgraft::tools::bisect
