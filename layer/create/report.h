#pragma once

#include <chrono>
#include <span>
#include <string>
#include <string_view>

#include "layer/describe/request.h"
#include "layer/device.h"
#include "store/observer.h"

// What the layer tells about a pipeline: the log's record, dumps, and the program's creation feedback.
namespace vkgraft::layer {

void observe(const store::Observer* observer);

// Whether this thread's pipelines come from an archive.
bool is_replayed();

// Whether this thread's pipelines get a record.
bool is_reported(const Device& device);
void report(const Device& device, const Request& request, store::AbSide side, Provenance provenance,
            std::chrono::nanoseconds waited);

// These do nothing without a dump folder. A file's name is the pipeline's hash, a dot, and `ending`.
// Each side of an A/B test has a folder of its own in that one.
void dump_text(const Device& device, const Request& request, store::AbSide side, std::string_view ending,
               std::string_view text);
void dump_spirv(const Device& device, const Request& request);
void dump_code(const Device& device, const Request& request, store::AbSide side, std::span<const std::string> binaries);

// The driver writes no feedback for a pipeline that it did not compile. Stages have no time of their own here.
void clear_feedback(const Request& request);
void write_feedback(const Request& request, std::chrono::nanoseconds waited);

}  // namespace vkgraft::layer
