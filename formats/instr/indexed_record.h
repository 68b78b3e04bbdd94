/* Decoding the records of an indexed profile. The first step checks a record and finds its shape.
 * The second, for a caller that wants the content, copies out the counts and lists the sites. */
#ifndef PK_FORMATS_INSTR_INDEXED_RECORD_H
#define PK_FORMATS_INSTR_INDEXED_RECORD_H

#include "formats/instr/value_data.h"
#include "model/counters/hash_evidence.h"

typedef PK_ARRAY(uint64_t) pk_word_list;

/* Starts zeroed, but for the version. `data` lasts until the next record. */
struct pk_record_decoder {
    unsigned version;
    struct pk_record_data data;
    const char *stored_counts; /* in the file: little-endian, and not aligned */
    /* Of all records so far: */
    size_t count;
    struct pk_hash_evidence evidence; /* up to the first wide hash, and one narrow one */

    pk_word_list words;
    PK_ARRAY(uint8_t) bitmap;
    struct pk_value_buffer values;
};

/* Takes one record off the front of `body`. `origin` is the start of the file. */
pk_error *pk_record_decoder_take(struct pk_record_decoder *decoder, struct pk_span *body,
                                 const char *origin);
/* Gives `data` its counts and its sites. False without memory. */
bool pk_record_decoder_fill(struct pk_record_decoder *decoder);
void pk_record_decoder_release(struct pk_record_decoder *decoder);

/* Replaces the list with the little-endian words in `bytes`. False without memory. */
bool pk_words_from_file(pk_word_list *words, struct pk_span bytes);

#endif
