#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace vkgraft::tools {

class Study;

// The code of some shaders, from the folders that --dump wrote.
struct Listings {
  struct Shader {
    size_t row;                // In the study's shaders.
    size_t glsl;               // In `texts`, like the next.
    std::vector<size_t> code;  // For each side.
  };

  std::vector<std::string> texts;  // Each once, since pipelines share shaders. A missing file is an empty text.
  std::vector<Shader> shaders;
};

// Takes the highest ranked shaders first, up to `most` of them or 64 MiB. Warns if the folders have none.
Listings gather_listings(const Study& study, const std::vector<std::string>& dumps, size_t most);

}  // namespace vkgraft::tools
