#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>
#include <tuple>

#include "store/hash.h"
#include "store/printable.h"
#include "store/settings_file.h"
#include "tools/report/csv.h"
#include "tools/report/csv_columns.h"
#include "tools/system/error.h"
#include "tools/system/text.h"

namespace vkgraft::tools {
namespace {

using csv::Column;
using csv::Holds;
using store::lower_case;
using store::trim;
using Cells = std::vector<std::string>;

// Splits text into rows of cells, with quotes as in RFC 4180 and any line ending.
class RowReader {
 public:
  RowReader(std::string_view text, char separator) : rest_(text), separator_(separator) {
    if (constexpr std::string_view kMark = "\xef\xbb\xbf"; text.starts_with(kMark)) rest_.remove_prefix(kMark.size());
  }

  bool at_end() const { return rest_.empty(); }
  size_t line() const { return line_; }  // Of the last row, like the next.
  bool ended_line() const { return ended_line_; }

  Cells next() {
    line_ = lines_read_ + 1;
    Cells cells = {cell()};
    while (skip(separator_)) cells.push_back(cell());
    ended_line_ = !at_end();
    skip('\r');
    skip('\n');
    ++lines_read_;
    return cells;
  }

 private:
  bool skip(char c) {
    const bool found = rest_.starts_with(c);
    rest_.remove_prefix(found);
    return found;
  }

  std::string_view take_until(std::string_view stops) {
    const std::string_view taken = rest_.substr(0, rest_.find_first_of(stops));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string cell() {
    std::string text;
    while (skip(' ')) continue;
    for (bool again = false; skip('"'); again = true) {
      text.append(again, '"').append(take_until("\""));
      skip('"');
    }
    lines_read_ += std::count(text.begin(), text.end(), '\n');
    const char stops[] = {separator_, '\r', '\n'};
    return text.append(trim(take_until({stops, sizeof stops})));
  }

  std::string_view rest_;
  char separator_;
  size_t line_ = 0;
  bool ended_line_ = false;
  size_t lines_read_ = 0;
};

// For each cell of a row: its column, or null.
using Header = std::vector<const Column*>;

bool has(const Header& header, Holds holds) {
  return std::any_of(header.begin(), header.end(),
                     [&](const Column* column) { return column && column->holds == holds; });
}

Header as_header(const Cells& cells) {
  Header header;
  for (const std::string& cell : cells) {
    const std::string title = lower_case(trim(cell));
    const Column* found = std::find_if(std::begin(csv::kColumns), std::end(csv::kColumns), [&](const Column& column) {
      return column.title.size() == title.size() && lower_case(column.title) == title;
    });
    header.push_back(found == std::end(csv::kColumns) ? nullptr : found);
  }
  while (!header.empty() && cells[header.size() - 1].empty()) header.pop_back();
  return header;
}

struct Table {
  RowReader rows;
  Header header;
};

// A title or a spreadsheet's "sep=" line can come first.
std::optional<Table> find_table(std::string_view text) {
  constexpr int kLinesSearched = 20;
  for (const char separator : {',', ';', '\t', '|'}) {
    RowReader rows(text, separator);
    for (int i = 0; i < kLinesSearched; ++i) {
      Header header = as_header(rows.next());
      if (has(header, Holds::pipeline_hash)) return Table{rows, std::move(header)};
    }
  }
  return std::nullopt;
}

// Every figure is whole, so "1,234" and "1.234" are both grouped digits, and "12.0" is twelve.
std::optional<uint64_t> whole_number(std::string_view text) {
  constexpr size_t kGroup = 3;
  const size_t point = text.find_last_of(".,");
  const bool has_zero_fraction = point != std::string_view::npos && text.size() - point - 1 != kGroup &&
                                 text.find_first_not_of('0', point + 1) == std::string_view::npos;
  if (has_zero_fraction) text = text.substr(0, point);
  std::string digits;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool is_mark = std::string_view(".,' ").find(text[i]) != std::string_view::npos || text[i] & 0x80;
    if (!is_mark) digits += text[i];
    const size_t group = std::min(text.find_first_not_of("0123456789", i + 1), text.size()) - i - 1;
    if (is_mark && group != kGroup && !(text[i] & 0x80)) return std::nullopt;
  }
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (error != std::errc{} || end != digits.data() + digits.size()) return std::nullopt;
  return number;
}

std::string stage_name(std::string_view executable) {
  std::string name;
  for (const std::string_view stage : split(executable, '+')) name.append(name.empty() ? "" : "+").append(trim(stage));
  std::replace(name.begin(), name.end(), ' ', '_');
  return lower_case(name);
}

// One row: a pipeline with one stage.
struct RowValues {
  store::PipelineRecord pipeline{.kind = store::PipelineKind::graphics};
  store::StageRecord stage;
  bool has_own_hash = false;

  void take(const Column& column, std::string_view cell) {
    const auto checked = [&](std::optional<uint64_t> value, const char* expected) {
      if (value) return *value;
      throw Error(fmt::format("{} is \"{}\", which is not {}. If a spreadsheet changed it, import that column as text",
                              column.title, store::printable(cell), expected));
    };
    const auto number = [&] { return cell.empty() ? 0 : checked(whole_number(cell), "a whole number"); };
    const bool has_prefix = cell.starts_with("0x") || cell.starts_with("0X");
    const auto hash = [&] { return checked(store::from_hex(cell.substr(has_prefix ? 2 : 0)), "a hash"); };
    switch (column.holds) {
      case Holds::nothing: break;
      case Holds::database: pipeline.archive = cell.substr(cell.starts_with('\'')); break;
      case Holds::kind:
        if (lower_case(cell) == "compute") pipeline.kind = store::PipelineKind::compute;
        if (lower_case(cell) == "raytracing") pipeline.kind = store::PipelineKind::ray_tracing;
        break;
      case Holds::pipeline_hash: pipeline.archive_hash = hash(); break;
      // A spreadsheet may round these to "1.2E+11", and nothing is compared by them.
      case Holds::duration:
        pipeline.create_us = std::max(pipeline.create_us, whole_number(cell).value_or(0) / csv::kNsPerUs);
        break;
      case Holds::stage: stage.stage = stage_name(cell); break;
      case Holds::own_hash:
        has_own_hash = has_prefix;
        if (has_prefix) pipeline.hash = hash();
        break;
      case Holds::code_hash: stage.statistics.code_hash = number(); break;
      case Holds::statistic:
      case Holds::more_spills: stage.statistics.*column.member += number(); break;
      case Holds::side:
        if (lower_case(cell) == "a") pipeline.side = store::AbSide::a;
        if (lower_case(cell) == "b") pipeline.side = store::AbSide::b;
        break;
    }
  }
};

RowValues read_row(const Header& header, const Cells& cells) {
  RowValues row;
  for (size_t i = 0; i < header.size(); ++i) {
    if (header[i]) row.take(*header[i], trim(cells[i]));
  }
  if (!row.has_own_hash) row.pipeline.hash = row.pipeline.archive_hash;
  if (row.has_own_hash && row.pipeline.hash == row.pipeline.archive_hash) row.pipeline.archive_hash = 0;
  return row;
}

// The rows may be in any order, after sorting in a spreadsheet. As in a log, a shader's last row counts.
class RowGatherer {
 public:
  explicit RowGatherer(Input& input) : input_(input) {}

  void add(RowValues row) {
    std::vector<store::PipelineRecord>& pipelines = input_.log.pipelines;
    input_.has_own_hashes &= row.has_own_hash;
    const auto [place, is_new] =
        places_.try_emplace({row.pipeline.archive, fossilize_hash(row.pipeline), row.pipeline.side}, pipelines.size());
    if (is_new) pipelines.push_back(std::move(row.pipeline));
    store::PipelineRecord& pipeline = pipelines[place->second];
    if (pipeline.kind != store::PipelineKind::ray_tracing) {
      std::erase_if(pipeline.stages, [&](const store::StageRecord& stage) { return stage.stage == row.stage.stage; });
    }
    pipeline.stages.push_back(std::move(row.stage));
  }

 private:
  Input& input_;
  std::map<std::tuple<std::string, uint64_t, store::AbSide>, size_t> places_;
};

void read_rows(Table& table, Input& input) {
  if (!has(table.header, Holds::stage)) throw Error("the header has no column \"Executable name\"");
  if (!has(table.header, Holds::statistic)) throw Error("the header has none of RADV's statistics");
  const size_t hash_at =
      std::find_if(table.header.begin(), table.header.end(),
                   [](const Column* column) { return column && column->holds == Holds::pipeline_hash; }) -
      table.header.begin();
  // Some programs drop the empty cells at the end of a row.
  size_t needed = table.header.size();
  while (!table.header[needed - 1] || table.header[needed - 1]->holds == Holds::nothing) --needed;
  RowGatherer gatherer(input);
  while (!table.rows.at_end()) {
    Cells cells = table.rows.next();
    if (std::all_of(cells.begin(), cells.end(), [](const std::string& cell) { return cell.empty(); })) continue;
    const bool is_torn = !table.rows.ended_line() && cells.size() == needed && needed < table.header.size();
    if (cells.size() < needed || is_torn || cells[hash_at].empty()) {
      input.log.damaged_lines.push_back(table.rows.line());
      continue;
    }
    // Files that were joined repeat their header.
    if (lower_case(cells[hash_at]) == "pipeline hash") continue;
    cells.resize(std::max(cells.size(), table.header.size()));
    gatherer.add(read_row(table.header, cells));
  }
}

}  // namespace

bool is_statistics_csv(std::string_view text) {
  constexpr size_t kBytesSearched = 16384;
  return !text.starts_with('{') && find_table(text.substr(0, kBytesSearched));
}

Input parse_csv(std::string_view text) {
  Input input{.is_csv = true};
  std::optional<Table> table = find_table(text);
  if (!table) return {.log = {.error = "no header names the column \"Pipeline hash\""}};
  try {
    read_rows(*table, input);
  } catch (const Error& error) {
    input.log.error = fmt::format("line {}: {}", table->rows.line(), error.what());
  }
  return input;
}

}  // namespace vkgraft::tools
