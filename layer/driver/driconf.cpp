#include "layer/driver/driconf.h"

#include <expat.h>
#include <regex.h>

#include <cstdlib>
#include <memory>
#include <vector>

#include "layer/process.h"
#include "store/files.h"

namespace vkgraft::layer {
namespace {

// Mesa lets a malformed condition pass, and so do these two.
bool matches(const char* pattern, const std::string& text) {
  regex_t expression;
  if (regcomp(&expression, pattern, REG_EXTENDED | REG_NOSUB) != 0) return true;
  const bool found = regexec(&expression, text.c_str(), 0, nullptr, 0) == 0;
  regfree(&expression);
  return found;
}

// To Mesa, a range that does not rise is malformed.
bool in_range(const char* range, uint32_t version) {
  char* colon = nullptr;
  const long long first = std::strtoll(range, &colon, 0);
  const long long last = *colon == ':' ? std::strtoll(colon + 1, nullptr, 0) : first;
  return first >= last || (first <= version && version <= last);
}

bool holds(std::string_view condition, const char* value, const Application& application) {
  if (condition == "driver") return std::string_view(value) == "radv";
  if (condition == "executable") return application.executable == value;
  if (condition == "executable_regexp") return matches(value, application.executable);
  if (condition == "application_name_match") return matches(value, application.name);
  if (condition == "application_versions") return in_range(value, application.version);
  if (condition == "engine_name_match") return matches(value, application.engine);
  if (condition == "engine_versions") return in_range(value, application.engine_version);
  // RADV names neither to Mesa's reader. A checksum is taken to match, since a workaround too many is harmless.
  return condition != "kernel_driver" && condition != "device";
}

struct Reader {
  const Application& application;
  OptionSet& enabled;
  std::vector<bool> applies = {true};  // For each open element.

  void open(std::string_view element, const char** attributes) {
    bool applying = applies.back();
    std::string_view name;
    std::string_view value;
    for (; applying && *attributes; attributes += 2) {
      const std::string_view attribute = attributes[0];
      if (attribute == "name") name = attributes[1];
      if (attribute == "value") value = attributes[1];
      applying = holds(attribute, attributes[1], application);
    }
    applies.push_back(applying);
    if (!applying || element != "option") return;
    if (value == "true") enabled.emplace(name);
    if (value == "false") enabled.erase(std::string(name));
  }
};

// The driver's data folder is fixed when it is built, and lies beside its lib folder.
std::string system_folder() {
  const std::string driver = library_named("vulkan_radeon");
  const size_t lib = driver.rfind("/lib", driver.rfind('/') - 1);
  std::string beside = driver.substr(0, lib) + "/share/drirc.d";
  return lib != std::string::npos && !store::list_folder(beside, ".conf").empty() ? beside : "/usr/share/drirc.d";
}

std::vector<std::string> driconf_files() {
  const char* chosen = std::getenv("DRIRC_CONFIGDIR");
  const std::string folder = chosen ? chosen : system_folder();
  std::vector<std::string> files;
  for (const store::FolderEntry& entry : store::list_folder(folder, ".conf"))
    files.push_back(folder + "/" + entry.name);
  if (!chosen) files.emplace_back("/etc/drirc");
  if (const char* home = std::getenv("HOME")) files.push_back(std::string(home) + "/.drirc");
  return files;
}

}  // namespace

void apply_driconf(std::string_view xml, const Application& application, OptionSet& enabled) {
  const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser(XML_ParserCreate(nullptr), &XML_ParserFree);
  if (!parser) throw std::bad_alloc();
  Reader reader{application, enabled};
  XML_SetUserData(parser.get(), &reader);
  XML_SetElementHandler(
      parser.get(),
      [](void* context, const char* element, const char** attributes) {
        static_cast<Reader*>(context)->open(element, attributes);
      },
      [](void* context, const char*) { static_cast<Reader*>(context)->applies.pop_back(); });
  // As in Mesa, what comes before a syntax error counts.
  XML_Parse(parser.get(), xml.data(), static_cast<int>(xml.size()), XML_TRUE);
}

OptionSet read_driconf(const Application& application) {
  OptionSet enabled;
  for (const std::string& path : driconf_files()) {
    const std::optional<std::string> xml = store::read_file(path);
    if (xml && (xml->find("radv_") != std::string::npos || xml->find("vk_lower_") != std::string::npos))
      apply_driconf(*xml, application, enabled);
  }
  return enabled;
}

}  // namespace vkgraft::layer
