/* The main job through the public API alone: library_merge -f LIST -o OUT */
#include <profkit/profkit.h>
#include <stdio.h>

int main(int argc, char **argv) {
    if (argc != 5) {
        fputs("usage: library_merge -f LIST -o OUT\n", stderr);
        return 2;
    }
    pk_map_large_inputs(true);
    struct pk_write_options target = {.size = sizeof target, .llvm = 22};
    pk_merger *merger = NULL;
    pk_profile *profile = NULL;
    pk_error *error = pk_merger_new(NULL, &merger);
    if (!error)
        error = pk_merger_add_list(merger, argv[2]);
    if (!error)
        error = pk_merger_finish(merger, &profile);
    if (!error)
        error = pk_write_file(profile, argv[4], &target, NULL);
    if (error)
        fprintf(stderr, "library_merge: %s\n", pk_error_message(error));
    pk_error_free(error);
    pk_profile_free(profile);
    pk_merger_free(merger);
    return error != NULL;
}
