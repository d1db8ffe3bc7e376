#include "tools/report/study.h"

#include <algorithm>
#include <cmath>

#include "tools/system/error.h"

namespace vkgraft::tools {
namespace {

using store::AbSide;
using store::PipelineRecord;

// A pipeline that is the same on both sides of an A/B test has a record for side A alone.
std::vector<const PipelineRecord*> records_of(const store::Log& log, AbSide side) {
  std::vector<uint64_t> on_b;
  for (const PipelineRecord& record : log.pipelines) {
    if (record.side == AbSide::b) on_b.push_back(record.hash);
  }
  std::sort(on_b.begin(), on_b.end());
  std::vector<const PipelineRecord*> records;
  for (const PipelineRecord& record : log.pipelines) {
    const bool is_shared = !std::binary_search(on_b.begin(), on_b.end(), record.hash);
    if (record.side == side || (record.side != AbSide::b && is_shared)) records.push_back(&record);
  }
  return records;
}

Side make_side(const Input& input, AbSide which, bool by_own_hash) {
  Side side{.name = input.name, .input = &input, .records = records_of(input.log, which)};
  if (input.has_two_sides()) side.name += which == AbSide::a ? ", side A" : ", side B";
  for (const PipelineRecord* record : side.records)
    side.pipelines[by_own_hash ? record->hash : fossilize_hash(*record)] = record;
  return side;
}

bool has_shaders(const PipelineRecord& record) {
  return record.kind != store::PipelineKind::library || !record.shaders.empty() || !record.stages.empty();
}

template <typename Score>
std::vector<const ShaderRow*> highest_first(std::vector<const ShaderRow*> rows, Score score) {
  std::stable_sort(rows.begin(), rows.end(),
                   [&](const ShaderRow* a, const ShaderRow* b) { return score(*a) > score(*b); });
  return rows;
}

}  // namespace

uint64_t Creation::quantile_us(double share) const {
  if (slowest_first.empty()) return 0;
  const auto faster = static_cast<size_t>(std::ceil(share * slowest_first.size()));
  return slowest_first[slowest_first.size() - std::max<size_t>(faster, 1)]->create_us;
}

Creation creation_of(const Side& side) {
  Creation creation;
  std::map<std::string_view, size_t> reasons;
  for (const PipelineRecord* record : side.records) {
    if (!has_shaders(*record)) {
      ++creation.without_shaders;
      continue;
    }
    const bool ours = record->compiler == store::Compiler::vkgraft;
    ++(ours ? creation.ours : creation.drivers);
    creation.from_cache += ours && record->source == store::Source::cache;
    if (!record->fallback.empty()) ++reasons[record->fallback];
    creation.slowest_first.push_back(record);
    creation.total_us += record->create_us;
  }
  creation.fallbacks.assign(reasons.begin(), reasons.end());
  std::stable_sort(creation.fallbacks.begin(), creation.fallbacks.end(),
                   [](const auto& a, const auto& b) { return a.second > b.second; });
  std::stable_sort(creation.slowest_first.begin(), creation.slowest_first.end(),
                   [](const PipelineRecord* a, const PipelineRecord* b) { return a->create_us > b->create_us; });
  return creation;
}

Study::Study(std::vector<Input> inputs, const StudyOptions& options)
    : ranking(*options.ranking), inputs_(std::move(inputs)) {
  const bool two_inputs = inputs_.size() == 2;
  if (!options.use_log.empty()) inputs_.push_back(read_input(options.use_log));
  const Input& first = inputs_.front();
  const Input& last = inputs_[two_inputs ? 1 : 0];
  const bool by_own_hash = first.has_own_hashes && last.has_own_hashes;
  if (two_inputs || first.has_two_sides())
    sides.push_back(make_side(first, two_inputs ? AbSide::b : AbSide::a, by_own_hash));
  sides.push_back(make_side(last, AbSide::b, by_own_hash));
  for (const store::RunRecord& run : last.log.runs) programs_[run.id] = program_name(run);
  pair_up();
  if (!two_inputs) ab = store::analyse_ab(last.log.activity);

  if (!options.use_log.empty() && inputs_.back().log.activity.uses.empty()) {
    throw Error(options.use_log + ": the log has no counts of use; vkgraft run --count records them");
  }
  if (!options.ignore_use) count_use(inputs_.back().log.activity.uses.empty() ? first.log : inputs_.back().log);
}

void Study::pair_up() {
  Side& before = sides.front();
  Side& after = sides.back();
  size_t paired = 0;
  for (const auto& [hash, old_pipeline] : before.pipelines) {
    const auto found = after.pipelines.find(hash);
    if (found == after.pipelines.end()) continue;
    const PipelineRecord* new_pipeline = found->second;
    ++paired;
    if (compares()) before.fell_back += !old_pipeline->fallback.empty();
    after.fell_back += !new_pipeline->fallback.empty();
    if (!old_pipeline->fallback.empty() || !new_pipeline->fallback.empty()) continue;
    const size_t count = shaders.size();
    // A fast link's shaders are its libraries', which are counted already.
    if (old_pipeline->source != store::Source::linked && new_pipeline->source != store::Source::linked) {
      add_shaders(*old_pipeline, *new_pipeline);
    }
    ++(shaders.size() > count ? compared : without_code);
  }
  for (Side& side : sides) side.unpaired = side.pipelines.size() - paired;
}

void Study::add_shaders(const PipelineRecord& before, const PipelineRecord& after) {
  // The CSV has 32 bits of a code's hash.
  const uint64_t known_bits = sides.front().input->is_csv || sides.back().input->is_csv ? UINT32_MAX : UINT64_MAX;
  const std::string_view program = after.archive.empty() ? programs_[after.run] : after.archive;
  // Ray tracing has many shaders of one stage, which pair up in order.
  std::map<std::string_view, size_t> next;
  for (const store::StageRecord& stage : after.stages) {
    size_t& at = next[stage.stage];
    while (at < before.stages.size() && before.stages[at].stage != stage.stage) ++at;
    if (at == before.stages.size()) continue;
    const store::ShaderStatistics& old = before.stages[at++].statistics;
    const bool unhashed = old.code_hash == 0 && stage.statistics.code_hash == 0;
    const bool differs = unhashed ? old != stage.statistics : (old.code_hash ^ stage.statistics.code_hash) & known_bits;
    shaders.push_back({&after, stage.stage, program, {}, &old, &stage.statistics, before.create_us, 0, differs});
  }
}

// The program draws with fast links, whose code is their libraries'. So a link's use goes to the shader with its code.
void Study::count_use(const store::Log& log) {
  uses_ = store::total_uses(log.activity.uses);
  if (uses_.empty()) return;
  std::map<std::pair<uint64_t, std::string_view>, ShaderRow*> rows;
  for (ShaderRow& row : shaders) rows[{row.pipeline->hash, row.stage}] = &row;
  std::map<uint64_t, const PipelineRecord*> pipelines;
  std::map<uint64_t, uint64_t> library_by_code;
  for (const PipelineRecord& record : log.pipelines) {
    if (!record.stages.empty()) pipelines[record.hash] = &record;
    if (record.kind != store::PipelineKind::library || record.source == store::Source::linked) continue;
    for (const store::StageRecord& stage : record.stages)
      library_by_code.emplace(stage.statistics.code_hash, record.hash);
  }
  for (const store::UseRecord& use : uses_) {
    const auto credit = [&](ShaderRow& row) {
      row.calls += use.draws + use.dispatches;
      if (row.name.empty()) row.name = use.name;
      has_use |= row.calls > 0;
    };
    for (auto row = rows.lower_bound({use.hash, ""}); row != rows.end() && row->first.first == use.hash; ++row) {
      credit(*row->second);
    }
    const auto link = pipelines.find(use.hash);
    if (link == pipelines.end() || link->second->source != store::Source::linked) continue;
    for (const store::StageRecord& stage : link->second->stages) {
      const auto row = rows.find({library_by_code[stage.statistics.code_hash], stage.stage});
      if (row != rows.end()) credit(*row->second);
    }
  }
}

size_t Study::affected() const {
  return std::count_if(shaders.begin(), shaders.end(), [](const ShaderRow& row) { return row.is_affected; });
}

Total Study::total(const Metric& metric, Counting counting) const {
  Total total;
  for (const ShaderRow& row : shaders) {
    if (counting == Counting::affected && !row.is_affected) continue;
    const double weight = counting == Counting::by_use ? row.calls : 1;
    total.before += weight * (row.before->*metric.member);
    (row.change(metric) < 0 ? total.fall : total.rise) += weight * row.change(metric);
  }
  return total;
}

std::vector<const ShaderRow*> Study::ranked(int direction) const {
  std::vector<const ShaderRow*> rows;
  for (const ShaderRow& row : shaders) {
    if (row.is_affected && direction * row.change(ranking) > 0) rows.push_back(&row);
  }
  return highest_first(std::move(rows), [&](const ShaderRow& row) {
    const double change = direction * row.change(ranking);
    return std::pair(change * row.calls, change / std::max<double>(row.before->*ranking.member, 1));
  });
}

std::vector<const ShaderRow*> Study::costliest() const {
  std::vector<const ShaderRow*> rows;
  rows.reserve(shaders.size());
  for (const ShaderRow& row : shaders) rows.push_back(&row);
  return highest_first(std::move(rows), [&](const ShaderRow& row) {
    const double value = row.after->*ranking.member;
    const double cost = ranking.more_is_better ? 1 / std::max(value, 1.0) : value;
    return std::pair(cost * row.calls, cost);
  });
}

}  // namespace vkgraft::tools
