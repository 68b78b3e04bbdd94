/* Which compiler will read the profile: the one that the options state, or the one of the build. */
#include "formats/instr/releases.h"
#include "model/counters/edge_order.h"
#include "validate/build/build.h"

/* Mach-O and COFF objects often show nothing but the version of their raw profiles. */
static unsigned llvm_of(const struct pk_toolchain *toolchain) {
    unsigned raw_version = (uint32_t)toolchain->raw_version, release = PK_NEWEST_RELEASE;
    if (toolchain->llvm || !raw_version)
        return toolchain->llvm;
    while (release > PK_OLDEST_RELEASE && pk_release_raw_version(release) > raw_version)
        release--;
    return release;
}

/* Every instrumented part will read the profile, so the oldest of them sets the limit. An ordinary
 * build may hold old libraries that will not, so there the newest compiler counts. */
static bool is_better_evidence(const struct pk_toolchain *a, const struct pk_toolchain *b) {
    if (a->is_instrumented != b->is_instrumented)
        return a->is_instrumented;
    if (!llvm_of(a) != !llvm_of(b))
        return llvm_of(a);
    if (llvm_of(a) != llvm_of(b))
        return a->is_instrumented == (llvm_of(a) < llvm_of(b));
    return a->compiler != b->compiler ? a->compiler > b->compiler : a->release > b->release;
}

static struct pk_target compiler_of_build(const pk_validation *validation) {
    const struct pk_code *code = &validation->build->code;
    struct pk_toolchain best = {0};
    for (size_t i = 0; i < code->toolchains.count; i++)
        if (is_better_evidence(&code->toolchains.items[i], &best))
            best = code->toolchains.items[i];
    struct pk_target target = {llvm_of(&best), .raw_version = (uint32_t)best.raw_version,
                               .is_exact = best.llvm, .is_rustc = best.compiler == PK_RUSTC};
    if (best.compiler == PK_GCC && !target.llvm && (validation->profile->kinds & PK_SAMPLES))
        target.gcc = best.release;
    if (target.llvm && !target.raw_version)
        target.raw_version = pk_release_raw_version(target.llvm);
    target.edge_order =
        target.llvm ? pk_edge_order_of_release(target.llvm) : validation->build->edge_order;
    if (!target.llvm && target.edge_order)
        target.name = pk_validation_text(validation, "the build's %s",
                                         pk_edge_order_releases(target.edge_order));
    if (target.gcc || (target.llvm && best.compiler > PK_GCC))
        target.name =
            pk_validation_text(validation, "the build's %s %s%u", pk_compiler_name(best.compiler),
                               target.is_rustc ? "1." : "", best.release);
    else if (target.llvm)
        target.name = pk_validation_text(validation, "the build's LLVM %u%s", target.llvm,
                                         target.is_exact ? "" : " or older");
    return target;
}

void pk_choose_target(pk_validation *validation) {
    unsigned llvm = validation->options.llvm, gcc = validation->options.gcc;
    if (validation->build)
        validation->build_compiler = compiler_of_build(validation);
    if (llvm || gcc)
        validation->target = (struct pk_target){
            llvm,
            gcc,
            llvm ? pk_release_raw_version(llvm) : 0,
            pk_validation_text(validation, "%s %u", gcc ? "GCC" : "LLVM", gcc ? gcc : llvm),
            pk_edge_order_of_release(llvm),
            .is_stated = true,
            .is_exact = true,
            .is_rustc = validation->build_compiler.is_rustc};
    /* A coverage profile goes to llvm-cov, which may be newer than the compiler. */
    else if (validation->result.purpose == PK_FOR_PGO)
        validation->target = validation->build_compiler;
    validation->result.compiler =
        validation->target.llvm || validation->target.gcc ? validation->target.name : NULL;
}
