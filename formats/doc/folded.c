#include "formats/doc/folded.h"

#include "model/call_tree.h"
#include "model/names/demangle.h"
#include "model/view.h"
#include "support/text/escape.h"

struct writer {
    struct pk_view view;
    struct pk_call_tree tree;
    struct pk_sink spellings;
    struct spelling {
        size_t start, end; /* the end is 0 until the name is needed */
    } * of_name;
    PK_ARRAY(pk_name_id) path;
};

/* A semicolon would end the frame, and a static function has one after its file. */
static void spell(struct pk_sink *out, struct pk_name name) {
    if (!name.length) {
        pk_put_hex(out, name.guid);
        return;
    }
    struct pk_demangled buffer;
    size_t start = out->used;
    pk_put_escaped(out, pk_demangle((struct pk_span){name.text, name.length}, &buffer),
                   PK_STYLE_TEXT);
    for (size_t i = start; i < out->used; i++)
        if (out->data[i] == ';')
            out->data[i] = ':';
}

static pk_error *put_name(struct writer *writer, pk_name_id name, struct pk_sink *out) {
    struct spelling *spelling = &writer->of_name[name];
    if (!spelling->end) {
        spelling->start = writer->spellings.used;
        spell(&writer->spellings, pk_view_name(&writer->view, name));
        spelling->end = writer->spellings.used;
        PK_TRY(pk_sink_finish(&writer->spellings));
    }
    pk_put_bytes(out, writer->spellings.data + spelling->start, spelling->end - spelling->start);
    return NULL;
}

static pk_error *put_line(struct writer *writer, uint32_t id, struct pk_sink *out) {
    const struct pk_call_frame *frames = writer->tree.frames.items;
    writer->path.count = 0;
    for (uint32_t at = id; at != PK_NONE; at = frames[at].parent)
        PK_TRY_ALLOC(PK_ARRAY_PUSH(&writer->path, frames[at].name));
    for (size_t i = writer->path.count; i-- > 0;) {
        PK_TRY(put_name(writer, writer->path.items[i], out));
        pk_put_char(out, i ? ';' : ' ');
    }
    pk_put_decimal(out, pk_count_of(frames[id].weight));
    pk_put_char(out, '\n');
    return NULL;
}

/* A profile without call paths gives a frame for each function. */
static pk_error *build_tree(const struct pk_view *view, struct pk_call_tree *tree) {
    if (view->kind->build_call_tree)
        return view->kind->build_call_tree(view, tree);
    if (view->relative)
        return pk_error_new(PK_ERROR_IMPOSSIBLE, "frequencies per call do not say which function "
                                                 "is hotter, so they make no flame graph");
    for (size_t i = 0; i < view->record_count; i++) {
        struct pk_view_record record = view->kind->record(view, i);
        uint32_t id;
        PK_TRY(pk_call_tree_add(tree, PK_NONE, record.name, false, &id));
        tree->frames.items[id].weight += record.repeats ? 0 : record.total.value;
    }
    return NULL;
}

static pk_error *put_lines(struct writer *writer, struct pk_sink *out) {
    PK_TRY(build_tree(&writer->view, &writer->tree));
    PK_TRY_ALLOC(writer->of_name = pk_allocate_zeroed(writer->view.profile->names.entries.count,
                                                      sizeof *writer->of_name));
    for (uint32_t id = 0; id < writer->tree.frames.count; id++)
        if (writer->tree.frames.items[id].weight > 0)
            PK_TRY(put_line(writer, id, out));
    return NULL;
}

static pk_error *write_folded(const pk_profile *profile, const struct pk_writing *writing,
                              struct pk_sink *out) {
    (void)writing;
    struct writer writer = {0};
    PK_TRY(pk_blocks_require_scale(profile));
    PK_TRY(pk_view_open(profile, pk_heap_function_count(profile) > 0, &writer.view));
    pk_error *error = put_lines(&writer, out);
    pk_view_release(&writer.view);
    pk_call_tree_release(&writer.tree);
    pk_sink_release(&writer.spellings);
    PK_ARRAY_FREE(&writer.path);
    free(writer.of_name);
    return error;
}

/* It is a picture of a profile and cannot stand in for one, so nothing counts as lost. */
const struct pk_format pk_format_folded = {
    .info = {.name = "folded",
             .summary = "call paths and their weights, for flame graph tools and speedscope",
             .extensions = ".folded",
             .writes = "yes",
             .kinds = PK_ALL_KINDS},
    .keeps = UINT64_MAX,
    .write = write_folded,
};
