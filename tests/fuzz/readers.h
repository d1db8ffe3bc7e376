#pragma once

#include <string>
#include <string_view>

// Each gives any bytes to one of the product's readers, and returns how many items it got out of them. It ends the
// process if the reader broke a promise.
namespace vkgraft::fuzz {

size_t read_archive(std::string_view bytes);
size_t read_log(std::string_view bytes);  // Or a CSV file.
size_t read_cache(std::string_view bytes);
size_t read_spirv(std::string_view bytes);

// The file of a cache that holds what read_cache asks for.
std::string sound_cache();

}  // namespace vkgraft::fuzz
