#include "store/database.h"

#include <sqlite3.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>

#include "store/files.h"

namespace vkgraft::store {
namespace {

// The format's version is in the file's name, so that releases with different formats can share a folder.
constexpr const char* kFileName = "pipelines-1.sqlite";

// Values are appended to their own table, so that neither a random key nor a new stamp ever moves one.
// `keys.key` is the key's low half; the checksum covers the whole key.
constexpr const char* kSchema = R"(
  BEGIN IMMEDIATE;
  CREATE TABLE IF NOT EXISTS entries(id INTEGER PRIMARY KEY, checksum INTEGER NOT NULL, value BLOB NOT NULL);
  CREATE TABLE IF NOT EXISTS keys(key INTEGER PRIMARY KEY, entry INTEGER NOT NULL, used INTEGER NOT NULL);
  CREATE INDEX IF NOT EXISTS keys_by_use ON keys(used, entry);
  PRAGMA user_version = 1;
  COMMIT;
)";

// No syncs: a power cut can cost the cache, never a wrong value. The write-ahead log shrinks back to 4 MiB.
constexpr const char* kConnectionSettings = R"(
  PRAGMA synchronous = OFF;
  PRAGMA journal_size_limit = 4194304;
  PRAGMA cache_size = -1024;
  PRAGMA secure_delete = OFF;
  PRAGMA cell_size_check = ON;
  PRAGMA trusted_schema = OFF;
)";

int64_t row_key(const Digest& key) { return static_cast<int64_t>(key.low); }

int64_t checksum(const Digest& key, std::string_view value) {
  return static_cast<int64_t>(hash_of(value.data(), value.size(), hash_of(&key, sizeof key)));
}

// A damaged header can claim a version of the format that SQLite will only read.
bool only_claims_to_be_read_only(sqlite3* connection) {
  const char* path = sqlite3_db_filename(connection, "main");
  return sqlite3_extended_errcode(connection) == SQLITE_READONLY && path != nullptr && access(path, W_OK) == 0;
}

DatabaseError::Kind classify(sqlite3* connection, int result) {
  using enum DatabaseError::Kind;
  switch (result) {
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
    case SQLITE_PROTOCOL: return busy;
    // Our statements are fixed, so a plain error, a broken constraint or a wrong type means that the tables are not
    // ours.
    case SQLITE_ERROR:
    case SQLITE_CONSTRAINT:
    case SQLITE_MISMATCH:
    case SQLITE_TOOBIG:
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB: return damaged;
    case SQLITE_READONLY: return only_claims_to_be_read_only(connection) ? damaged : unusable;
    default: return unusable;
  }
}

// A statement that is not reset keeps its read transaction open, and the write-ahead log growing.
struct ResetOnExit {
  sqlite3_stmt* statement;
  ~ResetOnExit() { sqlite3_reset(statement); }
};

}  // namespace

void Database::Closer::operator()(sqlite3* connection) const { sqlite3_close_v2(connection); }
void Database::Closer::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

std::string Database::path_in(const std::string& folder) { return folder + "/" + kFileName; }

void Database::delete_files(const std::string& folder) {
  for (const char* suffix : {"-wal", "-shm", "-journal", ""}) unlink((path_in(folder) + suffix).c_str());
}

Database::Database(const std::string& folder, int patience_ms) {
  if (!make_folders(folder)) throw DatabaseError{DatabaseError::Kind::unusable, last_error()};
  sqlite3* connection = nullptr;
  const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
  const int result = sqlite3_open_v2(path_in(folder).c_str(), &connection, flags, nullptr);
  connection_.reset(connection);
  check(result);
  sqlite3_busy_timeout(connection, patience_ms);
  execute(kConnectionSettings);
  if (number("PRAGMA user_version") == 0) create_tables(patience_ms);
  find_ = prepare("SELECT checksum, value FROM keys JOIN entries ON entries.id = keys.entry WHERE key = ?");
}

// SQLite does not wait for a lock while it changes the journal mode, which processes that start together all try.
void Database::create_tables(int patience_ms) {
  constexpr useconds_t kPause = 2000;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(patience_ms);
  const char* modes = "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL";
  int result = SQLITE_OK;
  while ((result = sqlite3_exec(connection_.get(), modes, nullptr, nullptr, nullptr)) == SQLITE_BUSY &&
         std::chrono::steady_clock::now() < deadline) {
    usleep(kPause);
  }
  check(result);
  execute(kSchema);
}

std::optional<std::string> Database::find(const Digest& key) {
  sqlite3_stmt* statement = find_.get();
  const ResetOnExit reset{statement};
  sqlite3_bind_int64(statement, 1, row_key(key));
  if (check(sqlite3_step(statement)) != SQLITE_ROW) return std::nullopt;
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement, 1));
  const std::string_view value(bytes, bytes ? sqlite3_column_bytes(statement, 1) : 0);
  if (sqlite3_column_int64(statement, 0) != checksum(key, value)) return std::nullopt;
  return std::string(value);
}

void Database::write(std::span<const DatabaseEntry> entries, std::span<const Digest> used, uint64_t size_limit) {
  check_structure_if_replacing_damage(entries);
  execute("BEGIN IMMEDIATE");
  try {
    // A counter orders the uses, since clocks jump.
    const int64_t stamp = std::min(number("SELECT max(used) FROM keys"), INT64_MAX - 1) + 1;
    const Statement touch = prepare("UPDATE keys SET used = ? WHERE key = ?");
    for (const Digest& key : used) run(touch, {stamp, row_key(key)});
    insert(entries, stamp);
    // Some damage raises no error and only hides rows, which would then be missed and stored again in every run.
    if (std::any_of(entries.begin(), entries.end(), [&](const auto& entry) { return !find(entry.key); })) {
      throw DatabaseError{DatabaseError::Kind::damaged, "it loses what is stored"};
    }
    evict(size_limit);
    execute("COMMIT");
  } catch (...) {
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

// A key without a sound value may be one flipped bit. It may also mean rows out of order, where each store silently
// overwrites another entry. Telling them apart reads the whole file, so it comes before the lock is taken.
void Database::check_structure_if_replacing_damage(std::span<const DatabaseEntry> entries) {
  if (entries.empty()) return;
  const Statement listed = prepare("SELECT 1 FROM keys WHERE key = ?");
  const auto is_damaged = [&](const auto& entry) { return run(listed, {row_key(entry.key)}) && !find(entry.key); };
  if (std::any_of(entries.begin(), entries.end(), is_damaged) &&
      number("SELECT integrity_check = 'ok' FROM pragma_integrity_check(1)") == 0) {
    throw DatabaseError{DatabaseError::Kind::damaged, "its structure is broken"};
  }
}

void Database::insert(std::span<const DatabaseEntry> entries, int64_t stamp) {
  if (entries.empty()) return;
  const Statement drop_old = prepare("DELETE FROM entries WHERE id = (SELECT entry FROM keys WHERE key = ?)");
  const Statement add_value = prepare("INSERT INTO entries(checksum, value) VALUES(?, ?)");
  const Statement add_key = prepare("REPLACE INTO keys VALUES(?, ?, ?)");
  for (const auto& [key, value] : entries) {
    run(drop_old, {row_key(key)});
    check(sqlite3_bind_blob64(add_value.get(), 2, value.data(), value.size(), SQLITE_STATIC));
    run(add_value, {checksum(key, value)});
    run(add_key, {row_key(key), sqlite3_last_insert_rowid(connection_.get()), stamp});
  }
}

// Goes a tenth below the limit, so that a full cache does not evict in every transaction.
void Database::evict(uint64_t size_limit) {
  constexpr uint64_t kLargestRound = 256;
  constexpr uint64_t kUsualEntrySize = 8192;
  if (bytes_in_use() <= size_limit) return;
  const uint64_t target = size_limit - size_limit / 10;
  const Statement drop_values =
      prepare("DELETE FROM entries WHERE id IN (SELECT entry FROM keys ORDER BY used, entry LIMIT ?)");
  const Statement drop_keys =
      prepare("DELETE FROM keys WHERE key IN (SELECT key FROM keys ORDER BY used, entry LIMIT ?)");
  const auto round = static_cast<int64_t>(std::clamp<uint64_t>(size_limit / 20 / kUsualEntrySize, 1, kLargestRound));
  do {
    run(drop_values, {round});
    run(drop_keys, {round});
  } while (sqlite3_changes(connection_.get()) > 0 && bytes_in_use() > target);
  execute("PRAGMA incremental_vacuum");
}

uint64_t Database::entry_count() { return number("SELECT count(*) FROM keys"); }

uint64_t Database::bytes_in_use() {
  return (number("PRAGMA page_count") - number("PRAGMA freelist_count")) * number("PRAGMA page_size");
}

Database::Statement Database::prepare(const char* sql) {
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(connection_.get(), sql, -1, &statement, nullptr));
  return Statement(statement);
}

void Database::execute(const std::string& sql) {
  check(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

bool Database::run(const Statement& statement, std::initializer_list<int64_t> arguments) {
  const ResetOnExit reset{statement.get()};
  int position = 0;
  for (const int64_t argument : arguments) sqlite3_bind_int64(statement.get(), ++position, argument);
  return check(sqlite3_step(statement.get())) == SQLITE_ROW;
}

int64_t Database::number(const char* sql) {
  const Statement statement = prepare(sql);
  return check(sqlite3_step(statement.get())) == SQLITE_ROW ? sqlite3_column_int64(statement.get(), 0) : 0;
}

int Database::check(int result) const {
  if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE) return result;
  throw DatabaseError{classify(connection_.get(), result), sqlite3_errstr(result)};
}

}  // namespace vkgraft::store
