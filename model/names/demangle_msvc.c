/* A symbol is "?", its name and scopes from the inside out, "@", and its type. A digit stands for
 * one of the first ten names or, among parameters, types. Types hold names and names hold types, so
 * the parser recurses, to a fixed depth. */
#include "model/names/demangle_msvc.h"

#include "support/text/lines.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_DEPTH = 64, REMEMBERED = 10 };

struct memory {
    struct pk_span names[REMEMBERED], types[REMEMBERED];
    size_t name_count, type_count;
};

struct parser {
    struct pk_span rest;
    bool failed;
    unsigned depth;
    struct memory memory; /* the arguments of each template have their own */
    struct pk_msvc_scratch *scratch;
    size_t used;
};

#define TEXT(literal) ((struct pk_span){literal, sizeof(literal) - 1})
#define JOIN(parser, ...)                                                                          \
    join(parser, (struct pk_span[]){__VA_ARGS__}, PK_COUNT_OF(((struct pk_span[]){__VA_ARGS__})))

static struct pk_span fail(struct parser *in) {
    in->failed = true;
    in->rest.size = 0;
    return TEXT("");
}

/* A first piece that was made last grows in place. */
static struct pk_span join(struct parser *in, const struct pk_span *pieces, size_t count) {
    char *text = in->scratch->text;
    bool grows = pieces[0].size <= in->used && pieces[0].data == text + in->used - pieces[0].size;
    size_t start = in->used - (grows ? pieces[0].size : 0);
    for (size_t i = grows; i < count; i++) {
        if (pieces[i].size > sizeof in->scratch->text - in->used)
            return fail(in);
        memcpy(text + in->used, pieces[i].data, pieces[i].size);
        in->used += pieces[i].size;
    }
    return (struct pk_span){text + start, in->used - start};
}

static struct pk_span append(struct parser *in, struct pk_span list, struct pk_span item) {
    return list.size ? JOIN(in, list, TEXT(", "), item) : item;
}

static bool accept(struct parser *in, const char *prefix) {
    bool found = pk_span_starts_with(in->rest, prefix);
    in->rest = pk_span_from(in->rest, found ? strlen(prefix) : 0);
    return found;
}

static char peek(const struct parser *in) {
    return (char)(in->rest.size ? in->rest.data[0] : 0);
}

static char take(struct parser *in) {
    char byte = peek(in);
    in->rest = in->rest.size ? pk_span_from(in->rest, 1) : fail(in);
    return byte;
}

static bool is_one_of(char byte, const char *set) {
    return byte && strchr(set, byte);
}

/* The entry for a digit or a capital, from a list that is separated by '|'. */
static struct pk_span look_up(struct parser *in, const char *table, char code) {
    struct pk_span rest = pk_span_of(table), entry = TEXT("");
    int index = pk_is_digit(code) ? code - '0' : code >= 'A' ? code - 'A' + 10 : -1;
    for (; index >= 0; index--)
        entry = pk_split(&rest, '|');
    return entry.size ? entry : fail(in);
}

/* A digit for 1 to 10; else hexadecimal in the letters A to P, up to an "@". */
static struct pk_span number(struct parser *in) {
    bool is_negative = accept(in, "?");
    uint64_t value = 0;
    if (pk_is_digit(peek(in)))
        value = (uint64_t)(take(in) - '0') + 1;
    else
        for (char digit; (digit = take(in)) != '@'; value = value << 4 | (uint64_t)(digit - 'A'))
            if (digit < 'A' || digit > 'P')
                return fail(in);
    char text[24];
    snprintf(text, sizeof text, "%s%" PRIu64, is_negative ? "-" : "", value);
    return JOIN(in, pk_span_of(text));
}

static struct pk_span remember(struct parser *in, struct pk_span name) {
    for (size_t i = 0; i < in->memory.name_count; i++)
        if (pk_span_equal(in->memory.names[i], name))
            return name;
    if (in->memory.name_count < REMEMBERED)
        in->memory.names[in->memory.name_count++] = name;
    return name;
}

static struct pk_span plain_name(struct parser *in) {
    if (pk_is_digit(peek(in))) {
        size_t index = (size_t)(take(in) - '0');
        return index < in->memory.name_count ? in->memory.names[index] : fail(in);
    }
    size_t size = in->rest.size;
    struct pk_span name = pk_split(&in->rest, '@');
    return name.size && name.size < size ? remember(in, name) : fail(in);
}

/* These stand for the class's name and for the type of a conversion, which come later. */
#define CONSTRUCTOR "\1"
#define DESTRUCTOR "\2"
#define CONVERSION "\3"

static struct pk_span special_name(struct parser *in) {
    if (accept(in, "0") || accept(in, "1"))
        return in->rest.data[-1] == '0' ? TEXT(CONSTRUCTOR) : TEXT(DESTRUCTOR);
    if (accept(in, "B"))
        return TEXT(CONVERSION);
    if (accept(in, "__K"))
        return JOIN(in, TEXT("operator\"\" "), pk_split(&in->rest, '@'));
    const char *table =
        "|| new| delete|=|>>|<<|!|==|!=|[]||->|*|++|--|-|+|&|->*|/|%|<|<=|>|>=|,|()|"
        "~|^|OR|&&|OROR|*=|+=|-=";
    if (accept(in, "__"))
        table = "||||||||||||||||||||| co_await|<=>";
    else if (accept(in, "_"))
        table = "/=|%=|>>=|<<=|&=|OR=|^=|`vftable'|`vbtable'|`vcall'||||`vbase dtor'|"
                "`vector deleting dtor'|`default ctor closure'|`scalar deleting dtor'|"
                "`vector ctor iterator'|`vector dtor iterator'|`vector vbase ctor iterator'||"
                "`eh vector ctor iterator'|`eh vector dtor iterator'||`copy ctor closure'||||||"
                " new[]| delete[]";
    struct pk_span name = look_up(in, table, take(in));
    /* The bar separates the entries, so they spell it out. */
    if (pk_span_starts_with(name, "OR"))
        name = name.size == 2 ? TEXT("|") : name.size == 3 ? TEXT("|=") : TEXT("||");
    return pk_span_starts_with(name, "`") ? name : JOIN(in, TEXT("operator"), name);
}

static struct pk_span qualifiers(struct parser *in, char code) {
    static const char *const words[] = {"", " const", " volatile", " const volatile"};
    bool is_known = is_one_of(code, "ABCDQRST");
    return is_known ? pk_span_of(words[(code - 'A') % 4]) : fail(in);
}

/* 64 bits wide, unaligned and restricted. */
static void skip_pointer_traits(struct parser *in) {
    while (is_one_of(peek(in), "EFI"))
        take(in);
}

struct signature {
    struct pk_span result, parameters; /* the latter in brackets, with the qualifiers of `this` */
};

/* NOLINTBEGIN(misc-no-recursion): MAX_DEPTH bounds it. */
static struct pk_span type(struct parser *in);
static struct pk_span symbol(struct parser *in, bool is_outermost);

/* An integer, or a symbol with the offsets of a pointer to a member. */
static struct pk_span constant(struct parser *in) {
    char code = take(in);
    if (!is_one_of(code, "01EFGHIJ"))
        return fail(in);
    struct pk_span value = is_one_of(code, "0FG") ? number(in) : symbol(in, false);
    for (int offsets = code >= 'H' ? code - 'G' : code >= 'F' ? code - 'E' : 0; offsets; offsets--)
        number(in);
    return code == '1' ? JOIN(in, TEXT("&"), value) : value;
}

static struct pk_span template_name(struct parser *in) {
    if (++in->depth > MAX_DEPTH)
        return fail(in);
    struct memory outer = in->memory;
    in->memory = (struct memory){0};
    struct pk_span name = accept(in, "?") ? special_name(in) : plain_name(in), list = TEXT("");
    while (!in->failed && !accept(in, "@")) {
        if (accept(in, "$S") || accept(in, "$$V") || accept(in, "$$$V") || accept(in, "$$Z"))
            continue; /* an empty pack, or the end of one */
        bool is_typed = accept(in, "$M");
        if (is_typed)
            type(in);
        bool is_constant = is_typed || (!pk_span_starts_with(in->rest, "$$") && accept(in, "$"));
        list = append(in, list, is_constant ? constant(in) : type(in));
    }
    in->memory = outer;
    in->depth--;
    return JOIN(in, name, pk_span_ends_with(name, "<") ? TEXT(" <") : TEXT("<"), list,
                pk_span_ends_with(list, ">") ? TEXT(" >") : TEXT(">"));
}

static struct pk_span scope(struct parser *in) {
    struct pk_span name;
    if (accept(in, "?$")) {
        name = remember(in, template_name(in));
    } else if (!pk_span_starts_with(in->rest, "?A0x") && accept(in, "?")) {
        number(in); /* of the block, in the function that follows */
        name = accept(in, "?") ? symbol(in, false) : fail(in);
    } else {
        name = plain_name(in);
    }
    return pk_span_starts_with(name, "?A0x") ? TEXT("(anonymous namespace)") : name;
}

static struct pk_span with_scopes(struct parser *in, struct pk_span name) {
    while (!in->failed && !accept(in, "@")) {
        struct pk_span outer = scope(in), arguments = outer, class = pk_split(&arguments, '<');
        bool is_destructor = pk_span_starts_with(name, DESTRUCTOR);
        if (is_destructor || pk_span_starts_with(name, CONSTRUCTOR))
            name = JOIN(in, is_destructor ? TEXT("~") : TEXT(""), class.size ? class : outer,
                        pk_span_from(name, 1));
        name = JOIN(in, outer, TEXT("::"), name);
    }
    return name;
}

static struct pk_span class_name(struct parser *in) {
    return with_scopes(in, scope(in));
}

static struct pk_span parameter(struct parser *in) {
    if (pk_is_digit(peek(in))) {
        size_t index = (size_t)(take(in) - '0');
        return index < in->memory.type_count ? in->memory.types[index] : fail(in);
    }
    size_t before = in->rest.size;
    struct pk_span text = type(in);
    if (before - in->rest.size > 1 && in->memory.type_count < REMEMBERED)
        in->memory.types[in->memory.type_count++] = text;
    return text;
}

static struct signature signature(struct parser *in, bool has_this) {
    struct pk_span reference = TEXT(""), constness = TEXT(""), list = TEXT("");
    if (has_this) {
        skip_pointer_traits(in);
        reference = accept(in, "G") ? TEXT(" &") : accept(in, "H") ? TEXT(" &&") : TEXT("");
        constness = qualifiers(in, take(in));
    }
    take(in); /* the calling convention */
    struct pk_span result = accept(in, "@") ? TEXT("") : type(in);
    for (bool is_done = accept(in, "X"); !is_done && !in->failed && !accept(in, "@");) {
        is_done = accept(in, "Z");
        list = append(in, list, is_done ? TEXT("...") : parameter(in));
    }
    if (!accept(in, "Z") && !accept(in, "_E")) /* whether it throws */
        fail(in);
    return (struct signature){result, JOIN(in, TEXT("("), list, TEXT(")"), constness, reference)};
}

static struct pk_span function_type(struct parser *in, struct pk_span declarator, bool has_this) {
    struct signature function = signature(in, has_this);
    return declarator.size
               ? JOIN(in, function.result, TEXT(" ("), declarator, TEXT(")"), function.parameters)
               : JOIN(in, function.result, TEXT(" "), function.parameters);
}

static struct pk_span array_type(struct parser *in, struct pk_span declarator) {
    uint64_t rank = 0;
    pk_parse_decimal(number(in), &rank);
    struct pk_span bounds = declarator;
    while (rank-- && !in->failed)
        bounds = JOIN(in, bounds, TEXT("["), number(in), TEXT("]"));
    return JOIN(in, type(in), bounds);
}

static struct pk_span pointer_type(struct parser *in, struct pk_span mark) {
    if (accept(in, "6"))
        return function_type(in, mark, false);
    if (accept(in, "8"))
        return function_type(in, JOIN(in, class_name(in), TEXT("::"), mark), true);
    skip_pointer_traits(in);
    char code = take(in);
    struct pk_span constness = qualifiers(in, code);
    if (code >= 'Q')
        mark = JOIN(in, TEXT(" "), class_name(in), TEXT("::"), mark);
    if (accept(in, "Y"))
        return array_type(in, JOIN(in, constness, TEXT(" ("), mark, TEXT(") ")));
    struct pk_span target = type(in);
    /* A constant pointer states that itself, and so does what points to it. */
    bool is_stated = pk_span_ends_with(target, " const") || pk_span_ends_with(target, " volatile");
    return JOIN(in, target, is_stated ? TEXT("") : constness, mark);
}

static struct pk_span qualified_type(struct parser *in) {
    struct pk_span constness = qualifiers(in, take(in));
    return JOIN(in, type(in), constness);
}

static struct pk_span extended_type(struct parser *in) {
    switch (take(in)) {
    case 'A':
        return accept(in, "6")     ? function_type(in, TEXT(""), false)
               : accept(in, "8@@") ? function_type(in, TEXT(""), true)
                                   : fail(in);
    case 'B':
        return type(in);
    case 'C':
        return qualified_type(in);
    case 'Q':
    case 'R':
        return pointer_type(in, TEXT("&&"));
    case 'T':
        return TEXT("decltype(nullptr)");
    case 'Y':
        return class_name(in);
    default:
        return fail(in);
    }
}

static struct pk_span type_by_code(struct parser *in) {
    if (accept(in, "$$"))
        return extended_type(in);
    if (accept(in, "_"))
        return look_up(in,
                       "|||||||||||||||||||long long|unsigned long long|__int128|unsigned __int128|"
                       "bool||auto|char8_t||char16_t|decltype(auto)|char32_t||wchar_t",
                       take(in));
    char code = take(in);
    if (code == '?') /* a result with qualifiers, or a placeholder such as <auto> */
        return is_one_of(peek(in), "ABCD") ? qualified_type(in) : class_name(in);
    if (is_one_of(code, "TUV") || (code == 'W' && take(in)))
        return class_name(in);
    if (is_one_of(code, "ABPQRS"))
        return pointer_type(in, look_up(in,
                                        "||||||||||&|&||||||||||||||*|* const|* volatile|"
                                        "* const volatile",
                                        code));
    if (code == 'Y')
        return array_type(in, TEXT(" "));
    return look_up(in,
                   "||||||||||||signed char|char|unsigned char|short|unsigned short|int|"
                   "unsigned int|long|unsigned long||float|double|long double|||||||||void",
                   code);
}

static struct pk_span type(struct parser *in) {
    struct pk_span text = ++in->depth > MAX_DEPTH ? fail(in) : type_by_code(in);
    in->depth--;
    return text;
}

/* The letter of a method gives its access, and whether it is plain, static, virtual or a thunk. */
static struct signature encoding(struct parser *in) {
    enum { STATIC = 1, THUNK = 3 };
    accept(in, "$$J0"); /* extern "C", but overloadable */
    char code = take(in);
    if (is_one_of(code, "01234")) {
        type(in);
        skip_pointer_traits(in);
        qualifiers(in, take(in));
    }
    if (pk_is_digit(code))
        return (struct signature){TEXT(""), TEXT("")};
    int sort = code >= 'Y' ? STATIC : (code - 'A') / 2 % 4, offsets = sort == THUNK;
    if (code == '$') {
        offsets = accept(in, "R") ? 4 : 2;
        take(in);
    }
    while (offsets--)
        number(in);
    return signature(in, code == '$' || sort != STATIC);
}

static struct pk_span symbol_name(struct parser *in) {
    bool is_initializer = accept(in, "?__E");
    if (is_initializer || accept(in, "?__F")) {
        bool is_member = peek(in) == '?' && !pk_span_starts_with(in->rest, "?$");
        struct pk_span variable = is_member ? symbol(in, false) : class_name(in);
        if (is_member && accept(in, "@"))
            accept(in, "@");
        return JOIN(in, is_initializer ? TEXT("`initializer of ") : TEXT("`destructor of "),
                    variable, TEXT("'"));
    }
    return with_scopes(in, accept(in, "?$")  ? template_name(in)
                           : accept(in, "?") ? special_name(in)
                                             : plain_name(in));
}

static struct pk_span symbol(struct parser *in, bool is_outermost) {
    struct pk_span name = ++in->depth <= MAX_DEPTH && accept(in, "?") ? symbol_name(in) : fail(in);
    if (in->failed)
        return name;
    size_t used = in->used;
    struct signature function = encoding(in);
    in->depth--;
    if (in->failed && is_outermost) {
        *in = (struct parser){TEXT(""), .scratch = in->scratch, .used = used};
        function = (struct signature){TEXT("?"), TEXT("")};
    }
    struct pk_span after = name, before = pk_split(&after, CONVERSION[0]);
    return before.size == name.size
               ? JOIN(in, name, function.parameters)
               : JOIN(in, before, TEXT("operator "), function.result, after, function.parameters);
}
/* NOLINTEND(misc-no-recursion) */

struct pk_span pk_demangle_msvc(struct pk_span mangled, struct pk_msvc_scratch *scratch) {
    struct parser in = {mangled, .scratch = scratch};
    struct pk_span text = symbol(&in, true);
    bool lacks_class =
        pk_span_starts_with(text, CONSTRUCTOR) || pk_span_starts_with(text, DESTRUCTOR);
    return in.failed || lacks_class ? TEXT("") : text;
}
