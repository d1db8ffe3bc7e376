#include "tools/report/input.h"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>

#include "store/files.h"
#include "store/settings.h"
#include "tools/report/csv.h"
#include "tools/system/error.h"
#include "tools/system/files.h"
#include "tools/system/text.h"

namespace vkgraft::tools {
namespace {

// PowerShell and spreadsheets save such files. What precedes a cut or a broken character is kept.
std::string from_utf16(std::string_view bytes) {
  std::string text(2 * bytes.size(), '\0');
  char* in = const_cast<char*>(bytes.data());
  char* out = text.data();
  size_t in_left = bytes.size();
  size_t out_left = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (converter == reinterpret_cast<iconv_t>(-1)) return "";
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  text.resize(text.size() - out_left);
  return text;
}

}  // namespace

bool Input::has_two_sides() const {
  return std::any_of(log.pipelines.begin(), log.pipelines.end(),
                     [](const store::PipelineRecord& record) { return record.side != store::AbSide::none; });
}

Input parse_input(const std::string& name, std::string_view bytes) {
  std::string converted;
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) bytes = converted = from_utf16(bytes);
  Input input = is_statistics_csv(bytes) ? parse_csv(bytes) : Input{.log = store::parse_log(bytes)};
  input.name = name;
  const store::Log& log = input.log;
  if (!log.error.empty()) throw Error(name + ": " + log.error);
  if (!input.is_csv && log.runs.empty() && log.pipelines.empty()) throw Error(name + ": the log is empty");
  if (!log.damaged_lines.empty()) {
    store::warn(fmt::format("{}: skipped {}, the first at line {}", name,
                            counted(log.damaged_lines.size(), "damaged line"), log.damaged_lines.front()));
  }
  return input;
}

// A running game may add to the file or delete it meanwhile, so it is read and not mapped.
Input read_input(const std::string& path) { return parse_input(path, read_file(path)); }

std::vector<std::string> recent_logs(int64_t newer_than_ns) {
  const std::string folder = store::read_settings().log_folder;
  std::vector<store::FolderEntry> files = store::list_folder(folder, ".vkgraft.jsonl");
  std::stable_sort(files.begin(), files.end(),
                   [](const auto& a, const auto& b) { return a.modified_ns > b.modified_ns; });
  std::vector<std::string> paths;
  for (const store::FolderEntry& file : files) {
    if (file.size > 0 && file.modified_ns > newer_than_ns) paths.push_back(folder + "/" + file.name);
  }
  return paths;
}

Input read_last_log() {
  const std::vector<std::string> paths = recent_logs();
  if (paths.empty()) {
    const std::string folder = store::read_settings().log_folder;
    if (folder.empty()) throw Error("runs leave their logs under XDG_STATE_HOME or HOME, and neither is set");
    throw Error("there is no log in " + folder +
                ". A run under vkgraft leaves one there, unless --log or VKGRAFT_LOG names another place");
  }
  for (const std::string& path : paths) {
    if (read_file(path).find(R"("type":"pipeline")") != std::string::npos) return read_input(path);
  }
  return read_input(paths.front());
}

}  // namespace vkgraft::tools
