// What the samples that draw one picture share.
#pragma once

#include <string>

#include "samples/offscreen/device.h"

namespace vkgraft::offscreen {

// The image has four bytes to a pixel, red first.
void write_png(Device& device, Image& image, const std::string& path);

// The whole of a program whose one argument names the picture. Gives its exit status.
int picture_main(int argc, char** argv, void (*draw)(const std::string& path));

}  // namespace vkgraft::offscreen
