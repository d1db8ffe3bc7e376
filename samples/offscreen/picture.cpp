#include "samples/offscreen/picture.h"

#include <png.h>

#include <cstdio>
#include <cstdlib>
#include <stdexcept>

namespace vkgraft::offscreen {

void write_png(Device& device, Image& image, const std::string& path) {
  png_image file{.version = PNG_IMAGE_VERSION, .width = image.width, .height = image.height, .format = PNG_FORMAT_RGBA};
  if (png_image_write_to_file(&file, path.c_str(), 0, device.download(image).data(), 0, nullptr) == 0) {
    throw std::runtime_error("cannot write " + path + ": " + file.message);
  }
}

int picture_main(int argc, char** argv, void (*draw)(const std::string& path)) try {
  if (argc != 2) throw std::runtime_error("give the name of a PNG file to write");
  draw(argv[1]);
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s: %s\n", argv[0], error.what());
  return EXIT_FAILURE;
}

}  // namespace vkgraft::offscreen
