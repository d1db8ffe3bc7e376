#include <span>

#include "store/hash.h"
#include "tools/report/csv.h"
#include "tools/report/csv_columns.h"
#include "tools/report/study.h"

namespace vkgraft::tools {
namespace {

using csv::Column;
using csv::Holds;

struct Row {
  const store::PipelineRecord& pipeline;
  const store::StageRecord& stage;
  std::string_view program;
  std::string_view side;
};

std::string text_cell(std::string_view text) {
  const bool quoted = text.find_first_of(",;\t\"\r\n") != std::string_view::npos;
  std::string cell = quoted ? "\"" : "";
  if (text.find_first_of(csv::kFormulaStarts) == 0) cell += '\'';
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return quoted ? cell + '"' : cell;
}

// RADV writes "vertex + tessellation control".
std::string executable_name(std::string_view stage) {
  std::string name;
  for (const char& c : stage) name += c == '+' ? " + " : c == '_' ? " " : std::string_view(&c, 1);
  return name;
}

const char* pipeline_type(store::PipelineKind kind) {
  if (kind == store::PipelineKind::ray_tracing) return "RAYTRACING";
  return kind == store::PipelineKind::compute ? "COMPUTE" : "GRAPHICS";
}

std::string cell_of(const Column& column, const Row& row) {
  switch (column.holds) {
    case Holds::nothing: break;
    case Holds::database: return text_cell(row.program);
    case Holds::kind: return pipeline_type(row.pipeline.kind);
    case Holds::pipeline_hash: return store::to_hex(fossilize_hash(row.pipeline));
    case Holds::duration: return std::to_string(row.pipeline.create_us * csv::kNsPerUs);
    case Holds::stage: return text_cell(executable_name(row.stage.stage));
    // A spreadsheet would round a number of this length.
    case Holds::own_hash:
      return row.pipeline.hash == row.pipeline.archive_hash ? "" : "0x" + store::to_hex(row.pipeline.hash);
    case Holds::code_hash: return std::to_string(static_cast<uint32_t>(row.stage.statistics.code_hash));
    case Holds::statistic: return std::to_string(row.stage.statistics.*column.member);
    case Holds::more_spills: return "0";
    case Holds::side: return std::string(row.side);
  }
  return "";
}

// As in Fossilize's files, each pipeline of each archive has its rows once.
void write_rows(std::string& out, const Side& side, std::string_view letter, std::span<const Column> columns) {
  std::map<uint64_t, std::string_view> programs;
  for (const store::RunRecord& run : side.input->log.runs) programs[run.id] = program_name(run);
  std::map<std::pair<std::string_view, uint64_t>, const store::PipelineRecord*> pipelines;
  for (const store::PipelineRecord* record : side.records) {
    pipelines[{record->archive.empty() ? programs[record->run] : record->archive, fossilize_hash(*record)}] = record;
  }
  for (const auto& [key, pipeline] : pipelines) {
    if (pipeline->source == store::Source::linked || !pipeline->fallback.empty()) continue;
    for (const store::StageRecord& stage : pipeline->stages) {
      for (const Column& column : columns) out.append(cell_of(column, {*pipeline, stage, key.first, letter})) += ',';
      out.back() = '\n';
    }
  }
}

}  // namespace

std::string to_csv(const Study& study) {
  const std::span<const Column> columns(csv::kColumns, std::size(csv::kColumns) - !study.compares());
  std::string out;
  for (const Column& column : columns) out.append(column.title) += ',';
  out.back() = '\n';
  for (size_t i = 0; i < study.sides.size(); ++i) write_rows(out, study.sides[i], store::kAbSideNames[i], columns);
  return out;
}

}  // namespace vkgraft::tools
