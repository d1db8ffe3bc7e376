// What a game might bring: its own SQLite, under the usual names. The layer must never call them.
#include <stdlib.h>

void sqlite3_open_v2(void) { abort(); }
void sqlite3_prepare_v2(void) { abort(); }
void sqlite3_initialize(void) { abort(); }
