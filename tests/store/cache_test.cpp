#include "store/cache.h"

#include <gtest/gtest.h>
#include <sqlite3.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <functional>
#include <random>

#include "store/database.h"
#include "store/files.h"
#include "tests/support/files.h"

namespace vkgraft::store {
namespace {

constexpr uint64_t kRoomy = uint64_t{1} << 30;

Digest key(uint64_t number) { return digest_of(&number, sizeof number); }

std::string value(uint64_t number) {
  std::mt19937 random(number);
  std::string bytes(2000 + random() % 4000, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

// What a game does. Gives the number of hits; a wrong value ends the process.
uint64_t play(Cache& cache, uint64_t first, uint64_t count) {
  uint64_t hits = 0;
  for (uint64_t number = first; number < first + count; ++number) {
    const std::optional<std::string> found = cache.find(key(number));
    if (found && *found != value(number)) std::abort();
    if (found)
      ++hits;
    else
      cache.insert(key(number), value(number));
  }
  return hits;
}

pid_t start(const std::function<bool()>& child) {
  const pid_t pid = fork();
  if (pid != 0) return pid;
  alarm(60);
  _exit(child() ? 0 : 1);
}

int wait_for(pid_t pid) {
  int status = 0;
  waitpid(pid, &status, 0);
  return status;
}

class CacheTest : public testing::Test {
 protected:
  uint64_t launch(uint64_t first, uint64_t count, uint64_t limit = kRoomy) const {
    Cache cache(folder_.path(), limit);
    return play(cache, first, count);
  }

  uint64_t bytes_on_disk() const {
    uint64_t bytes = 0;
    for (const FolderEntry& file : list_folder(folder_.path(), "")) bytes += file.size;
    return bytes;
  }

  // Runs a game in a process that `hinder` has prepared, and expects one warning and no hit.
  void expect_uncached(const std::function<void()>& hinder) const {
    int warnings[2];
    ASSERT_EQ(pipe(warnings), 0);
    EXPECT_EQ(wait_for(start([&] {
                dup2(warnings[1], STDERR_FILENO);
                hinder();
                Cache cache(folder_.path(), kRoomy);
                uint64_t hits = 0;
                for (uint64_t round = 0; round < 5; ++round, cache.flush()) hits += play(cache, 1000 + 50 * round, 50);
                return hits == 0;
              })),
              0);
    close(warnings[1]);
    std::string said(1000, '\0');
    said.resize(std::max<ssize_t>(read(warnings[0], said.data(), said.size()), 0));
    close(warnings[0]);
    EXPECT_TRUE(said.starts_with("vkgraft: cannot use the cache")) << said;
    EXPECT_EQ(std::count(said.begin(), said.end(), '\n'), 1) << said;
  }

  const test::TempDir folder_;
  const std::string file_ = Database::path_in(folder_.path());
};

TEST_F(CacheTest, AValueIsThereAtOnceAndInTheNextRun) {
  {
    Cache cache(folder_.path(), kRoomy);
    EXPECT_EQ(play(cache, 0, 20), 0);
    EXPECT_EQ(play(cache, 0, 20), 20);
    cache.flush();
    EXPECT_EQ(cache.find({key(0).low, key(0).high + 1}), std::nullopt);
  }
  EXPECT_EQ(launch(10, 20), 10);
}

TEST_F(CacheTest, AProgramThatExitsWithoutCleaningUpKeepsItsEntries) {
  EXPECT_EQ(wait_for(start([&]() -> bool {
              Cache cache(folder_.path(), kRoomy);
              play(cache, 0, 20);
              std::exit(0);
            })),
            0);
  EXPECT_EQ(launch(0, 20), 20);
}

TEST_F(CacheTest, AFlippedBitCostsOneEntry) {
  launch(0, 20);
  std::string bytes = test::read_file(file_);
  bytes.at(bytes.find(value(7).substr(0, 64)) + 10) ^= 1;
  test::write_file(file_, bytes);
  EXPECT_EQ(launch(0, 20), 19);
  EXPECT_EQ(launch(0, 20), 20);
}

TEST_F(CacheTest, AnyDamageIsAMissAndThenHeals) {
  launch(0, 40);
  const std::string whole = test::read_file(file_);
  std::vector<std::string> damaged = {"", "not a database", whole.substr(0, 100), whole.substr(0, whole.size() / 2),
                                      whole.substr(0, whole.size() - 1000)};
  std::mt19937 random(3);
  for (int round = 0; round < 30; ++round) {
    // The structure of the file is at the start of its pages, and most of it in the first few.
    std::string& bytes = damaged.emplace_back(whole);
    for (int flips = 0; flips < 4; ++flips)
      bytes[random() % 6 * 4096 + random() % 128] ^= static_cast<char>(1 << random() % 8);
  }
  for (size_t i = 0; i < damaged.size(); ++i) {
    Database::delete_files(folder_.path());
    test::write_file(file_, damaged[i]);
    launch(0, 40);
    launch(0, 40);
    EXPECT_EQ(launch(0, 40), 40) << i;
  }
}

// The fuzzer found these. SQLite calls neither of them corruption.
TEST_F(CacheTest, AHeaderThatClaimsANewerFormatHeals) {
  constexpr size_t kWriteVersionByte = 18;
  launch(0, 5);
  std::string bytes = test::read_file(file_);
  bytes.at(kWriteVersionByte) = 3;
  test::write_file(file_, bytes);
  launch(0, 6);
  launch(0, 6);
  EXPECT_EQ(launch(0, 6), 6);
}

TEST_F(CacheTest, RowsOutOfOrderHeal) {
  const auto short_value = [](uint64_t number) { return value(number).substr(0, 20); };
  const auto hits_among = [&](uint64_t count) {
    Cache cache(folder_.path(), kRoomy);
    uint64_t hits = 0;
    for (uint64_t number = 0; number < count; ++number)
      cache.find(key(number)) ? void(++hits) : cache.insert(key(number), short_value(number));
    return hits;
  };
  hits_among(5);
  hits_among(6);
  // Before a value stand its row's number, the record's header and the checksum.
  constexpr size_t kRowNumberToValue = 1 + 4 + 8;
  std::string bytes = test::read_file(file_);
  char& last_row = bytes.at(bytes.find(short_value(5)) - kRowNumberToValue);
  ASSERT_EQ(last_row, 6);
  last_row = 0;  // New rows now get the numbers of old ones.
  test::write_file(file_, bytes);
  hits_among(6);
  hits_among(6);
  EXPECT_EQ(hits_among(6), 6);
}

// The games share their pipelines, which overfill the cache. So a kill can meet a read, a write or an eviction.
TEST_F(CacheTest, SixteenProcessesKilledAtRandomLeaveAUsableCache) {
  constexpr uint64_t kLimit = uint64_t{1} << 20;
  void* shared = mmap(nullptr, sizeof(uint64_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  const std::atomic_ref hits(*static_cast<uint64_t*>(shared));
  std::mt19937 random(5);
  const auto start_game = [&] {
    return start([&, seed = random()]() -> bool {
      random.seed(seed);
      Cache cache(folder_.path(), kLimit);
      for (;; usleep(random() % 20000)) {
        hits += play(cache, random() % 500, 4);
        cache.flush();
      }
    });
  };
  const auto end_game = [](pid_t game) {
    kill(game, SIGKILL);
    EXPECT_EQ(wait_for(game), SIGKILL);
  };
  std::array<pid_t, 16> games;
  std::generate(games.begin(), games.end(), start_game);
  for (int round = 0; round < 200; ++round) {
    usleep(random() % 25000);
    pid_t& game = games[random() % games.size()];
    end_game(game);
    game = start_game();
  }
  std::for_each(games.begin(), games.end(), end_game);
  EXPECT_GT(hits, 200);
  EXPECT_GT(launch(0, 504), 100);
  EXPECT_EQ(launch(0, 504), 504);
}

TEST_F(CacheTest, SixteenProcessesStartOneCache) {
  std::vector<pid_t> games(16);
  for (uint64_t game = 0; game < games.size(); ++game) games[game] = start([&] { return launch(game * 10, 20) <= 20; });
  for (const pid_t game : games) EXPECT_EQ(wait_for(game), 0);
  EXPECT_EQ(launch(0, 170), 170);
}

TEST_F(CacheTest, ALockThatIsNeverReleasedCostsABoundedWait) {
  launch(0, 1);
  int ready[2];
  ASSERT_EQ(pipe(ready), 0);
  const pid_t holder = start([&] {
    sqlite3* connection = nullptr;
    sqlite3_open(file_.c_str(), &connection);
    sqlite3_exec(connection, "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE", nullptr, nullptr, nullptr);
    return write_all(ready[1], "!") && pause() == 0;
  });
  char signal = 0;
  ASSERT_EQ(read(ready[0], &signal, 1), 1);
  expect_uncached([] {});
  kill(holder, SIGKILL);
  wait_for(holder);
  EXPECT_EQ(launch(0, 1), 1);
}

// An insert that went to the disk itself would lose its entry here.
TEST_F(CacheTest, TheGameGoesOnWhileAnotherConnectionWrites) {
  {
    Cache cache(folder_.path(), kRoomy);
    sqlite3* other = nullptr;
    sqlite3_open(file_.c_str(), &other);
    ASSERT_EQ(sqlite3_exec(other, "BEGIN IMMEDIATE", nullptr, nullptr, nullptr), SQLITE_OK);
    EXPECT_EQ(play(cache, 0, 20), 0);
    EXPECT_EQ(play(cache, 0, 20), 20);
    sqlite3_close(other);
  }
  EXPECT_EQ(launch(0, 20), 20);
}

TEST_F(CacheTest, WithoutWorkingLocksTheProgramRunsUncached) {
  expect_uncached([] {
    int (*const no_locks)(int, int, void*) = [](int, int, void*) { return errno = ENOLCK, -1; };
    sqlite3_vfs* system = sqlite3_vfs_find(nullptr);
    system->xSetSystemCall(system, "fcntl", reinterpret_cast<sqlite3_syscall_ptr>(no_locks));
  });
}

TEST_F(CacheTest, AFullDiskCostsOneWarning) {
  launch(0, 5);
  expect_uncached([] {
    const rlimit room{40000, 40000};
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &room);
  });
  EXPECT_EQ(launch(0, 5), 5);
}

TEST_F(CacheTest, RepeatsAddNothingAndTheLeastRecentlyUsedGo) {
  constexpr uint64_t kLimit = uint64_t{512} << 10;
  launch(0, 20, kLimit);
  const uint64_t first_size = bytes_on_disk();
  for (int run = 0; run < 50; ++run) EXPECT_EQ(launch(0, 20, kLimit), 20);
  EXPECT_EQ(bytes_on_disk(), first_size);

  for (uint64_t run = 1; run <= 30; ++run) {
    EXPECT_EQ(launch(0, 10, kLimit), 10) << run;
    launch(100 * run, 20, kLimit);
    EXPECT_LE(bytes_on_disk(), kLimit);
  }
  EXPECT_EQ(launch(3000, 20, kLimit), 20);
  EXPECT_EQ(launch(10, 10, kLimit), 0);
}

TEST_F(CacheTest, AForkedChildLeavesItsParentsCacheAlone) {
  Cache cache(folder_.path(), kRoomy);
  play(cache, 0, 10);
  EXPECT_EQ(wait_for(start([&]() -> bool {
              const uint64_t hits = play(cache, 0, 20) + launch(0, 20);
              cache.~Cache();
              std::exit(hits == 0 ? 0 : 1);
            })),
            0);
  play(cache, 20, 10);
  cache.flush();
  EXPECT_EQ(Database(folder_.path(), 0).entry_count(), 20);
}

TEST_F(CacheTest, AForkedChildOutlivesItsParent) {
  int parent_alive[2];
  int child_done[2];
  ASSERT_EQ(pipe(child_done), 0);
  char byte = 0;
  EXPECT_EQ(wait_for(start([&] {
              Cache cache(folder_.path(), kRoomy);
              play(cache, 0, 10);
              if (pipe(parent_alive) != 0) return false;
              start([&] {
                close(parent_alive[1]);
                return read(parent_alive[0], &byte, 1) == 0 && play(cache, 0, 20) == 0 && write_all(child_done[1], "!");
              });
              return true;
            })),
            0);
  close(child_done[1]);
  EXPECT_EQ(read(child_done[0], &byte, 1), 1);
  EXPECT_EQ(launch(0, 20), 10);
}

}  // namespace
}  // namespace vkgraft::store
