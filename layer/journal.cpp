#include "layer/journal.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "store/attempt.h"
#include "store/files.h"
#include "store/hash.h"
#include "store/log_writer.h"

namespace vkgraft::layer {
namespace {

constexpr std::string_view kRunningSuffix = ".running";
// Such a file is empty. Its name is a build and a hash.
constexpr std::string_view kCrashSuffix = ".crash";
constexpr size_t kHashDigits = 16;
constexpr size_t kMostFilesOfAKind = 200;
constexpr size_t kSlots = 63;
constexpr size_t kCacheLine = 64;

std::string in_folder(const std::string& folder, std::string_view name) { return folder + "/" + std::string(name); }

// Deletes the oldest beyond the limit, which also takes those of programs that are never run again.
std::vector<store::FolderEntry> latest_files(const std::string& folder, std::string_view suffix) {
  std::vector<store::FolderEntry> files = store::list_folder(folder, suffix);
  std::sort(files.begin(), files.end(), [](const auto& a, const auto& b) { return a.modified_ns > b.modified_ns; });
  for (; files.size() > kMostFilesOfAKind; files.pop_back()) unlink(in_folder(folder, files.back().name).c_str());
  return files;
}

}  // namespace

struct alignas(kCacheLine) Journal::Slot {
  std::atomic<uint64_t> hash;  // 0 while the slot is free.
  uint64_t build;
};

struct Journal::Page {
  std::array<Slot, kSlots> slots;
  std::atomic<bool> device_lost;
};

Journal::Journal(const std::string& state_folder, const std::string& program)
    : folder_(state_folder + "/journal"), prefix_(store::plain_name(program) + ".") {
  for (const store::FolderEntry& file : latest_files(folder_, kRunningSuffix)) {
    if (file.name.starts_with(prefix_)) read_ended_run(in_folder(folder_, file.name));
  }
  for (const store::FolderEntry& file : latest_files(folder_, kCrashSuffix)) {
    const auto build = store::from_hex(file.name.substr(0, kHashDigits));
    const auto hash = build ? store::from_hex(file.name.substr(kHashDigits, kHashDigits)) : std::nullopt;
    if (build && hash) crashes_.emplace(*build, *hash);
  }
}

Journal::~Journal() {
  at_exit_.reset();
  if (forks_ == store::forks_so_far()) end_well();
  if (page_) munmap(page_, sizeof(Page));
  if (descriptor_ >= 0) close(descriptor_);
}

// A process holds its file's lock for as long as it lives.
void Journal::read_ended_run(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return;
  Page page{};
  const bool ended = flock(descriptor, LOCK_EX | LOCK_NB) == 0 && unlink(path.c_str()) == 0 &&
                     read(descriptor, &page, sizeof page) == sizeof page;
  close(descriptor);
  if (!ended) return;

  std::string hashes;
  for (const Slot& slot : page.slots) {
    if (slot.hash == 0) continue;
    const std::string hash = store::to_hex(slot.hash);
    store::replace_file(in_folder(folder_, store::to_hex(slot.build).append(hash).append(kCrashSuffix)), "");
    hashes.append(hashes.empty() ? "" : ", ").append(hash);
  }
  if (page.device_lost) {
    note_ =
        "the last run of this program ended in a lost device. If that does not happen without vkgraft, "
        "`vkgraft bisect` finds the pipeline";
  } else if (!hashes.empty()) {
    note_ =
        "the last run of this program ended inside vkgraft's compiler, at work on " + hashes +
        ". This build leaves that to the driver from now on. If the trouble stays, `vkgraft bisect` finds its cause";
  }
}

Journal::Page* Journal::page() {
  if (forks_ != store::forks_so_far()) return nullptr;
  std::call_once(opened_, [&] { store::attempt([&] { open_page(); }); });
  return page_;
}

void Journal::open_page() {
  // The zeros are written, since a store to a hole on a full disk would be a bus error.
  const std::string zeros(sizeof(Page), '\0');
  path_ = in_folder(folder_, prefix_ + "XXXXXX" + std::string(kRunningSuffix));
  if (store::make_folders(folder_)) descriptor_ = mkostemps(path_.data(), kRunningSuffix.size(), O_CLOEXEC);
  if (descriptor_ < 0) return;
  const bool ready = flock(descriptor_, LOCK_EX | LOCK_NB) == 0 && store::write_all(descriptor_, zeros);
  void* memory = ready ? mmap(nullptr, sizeof(Page), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_, 0) : MAP_FAILED;
  if (memory == MAP_FAILED) return static_cast<void>(unlink(path_.c_str()));
  page_ = static_cast<Page*>(memory);
}

// A thread that starts to compile while the process exits must not leave a file behind.
void Journal::end_well() {
  std::call_once(opened_, [] {});
  if (page_ && !page_->device_lost) unlink(path_.c_str());
}

void Journal::note_lost_device() {
  if (Page* mapped = page()) mapped->device_lost = true;
}

Journal::Compiling::Compiling(Journal* journal, uint64_t build, uint64_t hash) {
  Page* page = journal ? journal->page() : nullptr;
  for (size_t i = 0; page && !slot_ && i < kSlots; ++i) {
    if (uint64_t free = 0; page->slots[i].hash.compare_exchange_strong(free, hash)) slot_ = &page->slots[i];
  }
  if (slot_) slot_->build = build;
}

Journal::Compiling::~Compiling() {
  if (slot_) slot_->hash.store(0, std::memory_order_release);
}

}  // namespace vkgraft::layer
