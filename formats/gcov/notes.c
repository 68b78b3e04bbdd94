#include "formats/gcov/notes.h"

enum { BLOCKS = 0x01410000, ARCS = 0x01430000, LINES = 0x01450000 };
enum { ARC_ON_TREE = 1, ARC_FAKE = 2, ARC_FALLS_THROUGH = 4 };

struct parser {
    struct pk_gcno *gcno;
    struct pk_arena *arena;
    size_t blocks_left; /* that a file of this size can have arcs for */

    /* Of the function that is being read, which is the last of `gcno`. */
    struct pk_block_function *function;
    PK_ARRAY(struct pk_edge) edges;
    PK_ARRAY(struct pk_block_line) lines;
    struct pk_span own_file, line_file;
    const char *line_file_copy; /* NULL while lines are in the function's own file */
};

static pk_error *malformed(const struct pk_cursor *in, const char *cause) {
    PK_TRY(pk_cursor_check(in, "a record"));
    return pk_error_at_offset(PK_ERROR_MALFORMED, pk_cursor_offset(in), "%s", cause);
}

/* NULL if there is none. */
static struct pk_gcno_function *find_by_ident(const struct pk_gcno *gcno, uint64_t ident) {
    uint32_t at = PK_MAP_FIND(&gcno->functions, ident);
    return at == PK_NONE ? NULL : &gcno->functions.items[at];
}

static pk_error *finish_function(struct parser *parser) {
    struct pk_block_function *function = parser->function;
    if (!function)
        return NULL;
    if (function->block_count < 2)
        return malformed(&parser->gcno->file.in, "a function has no entry and exit blocks");
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&parser->edges, pk_edge_between(1, PK_OUTSIDE)));
    PK_TRY_ALLOC(parser->edges.count < PK_NONE && parser->lines.count < PK_NONE);
    function->edge_count = (uint32_t)parser->edges.count;
    function->line_count = (uint32_t)parser->lines.count;
    function->edges = pk_arena_copy(parser->arena, parser->edges.items, parser->edges.count,
                                    sizeof *function->edges);
    function->lines = pk_arena_copy(parser->arena, parser->lines.items, parser->lines.count,
                                    sizeof *function->lines);
    PK_TRY_ALLOC(function->edges && function->lines);
    return NULL;
}

static pk_error *start_function(struct parser *parser, struct pk_cursor *in) {
    struct pk_gcno *gcno = parser->gcno;
    PK_TRY(finish_function(parser));
    struct pk_gcno_function function = {pk_take_u32(in), pk_block_function_in(PK_IDS_GCOV)};
    function.lineno_checksum = pk_take_u32(in);
    function.cfg_checksum = pk_take_u32(in);
    function.data.hash = pk_gcov_hash(function.lineno_checksum, function.cfg_checksum);
    function.name = pk_gcov_take_string(gcno->file.release, in);
    if (gcno->file.release >= PK_GCC(8, 0))
        pk_take_u32(in); /* whether the compiler made it up */
    parser->own_file = parser->line_file = pk_gcov_take_string(gcno->file.release, in);
    parser->line_file_copy = NULL;
    function.data.first_line = pk_take_u32(in);
    if (find_by_ident(gcno, function.ident))
        return malformed(in, "two functions have one ident");
    PK_TRY_ALLOC(function.data.file = pk_arena_string(parser->arena, parser->own_file));
    PK_TRY_ALLOC(PK_MAP_ADD(&gcno->functions, function));
    parser->function = &gcno->functions.items[gcno->functions.count - 1].data;
    parser->edges.count = parser->lines.count = 0;
    PK_TRY_ALLOC(PK_ARRAY_PUSH(&parser->edges, pk_edge_between(PK_OUTSIDE, 0)));
    return NULL;
}

static pk_error *parse_blocks(struct parser *parser, struct pk_cursor *in) {
    size_t count =
        parser->gcno->file.release >= PK_GCC(8, 0) ? pk_take_u32(in) : pk_cursor_left(in) / 4;
    if (parser->function->block_count || count > parser->blocks_left)
        return malformed(in, "a function has more blocks than the file has arcs for");
    parser->blocks_left -= count;
    PK_TRY_ALLOC(pk_block_function_number(parser->arena, parser->function, (uint32_t)count));
    return NULL;
}

static pk_error *parse_arcs(struct parser *parser, struct pk_cursor *in) {
    uint32_t from = pk_take_u32(in);
    while (pk_cursor_left(in)) {
        struct pk_edge edge = pk_edge_between(from, pk_take_u32(in));
        uint32_t flags = pk_take_u32(in);
        if (PK_MAX(edge.from, edge.to) >= parser->function->block_count)
            return malformed(in, "an arc leads to a block that does not exist");
        edge.count = flags & ARC_ON_TREE ? PK_UNKNOWN : 0;
        edge.flags = (flags & ARC_FAKE ? PK_EDGE_FAKE : 0U) |
                     (flags & ARC_FALLS_THROUGH ? PK_EDGE_FALLS_THROUGH : 0U);
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&parser->edges, edge));
    }
    return NULL;
}

static pk_error *parse_lines(struct parser *parser, struct pk_cursor *in) {
    uint32_t block = pk_take_u32(in);
    if (block >= parser->function->block_count)
        return malformed(in, "lines belong to a block that does not exist");
    for (;;) {
        uint32_t line = pk_take_u32(in);
        if (line) {
            PK_TRY_ALLOC(PK_ARRAY_PUSH(
                &parser->lines, (struct pk_block_line){block, line, parser->line_file_copy}));
            continue;
        }
        struct pk_span file = pk_gcov_take_string(parser->gcno->file.release, in);
        if (!file.size)
            return NULL;
        if (pk_span_equal(file, parser->own_file))
            parser->line_file_copy = NULL;
        else if (!pk_span_equal(file, parser->line_file))
            PK_TRY_ALLOC(parser->line_file_copy = pk_arena_string(parser->arena, file));
        parser->line_file = file;
    }
}

static pk_error *parse_record(struct parser *parser, struct pk_gcov_entry *record) {
    if (record->tag == PK_GCOV_FUNCTION_TAG)
        return start_function(parser, &record->body);
    if (record->tag != BLOCKS && record->tag != ARCS && record->tag != LINES)
        return NULL;
    if (!parser->function)
        return malformed(&record->body, "a graph comes before any function");
    return record->tag == BLOCKS ? parse_blocks(parser, &record->body)
           : record->tag == ARCS ? parse_arcs(parser, &record->body)
                                 : parse_lines(parser, &record->body);
}

static pk_error *parse_records(struct parser *parser) {
    struct pk_gcov_file *file = &parser->gcno->file;
    if (file->release >= PK_GCC(9, 0))
        parser->gcno->directory = pk_gcov_take_string(file->release, &file->in);
    if (file->release >= PK_GCC(8, 0))
        pk_take_u32(&file->in); /* whether blocks that did not run are marked */
    PK_TRY(pk_cursor_check_header(&file->in));
    for (struct pk_gcov_entry record = {1}; record.tag && pk_cursor_left(&file->in);) {
        PK_TRY(pk_gcov_next(file, &record));
        PK_TRY(parse_record(parser, &record));
        PK_TRY(pk_cursor_check(&record.body, "a record"));
    }
    return finish_function(parser);
}

pk_error *pk_gcno_parse(struct pk_gcno *gcno, struct pk_span bytes, struct pk_arena *arena) {
    gcno->file.in = pk_gcov_cursor(bytes);
    PK_TRY(pk_gcov_open(&gcno->file, PK_GCNO_MAGIC));
    struct parser parser = {gcno, arena, PK_MIN(bytes.size / 4, PK_NONE - 1)};
    pk_error *error = parse_records(&parser);
    PK_ARRAY_FREE(&parser.edges);
    PK_ARRAY_FREE(&parser.lines);
    return error;
}

static const char *difference(const struct pk_gcno_function *function,
                              const struct pk_gcov_function *counted) {
    if (!function)
        return "a function is missing there";
    if (function->lineno_checksum != counted->lineno_checksum ||
        function->cfg_checksum != counted->cfg_checksum)
        return "the checksums differ";
    return pk_gcov_counted_arcs(&function->data) != counted->counters[PK_GCOV_ARCS].count
               ? "the numbers of arcs differ"
               : NULL;
}

/* Equal checksums do not prove that the same arcs are counted, so the stamps must agree too. */
pk_error *pk_gcno_apply(const struct pk_gcno *gcno, const char *gcno_path, pk_profile *profile,
                        struct pk_gcov_unit *unit) {
    const char *cause =
        gcno->file.release != unit->release || gcno->file.stamp != unit->object.stamp
            ? "their versions or stamps differ"
            : NULL;
    size_t arcs = 0;
    PK_EACH_GCOV_RECORD (record, unit) {
        const struct pk_gcno_function *function = find_by_ident(gcno, record->data.ident);
        /* Records that share an ident would each need a copy of its graph. */
        arcs += function ? function->data.edge_count + function->data.line_count : 0;
        if (!cause)
            cause = arcs > pk_cursor_offset(&gcno->file.in) ? "many functions have one ident"
                                                            : difference(function, &record->data);
        if (function && !record->is_named && arcs <= pk_cursor_offset(&gcno->file.in))
            PK_TRY(pk_gcov_set_name(profile, record, function->name));
    }
    if (cause)
        return pk_error_advise(pk_error_new(PK_ERROR_INCOMPATIBLE, "it does not belong to %s: %s",
                                            gcno_path ? gcno_path : "the .gcno", cause),
                               "both must come from one compilation; after rebuilding, delete the "
                               ".gcda files and run the program again");
    /* clang puts its summary last, so only the .gcno tells a file that was cut between two
     * functions from the kernel's. */
    if (unit->source == PK_GCOV_FROM_DATA && !unit->object.trailer_size &&
        unit->object.function_count < gcno->functions.count)
        return pk_error_new(PK_ERROR_TRUNCATED,
                            "truncated after a function: expected %zu of them, the file has %zu",
                            gcno->functions.count, unit->object.function_count);
    PK_EACH_GCOV_RECORD (record, unit)
        PK_TRY_ALLOC(pk_gcov_set_graph(&profile->arena, record,
                                       &find_by_ident(gcno, record->data.ident)->data));
    return NULL;
}

pk_error *pk_gcno_apply_bytes(struct pk_span bytes, const char *gcno_path, pk_profile *profile,
                              struct pk_gcov_unit *unit) {
    struct pk_gcno gcno = {0};
    struct pk_arena scratch = {0};
    pk_error *error = pk_error_in_file(pk_gcno_parse(&gcno, bytes, &scratch), gcno_path);
    if (!error)
        error = pk_gcno_apply(&gcno, gcno_path, profile, unit);
    PK_MAP_FREE(&gcno.functions);
    pk_arena_release(&scratch);
    return pk_error_in_file(error, unit->origin ? unit->origin : unit->object.path);
}
