#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "store/hash.h"

struct sqlite3;
struct sqlite3_stmt;

namespace vkgraft::store {

struct DatabaseError {
  enum class Kind : uint8_t { busy, damaged, unusable };
  Kind kind;
  std::string message;
};

struct DatabaseEntry {
  Digest key;
  std::string_view value;
};

// One connection to the cache's SQLite file, for one thread at a time. Every method throws DatabaseError.
class Database {
 public:
  // Creates the file and its tables if need be. No call waits much longer than `patience_ms` for a lock.
  Database(const std::string& folder, int patience_ms);

  static std::string path_in(const std::string& folder);
  static void delete_files(const std::string& folder);

  // A value whose checksum is wrong is not found.
  std::optional<std::string> find(const Digest& key);

  // One transaction: stores `entries`, marks them and `used` as the most recently used, and evicts down to the limit.
  void write(std::span<const DatabaseEntry> entries, std::span<const Digest> used, uint64_t size_limit);

  uint64_t entry_count();
  uint64_t bytes_in_use();

 private:
  struct Closer {
    void operator()(sqlite3* connection) const;
    void operator()(sqlite3_stmt* statement) const;
  };
  using Statement = std::unique_ptr<sqlite3_stmt, Closer>;

  void create_tables(int patience_ms);
  void check_structure_if_replacing_damage(std::span<const DatabaseEntry> entries);
  void insert(std::span<const DatabaseEntry> entries, int64_t stamp);
  void evict(uint64_t size_limit);

  Statement prepare(const char* sql);
  void execute(const std::string& sql);
  bool run(const Statement& statement, std::initializer_list<int64_t> arguments);  // Whether it gave a row.
  int64_t number(const char* sql);
  int check(int result) const;

  std::unique_ptr<sqlite3, Closer> connection_;
  Statement find_;
};

}  // namespace vkgraft::store
