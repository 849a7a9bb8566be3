#include "libcg/read/perf/header.h"

#include "libsym/names.h"
#include "libutil/file.h"
#include "libutil/text.h"

enum {
	STREAM_HEADER_SIZE = 16,
	OLD_HEADER_SIZE = 72,
	FULL_HEADER_SIZE = 104,
	FIRST_ATTR_SIZE = 64,
	SECTION_SIZE = 16,
	FEATURE_BITS = 256,
	MOST_ATTRS = 65536,
	SECTION_LIMIT = 64 << 20,
};

static void add_attr(struct pf_header *header, struct ut_cursor in, struct ut_cursor ids)
{
	if (header->attrs.count == MOST_ATTRS)
		return;
	/* Fields past the end of an old, short attribute read as 0. */
	struct pf_attr attr = {
		.type = ut_u32_at(in, 0),
		.config = ut_u64_at(in, 8),
		.period = ut_u64_at(in, 16),
		.fields = ut_u64_at(in, 24),
		.read_format = ut_u64_at(in, 32),
		.branch_type = ut_u64_at(in, 72),
		.user_registers = ut_u64_at(in, 80),
		.dump_size = ut_u32_at(in, 88),
		.clock = ut_u32_at(in, 92),
		.max_stack = ut_u16_at(in, 108),
		.event = CG_NONE,
	};
	/* The flags are a C bit field, which a big-endian compiler fills from the top. */
	uint64_t flags = ut_u64_at(in, 40);
	for (unsigned bit = 0; bit < 64; bit++)
		attr.flags |= (flags >> (in.swap != UT_HOST_BIG_ENDIAN ? 63 - bit : bit) & 1) << bit;
	attr.head = pf_head_layout(attr.fields);
	attr.trailer = pf_trailer_layout(attr.fields);
	while (ut_left(&ids) >= 8)
		ut_map_put(&header->ids, ut_u64(&ids))->attr = (uint32_t)header->attrs.count;
	ut_push(&header->attrs, attr);
}

static const char *text_at(struct pf_header *header, struct ut_cursor in)
{
	size_t length = ut_text_length(&in);
	return length ? ut_pool_put(&header->strings, (const char *)in.at, length)->text : nullptr;
}

static const char *read_string(struct pf_header *header, struct ut_cursor *in)
{
	return text_at(header, ut_slice(in, ut_u32(in)));
}

static void add_build_id(struct pf_header *header, struct pf_record record)
{
	enum { ID_ROOM = 24, LONGEST_ID = 20 };
	ut_u32(&record.body);
	const uint8_t *bytes = ut_take(&record.body, ID_ROOM, 1);
	const char *path = text_at(header, record.body);
	unsigned mode = record.misc & PF_MISC_MODE;
	if (!bytes || !path || mode >= PF_GUEST_KERNEL)
		return;
	UT_AUTO char *text = sym_build_id_text(bytes, record.misc & PF_MISC_HAS_ID_SIZE
							      ? UT_MIN(bytes[LONGEST_ID], LONGEST_ID)
							      : LONGEST_ID);
	UT_AUTO char *module = sym_module_name(path);
	const char *id = ut_intern(&header->strings, text);
	if (mode == PF_KERNEL && (ut_starts_with(path, "[kernel.kallsyms]") || (!module && path[0] == '/')))
		header->kernel_build_id = id;
	else
		ut_map_put(&header->build_ids, path)->id = id;
}

static void rename_by_id(struct pf_header *header, uint64_t id, size_t position, const char *name)
{
	const struct pf_id *known = ut_map_get(&header->ids, id);
	position = known ? known->attr : position;
	if (position < header->attrs.count && name)
		header->attrs.at[position].name = name;
}

static void read_event_names(struct pf_header *header, struct ut_cursor in)
{
	uint32_t count = ut_u32(&in), attr_size = ut_u32(&in);
	for (uint32_t i = 0; i < count && !in.overrun; i++) {
		ut_take(&in, attr_size, 1);
		uint64_t id_count = ut_u32(&in);
		const char *name = read_string(header, &in);
		rename_by_id(header, ut_u64_at(ut_slice(&in, id_count * 8), 0), i, name);
	}
}

void pf_header_add_tracing_data(struct pf_header *header, struct ut_cursor piece)
{
	ut_extend(&header->tracing_data, piece.at,
		  UT_MIN(ut_left(&piece), SECTION_LIMIT - header->tracing_data.count));
}

static void read_targets(struct pf_header *header, struct ut_cursor in)
{
	enum { ENTRY_SIZE = 32 };
	for (uint64_t count = ut_u64(&in); count && ut_left(&in) >= ENTRY_SIZE; count--) {
		struct ut_cursor entry = ut_slice(&in, ENTRY_SIZE);
		struct pf_id *id = ut_map_get(&header->ids, ut_u64_at(entry, 0));
		if (id)
			*id = (struct pf_id){id->key, id->attr, (uint32_t)ut_u64_at(entry, 16),
					     (uint32_t)ut_u64_at(entry, 24), true};
	}
}

static void read_feature(struct pf_header *header, uint64_t feature, struct ut_cursor in)
{
	const char **strings[] = {[PF_HOSTNAME] = &header->host,
				  [PF_RELEASE] = &header->release,
				  [PF_VERSION] = &header->version,
				  [PF_ARCH] = &header->arch};
	if (feature == PF_EVENT_NAMES)
		read_event_names(header, in);
	else if (feature == PF_TRACING)
		pf_header_add_tracing_data(header, in);
	else if (feature == PF_CPU_COUNTS)
		header->online_cpus = ut_u32_at(in, 4);
	else if (feature == PF_SAMPLE_TIMES)
		header->last_sample_time = ut_u64_at(in, 8);
	else if (feature == PF_CLOCK)
		header->clock_origin = ut_u64_at(in, 8) - ut_u64_at(in, 16);
	else if (feature < UT_COUNT(strings) && strings[feature])
		*strings[feature] = read_string(header, &in);
	for (struct pf_record record; feature == PF_BUILD_IDS && pf_next_record(&in, &record);)
		add_build_id(header, record);
}

/* Old files name an event by its configuration. */
static void name_event_type(struct pf_header *header, struct ut_cursor in)
{
	uint64_t config = ut_u64(&in);
	ut_each (attr, &header->attrs) {
		if (attr->config == config && !attr->name) {
			attr->name = text_at(header, in);
			return;
		}
	}
}

void pf_header_add_record(struct pf_header *header, struct pf_record record)
{
	enum { UPDATE_NAME = 2 };
	struct ut_cursor in = record.body;
	if (record.type == PF_HEADER_ATTR) {
		uint32_t size = ut_u32_at(in, 4);
		struct ut_cursor attr = ut_slice(&in, size ? size : FIRST_ATTR_SIZE);
		if (!in.overrun)
			add_attr(header, attr, in);
	} else if (record.type == PF_HEADER_EVENT_TYPE) {
		name_event_type(header, in);
	} else if (record.type == PF_HEADER_BUILD_ID) {
		add_build_id(header, record);
	} else if (record.type == PF_ID_INDEX) {
		read_targets(header, in);
	} else if (record.type == PF_HEADER_FEATURE) {
		read_feature(header, ut_u64_at(in, 0), ut_ahead(in, 8));
	} else if (ut_u64_at(in, 0) == UPDATE_NAME) {
		rename_by_id(header, ut_u64_at(in, 8), SIZE_MAX, text_at(header, ut_ahead(in, 16)));
	}
}

/* Reads into BYTES as much of a section as the file holds; `overrun` says that this is not all. */
static struct ut_cursor load(const struct pf_header *header, const struct cg_loader *loader, uint64_t offset,
			     uint64_t size, ut_bytes *bytes)
{
	size_t there = offset < loader->size
			       ? (size_t)UT_MIN(UT_MIN(size, loader->size - offset), SECTION_LIMIT)
			       : 0;
	ut_reserve(bytes, there);
	struct ut_cursor in =
		ut_cursor(bytes->at, ut_read(loader->fd, bytes->at, there, (int64_t)offset), header->swap);
	in.overrun = ut_left(&in) < size;
	return in;
}

/* The same for the section whose offset and size are next in DESCRIPTOR. */
static struct ut_cursor load_section(const struct pf_header *header, const struct cg_loader *loader,
				     struct ut_cursor *descriptor, ut_bytes *bytes)
{
	uint64_t offset = ut_u64(descriptor);
	return load(header, loader, offset, ut_u64(descriptor), bytes);
}

static void read_attrs(struct pf_header *header, const struct cg_loader *loader, struct ut_cursor *in)
{
	ut_bytes table_bytes = {}, id_bytes = {};
	uint64_t stride = ut_u64(in), budget = loader->size;
	struct ut_cursor table = load_section(header, loader, in, &table_bytes);
	while (stride >= FIRST_ATTR_SIZE + SECTION_SIZE && ut_left(&table) >= stride && budget) {
		struct ut_cursor attr = ut_slice(&table, stride - SECTION_SIZE);
		struct ut_cursor ids = load_section(header, loader, &table, &id_bytes);
		budget -= UT_MIN(budget, ut_left(&ids)); /* in a sound file the sections do not overlap */
		add_attr(header, attr, ids);
	}
	free(table_bytes.at);
	free(id_bytes.at);
}

static void read_features(struct pf_header *header, const struct cg_loader *loader, struct ut_cursor bitmap)
{
	/* The bitmap is made of the writer's longs, and the host name is always there. */
	size_t word_size = ut_u64_at(bitmap, 0) >> PF_HOSTNAME & 1 ? 8 : 4;
	word_size = word_size == 4 && !(ut_u32_at(bitmap, 0) >> PF_HOSTNAME & 1) ? 8 : word_size;
	ut_bytes table_bytes = {}, bytes = {};
	struct ut_cursor table = load(header, loader, header->data_offset + header->data_size,
				      (uint64_t)FEATURE_BITS * SECTION_SIZE, &table_bytes);
	uint64_t word = 0;
	for (unsigned bit = 0; bit < FEATURE_BITS; bit++, word >>= 1) {
		word = bit % (word_size * 8) ? word : ut_word(&bitmap, word_size);
		if (!(word & 1))
			continue;
		uint64_t offset = ut_u64_at(table, 0), size = ut_u64_at(table, 8);
		header->lacks_features |= !ut_take(&table, SECTION_SIZE, 1) || offset > loader->size ||
					  size > loader->size - offset;
		if (bit <= PF_EVENT_NAMES || bit == PF_SAMPLE_TIMES || bit == PF_CLOCK)
			read_feature(header, bit, load(header, loader, offset, size, &bytes));
	}
	free(table_bytes.at);
	free(bytes.at);
}

static void read_event_types(struct pf_header *header, const struct cg_loader *loader,
			     struct ut_cursor descriptor)
{
	enum { ENTRY_SIZE = 72 };
	ut_bytes bytes = {};
	struct ut_cursor in = load_section(header, loader, &descriptor, &bytes);
	for (size_t i = 0; i < header->attrs.count && ut_left(&in) >= ENTRY_SIZE; i++)
		name_event_type(header, ut_slice(&in, ENTRY_SIZE));
	free(bytes.at);
}

bool pf_header_read(struct pf_header *header, struct cg_loader *loader, struct ut_error *error)
{
	struct ut_cursor in = ut_ahead(ut_cursor(loader->head.at, loader->head.count, false), 8);
	in.swap = ut_u64_at(in, 0) > UINT32_MAX;
	header->swap = in.swap;
	uint64_t size = ut_u64(&in);
	header->is_stream = size == STREAM_HEADER_SIZE;
	header->data_offset = STREAM_HEADER_SIZE;
	if (header->is_stream)
		return true;
	if (size < OLD_HEADER_SIZE || loader->head.count < UT_MIN(size, FULL_HEADER_SIZE))
		return ut_fail(error,
			       "%s: perf's file header is damaged or cut short, so no sample can be read; "
			       "record again",
			       loader->path);
	if (!cg_loader_make_seekable(loader, error))
		return false;
	in = ut_ahead(ut_cursor(loader->head.at, loader->head.count, header->swap), STREAM_HEADER_SIZE);
	read_attrs(header, loader, &in);
	header->data_offset = ut_u64(&in);
	header->data_size = ut_u64(&in);
	if (!header->attrs.count)
		return ut_fail(error,
			       "%s: its table of events is damaged or cut short, so no sample can be read; "
			       "record again",
			       loader->path);
	struct ut_cursor event_types = ut_slice(&in, SECTION_SIZE);
	if (size >= FULL_HEADER_SIZE && header->data_size)
		read_features(header, loader, in);
	read_event_types(header, loader, event_types);
	return true;
}

void pf_header_free(struct pf_header *header)
{
	free(header->attrs.at);
	free(header->tracing_data.at);
	ut_map_free(&header->ids);
	ut_map_free(&header->build_ids);
	ut_pool_free(&header->strings);
}

char *pf_attr_default_name(const struct pf_attr *attr)
{
	static const char *const names[][10] = {
		{"cycles", "instructions", "cache-references", "cache-misses", "branches", "branch-misses",
		 "bus-cycles", "stalled-cycles-frontend", "stalled-cycles-backend", "ref-cycles"},
		{"cpu-clock", "task-clock", "page-faults", "context-switches", "cpu-migrations",
		 "minor-faults", "major-faults", "alignment-faults", "emulation-faults", "dummy"},
	};
	uint32_t config = (uint32_t)attr->config; /* a hybrid CPU has the kind of core in the upper half */
	char *name = attr->type < UT_COUNT(names) && config < UT_COUNT(names[0])
			     ? ut_strdup(names[attr->type][config])
			     : ut_format("type%u/0x%llx/", attr->type, (unsigned long long)attr->config);
	if (pf_has_flag(attr, PF_EXCLUDE_USER) != pf_has_flag(attr, PF_EXCLUDE_KERNEL))
		ut_append(&name, ":%c", pf_has_flag(attr, PF_EXCLUDE_USER) ? 'k' : 'u');
	return name;
}
