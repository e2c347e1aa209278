#include <stddef.h>
#include <stdint.h>
#include <hs/hs.h>

// The entry points of one loaded copy of libhs.
typedef struct {
	__typeof__(hs_version) *version;
	__typeof__(hs_expression_info) *expression_info;
	__typeof__(hs_compile_multi) *compile_multi;
	__typeof__(hs_compile_lit_multi) *compile_lit_multi;
	__typeof__(hs_free_compile_error) *free_compile_error;
	__typeof__(hs_free_database) *free_database;
	__typeof__(hs_serialize_database) *serialize_database;
	__typeof__(hs_deserialize_database) *deserialize_database;
	__typeof__(hs_alloc_scratch) *alloc_scratch;
	__typeof__(hs_free_scratch) *free_scratch;
	__typeof__(hs_scan) *scan;
	__typeof__(hs_open_stream) *open_stream;
	__typeof__(hs_scan_stream) *scan_stream;
	__typeof__(hs_close_stream) *close_stream;
} library;

// A hit has the layout of the Go type Hit.
typedef struct {
	ptrdiff_t pattern, end;
} hit;

// Returns NULL, or the loader's message, which the caller frees.
char *lib_open(library *lib, const char *path);
const char *lib_version(library *lib);

// Each returns NULL or an error, which goes to lib_free_error.
hs_compile_error_t *lib_check(library *lib, const char *pattern, unsigned flags);
// With lengths, the patterns are literals.
hs_compile_error_t *lib_compile(library *lib, char **patterns, size_t *lengths, unsigned *flags,
	unsigned *ids, unsigned n, unsigned mode, hs_database_t **db);
void lib_free_error(library *lib, hs_compile_error_t *err);
void lib_free_database(library *lib, hs_database_t *db);

// The caller frees *bytes.
int lib_serialize(library *lib, hs_database_t *db, char **bytes, size_t *length);
int lib_deserialize(library *lib, const char *bytes, size_t length, hs_database_t **db);

int lib_alloc_scratch(library *lib, hs_database_t *db, hs_scratch_t **scratch);
void lib_free_scratch(library *lib, hs_scratch_t *scratch);

// The arguments that all scans with one scratch space share. They are integers, because cgo
// checks every pointer on every call, which takes as long as scanning a short record.
typedef struct {
	uintptr_t scan, db, scratch;
} scanner;

// Scans n records laid end to end. Returns the number of matches, or a negative
// libhs error. hits, which has room for every pattern, gets the last record's.
ptrdiff_t lib_scan(const scanner *s, const char *text,
	ptrdiff_t length, const ptrdiff_t *ends, ptrdiff_t n, hit *hits);

// Scans text as one stream, in chunks of chunk_size bytes. Returns the number of
// patterns that match, or a negative libhs error. hits gets the first match of each.
// seen has a zero for each pattern, before and after the call.
ptrdiff_t lib_scan_stream(library *lib, hs_database_t *db, hs_scratch_t *scratch, const char *text,
	ptrdiff_t length, unsigned chunk_size, hit *hits, unsigned char *seen);
