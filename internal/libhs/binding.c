//go:build hyperscan && cgo

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "binding.h"

#define BIND(name) \
	if (!(lib->name = dlsym(handle, "hs_" #name))) return strdup(dlerror())

char *lib_open(library *lib, const char *path) {
	void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
	if (!handle) return strdup(dlerror());
	BIND(version);
	BIND(expression_info);
	BIND(compile_multi);
	BIND(compile_lit_multi);
	BIND(free_compile_error);
	BIND(free_database);
	BIND(serialize_database);
	BIND(deserialize_database);
	BIND(alloc_scratch);
	BIND(free_scratch);
	BIND(scan);
	BIND(open_stream);
	BIND(scan_stream);
	BIND(close_stream);
	return NULL;
}

const char *lib_version(library *lib) { return lib->version(); }

hs_compile_error_t *lib_check(library *lib, const char *pattern, unsigned flags) {
	hs_expr_info_t *info = NULL;
	hs_compile_error_t *err = NULL;
	lib->expression_info(pattern, flags, &info, &err);
	free(info);
	return err;
}

hs_compile_error_t *lib_compile(library *lib, char **patterns, size_t *lengths, unsigned *flags,
	unsigned *ids, unsigned n, unsigned mode, hs_database_t **db) {
	const char *const *list = (const char *const *)patterns;
	hs_compile_error_t *err = NULL;
	if (lengths)
		lib->compile_lit_multi(list, flags, ids, lengths, n, mode, NULL, db, &err);
	else
		lib->compile_multi(list, flags, ids, n, mode, NULL, db, &err);
	return err;
}

void lib_free_error(library *lib, hs_compile_error_t *err) { lib->free_compile_error(err); }

void lib_free_database(library *lib, hs_database_t *db) { lib->free_database(db); }

int lib_serialize(library *lib, hs_database_t *db, char **bytes, size_t *length) {
	return lib->serialize_database(db, bytes, length);
}

int lib_deserialize(library *lib, const char *bytes, size_t length, hs_database_t **db) {
	return lib->deserialize_database(bytes, length, db);
}

int lib_alloc_scratch(library *lib, hs_database_t *db, hs_scratch_t **scratch) {
	return lib->alloc_scratch(db, scratch);
}

void lib_free_scratch(library *lib, hs_scratch_t *scratch) { lib->free_scratch(scratch); }

static int on_match(unsigned id, unsigned long long from, unsigned long long to, unsigned flags, void *context) {
	hit **next = context;
	*(*next)++ = (hit){id, to};
	return 0;
}

ptrdiff_t lib_scan(const scanner *s, const char *text,
	ptrdiff_t length, const ptrdiff_t *ends, ptrdiff_t n, hit *hits) {
	if (!text) text = ""; // libhs rejects NULL even for no bytes
	if (n == 0) ends = &length, n = 1;
	ptrdiff_t matches = 0;
	for (ptrdiff_t i = 0, start = 0; i < n; start = ends[i++]) {
		if (ends[i] < start || ends[i] > length || ends[i] - start > UINT_MAX) return HS_INVALID;
		hit *next = hits;
		hs_error_t err = ((__typeof__(hs_scan) *)s->scan)((hs_database_t *)s->db, text + start, ends[i] - start, 0,
			(hs_scratch_t *)s->scratch, on_match, &next);
		if (err != HS_SUCCESS) return err;
		matches += next - hits;
	}
	return matches;
}

typedef struct {
	hit *next;
	unsigned char *seen;
} stream_context;

static int on_stream_match(unsigned id, unsigned long long from, unsigned long long to, unsigned flags, void *context) {
	stream_context *c = context;
	if (c->seen[id]) return 0;
	c->seen[id] = 1;
	return on_match(id, from, to, flags, &c->next);
}

ptrdiff_t lib_scan_stream(library *lib, hs_database_t *db, hs_scratch_t *scratch, const char *text,
	ptrdiff_t length, unsigned chunk_size, hit *hits, unsigned char *seen) {
	hs_stream_t *stream;
	hs_error_t err = lib->open_stream(db, 0, &stream);
	if (err != HS_SUCCESS) return err;
	stream_context context = {hits, seen};
	for (ptrdiff_t start = 0; start < length && err == HS_SUCCESS; start += chunk_size) {
		unsigned size = length - start < chunk_size ? length - start : chunk_size;
		err = lib->scan_stream(stream, text + start, size, 0, scratch, on_stream_match, &context);
	}
	hs_error_t close_err = lib->close_stream(stream, scratch, on_stream_match, &context);
	for (hit *h = hits; h < context.next; h++) seen[h->pattern] = 0;
	if (err == HS_SUCCESS) err = close_err;
	return err == HS_SUCCESS ? context.next - hits : err;
}
