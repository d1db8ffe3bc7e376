#include "tools/report/html.h"

#include <algorithm>

#include "store/hash.h"
#include "tools/json/writer.h"
#include "tools/report/listings.h"

namespace vkgraft::tools {
namespace {

constexpr std::string_view kPage =
#include "report_page.inc"
    ;

template <typename Items, typename Write>
void write_list(JsonWriter& json, std::string_view key, const Items& items, Write write) {
  json.key(key).open('[');
  for (const auto& item : items) write(item);
  json.close(']');
}

void write_run(JsonWriter& json, const store::RunRecord& run) {
  json.open('{').key("program").text(program_name(run)).key("time").text(run.time).key("gpu").text(run.gpu);
  json.key("driver").text(run.driver).key("compiler").text(run.compiler).key("options").text(run.options);
  json.key("sides").open('[').text(run.side_a).text(run.side_b).close(']');
  json.key("inactive").text(run.inactive).key("note").text(run.note).key("modelled").boolean(run.modelled).close('}');
}

void write_side(JsonWriter& json, const Side& side) {
  const Creation creation = creation_of(side);
  json.open('{').key("name").text(side.name).key("isCsv").boolean(side.input->is_csv);
  json.key("ours").number(creation.ours).key("cached").number(creation.from_cache);
  json.key("drivers").number(creation.drivers).key("unpaired").number(side.unpaired);
  write_list(json, "runs", side.input->log.runs, [&](const store::RunRecord& run) { write_run(json, run); });
  write_list(json, "fallbacks", creation.fallbacks,
             [&](const auto& entry) { json.open('[').text(entry.first).number(entry.second).close(']'); });
  write_list(json, "createUs", creation.slowest_first, [&](const auto* record) { json.number(record->create_us); });
  json.close('}');
}

// Column by column, which is small and quick to load. Texts are places in one list.
void write_shaders(JsonWriter& json, const Study& study) {
  std::map<std::string_view, size_t> places;
  std::vector<std::string_view> texts;
  const auto numbers = [&](std::string_view key, const auto& value_of) {
    write_list(json, key, study.shaders, [&](const ShaderRow& row) { json.number(value_of(row)); });
  };
  json.open('{');
  for (const auto& [key, member] : {std::pair("stage", &ShaderRow::stage), std::pair("program", &ShaderRow::program),
                                    std::pair("name", &ShaderRow::name)}) {
    numbers(key, [&, field = member](const ShaderRow& row) {
      const auto [place, is_new] = places.try_emplace(row.*field, texts.size());
      if (is_new) texts.push_back(row.*field);
      return place->second;
    });
  }
  write_list(json, "texts", texts, [&](std::string_view text) { json.text(text); });
  write_list(json, "hash", study.shaders, [&](const ShaderRow& row) { json.text(store::to_hex(row.pipeline->hash)); });
  write_list(json, "archiveHash", study.shaders, [&](const ShaderRow& row) {
    json.text(fossilize_hash(*row.pipeline) == row.pipeline->hash ? "" : store::to_hex(row.pipeline->archive_hash));
  });
  numbers("affected", [](const ShaderRow& row) { return row.is_affected; });
  numbers("calls", [](const ShaderRow& row) { return row.calls; });
  write_list(json, "values", study.sides, [&](const Side& side) {
    const bool last = &side == &study.sides.back();
    json.open('{');
    numbers("create_us", [&](const ShaderRow& row) { return last ? row.pipeline->create_us : row.before_us; });
    for (const store::StatisticField& field : store::kStatisticFields) {
      numbers(field.name, [&](const ShaderRow& row) { return (last ? row.after : row.before)->*field.member; });
    }
    json.close('}');
  });
  json.close('}');
}

void write_difference(JsonWriter& json, std::string_view key, const std::optional<store::Difference>& difference) {
  if (!difference) return;
  json.key(key).open('{').key("estimate").number(difference->estimate).key("low").number(difference->low);
  json.key("high").number(difference->high).key("detectable").number(difference->detectable).close('}');
}

void write_ab(JsonWriter& json, const store::AbResult& result) {
  json.open('{').key("unit").text(name(result.unit)).key("pairs").number(result.pairs);
  json.key("wholeRuns").boolean(result.whole_runs).key("differingShare").number(result.differing_share);
  write_difference(json, "gpu", result.gpu);
  write_difference(json, "frame", result.frame);
  write_list(json, "sides", result.sides, [&](const store::SideResult& side) {
    json.open('{').key("frames").number(side.frames).key("gpuMs").number(side.gpu_ms);
    json.key("frameMs").number(side.frame_ms).key("fps").number(side.fps).key("lowFps").number(side.low_fps).close('}');
  });
  write_list(json, "blocks", result.blocks, [&](const store::BlockRecord* block) {
    json.open('{').key("side").number(static_cast<int>(block->side));
    write_list(json, "gpu", block->gpu_ns, [&](uint64_t ns) { json.number(ns); });
    write_list(json, "frame", block->frame_ns, [&](uint64_t ns) { json.number(ns); });
    json.close('}');
  });
  write_list(json, "pipelines", result.pipelines, [&](const store::PipelineDifference& pipeline) {
    json.open('{').key("hash").text(store::to_hex(pipeline.hash)).key("name").text(pipeline.name);
    json.key("a").number(pipeline.a_us).key("b").number(pipeline.b_us).key("share").number(pipeline.share).close('}');
  });
  json.close('}');
}

std::string study_as_json(const Study& study) {
  JsonWriter json;
  json.open('{').key("ranking").text(study.ranking.field).key("hasUse").boolean(study.has_use);
  write_list(json, "metrics", kMetrics, [&](const Metric& metric) {
    json.open('{').key("field").text(metric.field).key("label").text(metric.label);
    json.key("moreIsBetter").boolean(metric.more_is_better).close('}');
  });
  write_list(json, "sides", study.sides, [&](const Side& side) { write_side(json, side); });
  write_shaders(json.key("shaders"), study);
  if (study.ab) write_ab(json.key("ab"), *study.ab);
  return json.close('}').result();
}

std::string listings_as_json(const Study& study, const PageOptions& options) {
  const Listings listings = gather_listings(study, options.dumps, options.most_listings);
  JsonWriter json;
  json.open('{').key("hasDumps").boolean(!options.dumps.empty());
  write_list(json, "texts", listings.texts, [&](const std::string& text) { json.text(text); });
  write_list(json, "shaders", listings.shaders, [&](const Listings::Shader& shader) {
    json.open('{').key("row").number(shader.row).key("glsl").number(shader.glsl);
    write_list(json, "code", shader.code, [&](size_t text) { json.number(text); });
    json.close('}');
  });
  return json.close('}').result();
}

// Without "<", nothing in the data can end its element.
void append_data(std::string& page, std::string_view id, std::string_view json) {
  page.append(R"(<script type="application/json" id=")").append(id).append("\">");
  for (const char& c : json) page += c == '<' ? "\\u003c" : std::string_view(&c, 1);
  page += "</script>\n";
}

}  // namespace

std::string to_html(const Study& study, const PageOptions& options) {
  const size_t script = kPage.find("<script>");
  std::string page(kPage.substr(0, script));
  append_data(page, "study", study_as_json(study));
  append_data(page, "listings", listings_as_json(study, options));
  return page.append(kPage.substr(script));
}

}  // namespace vkgraft::tools
