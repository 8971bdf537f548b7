/* An interpreter for pickle's stack machine. Python's own unpickler is not used, because it runs
 * any code that a file names, and loads every camera frame. Python's pickletools module documents
 * the opcodes. */
#include "codec/pickle.h"

#include <inttypes.h>
#include <math.h>

#include "base/buffer.h"
#include "base/limits.h"
#include "base/number.h"
#include "codec/signature.h"

// clang-format off
enum opcode {
    MARK = '(', STOP = '.', POP = '0', POP_MARK = '1', DUP = '2', FLOAT = 'F', INT = 'I',
    BININT = 'J', BININT1 = 'K', LONG = 'L', BININT2 = 'M', NONE = 'N', PERSID = 'P',
    BINPERSID = 'Q', REDUCE = 'R', STRING = 'S', BINSTRING = 'T', SHORT_BINSTRING = 'U',
    UNICODE = 'V', BINUNICODE = 'X', APPEND = 'a', BUILD = 'b', GLOBAL = 'c', DICT = 'd',
    EMPTY_DICT = '}', APPENDS = 'e', GET = 'g', BINGET = 'h', INST = 'i', LONG_BINGET = 'j',
    LIST = 'l', EMPTY_LIST = ']', OBJ = 'o', PUT = 'p', BINPUT = 'q', LONG_BINPUT = 'r',
    SETITEM = 's', TUPLE = 't', EMPTY_TUPLE = ')', SETITEMS = 'u', BINFLOAT = 'G',
    BINBYTES = 'B', SHORT_BINBYTES = 'C',
    PROTO = 0x80, NEWOBJ, EXT1, EXT2, EXT4, TUPLE1, TUPLE2, TUPLE3, NEWTRUE, NEWFALSE, LONG1,
    LONG4, SHORT_BINUNICODE, BINUNICODE8, BINBYTES8, EMPTY_SET, ADDITEMS, FROZENSET, NEWOBJ_EX,
    STACK_GLOBAL, MEMOIZE, FRAME, BYTEARRAY8, NEXT_BUFFER, READONLY_BUFFER,
};

/* For each opcode, the size in bytes of the argument that follows it, read as little-endian. */
static const uint8_t argument_bytes[UINT8_MAX + 1] = {
    [BININT1] = 1, [SHORT_BINSTRING] = 1, [SHORT_BINBYTES] = 1, [SHORT_BINUNICODE] = 1,
    [BINGET] = 1, [BINPUT] = 1, [PROTO] = 1, [EXT1] = 1, [LONG1] = 1,
    [BININT2] = 2, [EXT2] = 2,
    [BININT] = 4, [BINSTRING] = 4, [BINBYTES] = 4, [BINUNICODE] = 4, [LONG_BINGET] = 4,
    [LONG_BINPUT] = 4, [EXT4] = 4, [LONG4] = 4,
    [BINFLOAT] = 8, [BINUNICODE8] = 8, [BINBYTES8] = 8, [BYTEARRAY8] = 8, [FRAME] = 8,
};
// clang-format on

enum { HIGHEST_PROTOCOL = 5, MAX_EAGER_STRING_BYTES = 2048 };

typedef struct machine {
    const pickle *file;
    buffer stack;      /* array of value * */
    buffer marks;      /* array of size_t: the stack's depth at each MARK */
    buffer memo;       /* array of value *, with NULL in unused slots */
    size_t memo_count; /* used slots of the memo */
    size_t pushed;     /* values and marks pushed so far, to enforce the limit */
    navpack_error *error;
} machine;

static size_t depth(const machine *vm)
{
    return BUFFER_COUNT(&vm->stack, value *);
}

static size_t last_mark(const machine *vm)
{
    const size_t count = BUFFER_COUNT(&vm->marks, size_t);
    return count ? BUFFER_ITEMS(&vm->marks, size_t)[count - 1] : 0;
}

/* Points `*out` at the top `count` values, without popping them. Fails if fewer than that lie above
 * the last mark. */
static navpack_status peek_top(const machine *vm, size_t count, value ***out)
{
    if (!vm->stack.data || depth(vm) - last_mark(vm) < count)
        return FAIL_DATA(vm->error, "an opcode lacks its operands");
    *out = BUFFER_ITEMS(&vm->stack, value *) + depth(vm) - count;
    return NAVPACK_OK;
}

static void drop(machine *vm, size_t count)
{
    buffer_truncate(&vm->stack, (depth(vm) - count) * sizeof(value *));
}

/* Removes the last mark, and sets `*count` to the number of values above it. */
static navpack_status pop_mark(machine *vm, size_t *count)
{
    if (vm->marks.size == 0)
        return FAIL_DATA(vm->error, "an opcode lacks its mark");
    *count = depth(vm) - last_mark(vm);
    buffer_truncate(&vm->marks, vm->marks.size - sizeof(size_t));
    return NAVPACK_OK;
}

static navpack_status count_value(machine *vm)
{
    if (++vm->pushed > LIMIT_PICKLE_VALUES)
        return FAIL_DATA(vm->error, "it is over the limit of %zu values", LIMIT_PICKLE_VALUES);
    return NAVPACK_OK;
}

/* Pushes `item`. NULL stands for a failed allocation, and is reported as such. */
static navpack_status push(machine *vm, value *item)
{
    TRY(count_value(vm));
    value **slot = item ? buffer_extend(&vm->stack, sizeof(value *)) : NULL;
    if (!slot)
        return FAIL_MEMORY(vm->error);
    *slot = item;
    return NAVPACK_OK;
}

static navpack_status push_new(machine *vm, value contents)
{
    value *item = arena_alloc(vm->file->memory, 1, sizeof *item);
    if (item)
        *item = contents;
    return push(vm, item);
}

static navpack_status push_node(machine *vm, pickle_node contents)
{
    pickle_node *node = arena_alloc(vm->file->memory, 1, sizeof *node);
    if (!node)
        return FAIL_MEMORY(vm->error);
    *node = contents;
    return push_new(vm, (value){.kind = VALUE_FOREIGN, .foreign = node});
}

static navpack_status push_bool(machine *vm, bool truth)
{
    value item = value_from_integer(truth);
    item.kind = VALUE_BOOL;
    return push_new(vm, item);
}

static navpack_status push_mark(machine *vm)
{
    const size_t mark = depth(vm);
    TRY(count_value(vm));
    buffer_append(&vm->marks, &mark, sizeof mark);
    return buffer_status(&vm->marks, vm->error);
}

/* Strings. */

/* Pushes the string at `offset` in the file. A short string is read now. A long one becomes a node
 * that records its location, and is only read if it is needed. */
static navpack_status push_string(machine *vm, pickle_coding coding, uint64_t offset, uint64_t size)
{
    pickle_node node = {PICKLE_STRING, .string = {coding, offset, size, NULL}};
    if (size > MAX_EAGER_STRING_BYTES)
        return push_node(vm, node);
    span text;
    TRY(pickle_string(vm->file, &node, &text, vm->error));
    if (coding != PICKLE_BYTES)
        return push_new(vm, (value){.kind = VALUE_TEXT, .count = text.size, .text = text.data});
    node.string.bytes = text.data;
    return push_node(vm, node);
}

static navpack_status read_counted(machine *vm, pickle_coding coding, uint64_t size)
{
    const uint64_t offset = vm->file->in->position;
    TRY(stream_skip(vm->file->in, size, vm->error));
    return push_string(vm, coding, offset, size);
}

/* Skips a line. `*line` gets its offset and its size, which excludes the newline. */
static navpack_status skip_line(machine *vm, pickle_node *line)
{
    stream *in = vm->file->in;
    *line = (pickle_node){PICKLE_STRING, .string = {PICKLE_TEXT, in->position, 0, NULL}};
    for (const char *newline = NULL; !newline;) {
        span next;
        TRY(stream_peek(in, &next, vm->error));
        newline = memchr(next.data, '\n', next.size);
        TRY(stream_skip(in, newline ? (size_t)(newline - (const char *)next.data) + 1 : next.size,
                        vm->error));
    }
    line->string.size = in->position - 1 - line->string.offset;
    return NAVPACK_OK;
}

static navpack_status read_line_string(machine *vm, pickle_coding coding)
{
    pickle_node line;
    TRY(skip_line(vm, &line));
    return push_string(vm, coding, line.string.offset, line.string.size);
}

static navpack_status read_line(machine *vm, span *out)
{
    pickle_node line;
    TRY(skip_line(vm, &line));
    if (line.string.size > LIMIT_TEXT_BYTES)
        return FAIL_DATA(vm->error, "a name or number is too long");
    return pickle_string(vm->file, &line, out, vm->error);
}

/* Numbers. */

static navpack_status read_decimal(machine *vm, uint8_t opcode)
{
    span line;
    int64_t integer;
    double real;
    TRY(read_line(vm, &line));
    char *text = (char *)line.data;
    if (opcode == LONG && line.size > 0 && text[line.size - 1] == 'L')
        text[line.size - 1] = '\0';
    if (opcode == INT && (strcmp(text, "00") == 0 || strcmp(text, "01") == 0))
        return push_bool(vm, text[1] == '1');
    if (opcode != FLOAT && number_parse_integer(text, &integer))
        return push_new(vm, value_from_integer(integer));
    if (number_parse_real(text, &real))
        return push_new(vm, value_from_real(real));
    return FAIL_DATA(vm->error, "expected a number");
}

/* Reads a little-endian two's complement integer. One of over 64 bits is approximated by a
 * float. */
static navpack_status read_long(machine *vm, uint64_t size)
{
    uint8_t high_bytes[sizeof(int64_t)];
    const size_t kept = MIN(size, sizeof high_bytes);
    TRY(stream_skip(vm->file->in, size - kept, vm->error));
    TRY(stream_read(vm->file->in, high_bytes, kept, vm->error));
    uint64_t bits = kept > 0 && high_bytes[kept - 1] >= 0x80 ? UINT64_MAX : 0;
    memcpy(&bits, high_bytes, kept);
    if (size == kept)
        return push_new(vm, value_from_integer((int64_t)bits));
    return push_new(vm,
                    value_from_real(ldexp((double)(int64_t)bits, 8 * (int)MIN(size - kept, 256))));
}

static navpack_status push_big_endian_real(machine *vm, uint64_t bytes)
{
    const uint64_t bits = __builtin_bswap64(bytes);
    double real;
    memcpy(&real, &bits, sizeof real);
    return push_new(vm, value_from_real(real));
}

/* Containers. */

/* Appends items to a list or dict. If `target` is a recorded call, such as one that makes an
 * OrderedDict, it first becomes an empty container of the given kind. */
static navpack_status extend(machine *vm, value *target, value_kind kind, value **items,
                             size_t count)
{
    const pickle_node *node = pickle_node_of(target);
    if (node && node->kind == PICKLE_CALL)
        *target = (value){.kind = kind};
    if (target->kind != kind || (kind == VALUE_DICT && count % 2 != 0))
        return FAIL_DATA(vm->error, "items do not fit the container that they are added to");
    if (count > target->capacity - target->count) {
        target->capacity = MAX(target->count + count, 2 * target->capacity);
        value **larger = arena_alloc(vm->file->memory, target->capacity, sizeof(value *));
        if (!larger)
            return FAIL_MEMORY(vm->error);
        if (target->count > 0)
            memcpy(larger, target->items, target->count * sizeof(value *));
        target->items = larger;
    }
    for (size_t i = 0; i < count; i++)
        target->items[target->count++] = items[i];
    return NAVPACK_OK;
}

/* Pops the top `count` values and appends them to the container below them. */
static navpack_status add_items(machine *vm, value_kind kind, size_t count)
{
    value **operands;
    TRY(peek_top(vm, count + 1, &operands));
    TRY(extend(vm, operands[0], kind, operands + 1, count));
    drop(vm, count);
    return NAVPACK_OK;
}

/* Replaces the top `count` values with a new container that holds them. */
static navpack_status make_container(machine *vm, value_kind kind, size_t count)
{
    value **items = NULL, container = {.kind = kind};
    if (count > 0)
        TRY(peek_top(vm, count, &items));
    TRY(extend(vm, &container, kind, items, count));
    drop(vm, count);
    return push_new(vm, container);
}

/* Objects. */

static navpack_status push_global(machine *vm, const char *module, const char *name)
{
    return push_node(vm, (pickle_node){PICKLE_GLOBAL, .global = {module, name}});
}

static navpack_status read_global(machine *vm)
{
    span module, name;
    TRY(read_line(vm, &module));
    TRY(read_line(vm, &name));
    return push_global(vm, module.data, name.data);
}

static navpack_status make_global(machine *vm)
{
    value **names;
    TRY(peek_top(vm, 2, &names));
    const value *module = names[0], *name = names[1];
    if (module->kind != VALUE_TEXT || name->kind != VALUE_TEXT)
        return FAIL_DATA(vm->error, "a class's name is not text");
    drop(vm, 2);
    return push_global(vm, module->text, name->text);
}

/* Replaces the top `count` values with a node that records a call. The first of them is the
 * callable and the second its arguments. Any others are discarded. */
static navpack_status record_call(machine *vm, size_t count)
{
    value **operands = NULL;
    if (count > 0)
        TRY(peek_top(vm, count, &operands));
    const pickle_node node = {PICKLE_CALL, .call = {count > 0 ? operands[0] : NULL,
                                                    count > 1 ? operands[1] : NULL, NULL}};
    drop(vm, count);
    return push_node(vm, node);
}

/* Implements BUILD: pops a state, and attaches it to the recorded call below it. */
static navpack_status record_state(machine *vm)
{
    value **operands;
    TRY(peek_top(vm, 2, &operands));
    pickle_node *node = operands[0]->kind == VALUE_FOREIGN ? operands[0]->foreign : NULL;
    if (node && node->kind == PICKLE_CALL)
        node->call.state = operands[1];
    drop(vm, 1);
    return NAVPACK_OK;
}

/* The memo, a table through which a pickle refers to values that it has already defined. */

static navpack_status memo_put(machine *vm, uint64_t index)
{
    value **item;
    TRY(peek_top(vm, 1, &item));
    /* Picklers number memo entries upward from 0 or 1, so a valid index never exceeds the number of
     * bytes read. This check keeps a small file from allocating a huge memo. */
    if (index > MIN(vm->file->in->position, LIMIT_PICKLE_VALUES))
        return FAIL_DATA(vm->error, "the memo index %" PRIu64 " is out of range", index);
    while (BUFFER_COUNT(&vm->memo, value *) <= index && !vm->memo.failed)
        buffer_append(&vm->memo, &(value *){NULL}, sizeof(value *));
    TRY(buffer_status(&vm->memo, vm->error));
    value **slot = &BUFFER_ITEMS(&vm->memo, value *)[index];
    vm->memo_count += *slot == NULL;
    *slot = *item;
    return NAVPACK_OK;
}

static navpack_status memo_get(machine *vm, uint64_t index)
{
    if (index >= BUFFER_COUNT(&vm->memo, value *) || !BUFFER_ITEMS(&vm->memo, value *)[index])
        return FAIL_DATA(vm->error, "the memo has no entry %" PRIu64, index);
    return push(vm, BUFFER_ITEMS(&vm->memo, value *)[index]);
}

static navpack_status read_memo_line(machine *vm, uint8_t opcode)
{
    span line;
    uint64_t index;
    TRY(read_line(vm, &line));
    if (!number_parse_unsigned(line.data, &index))
        return FAIL_DATA(vm->error, "expected a memo index");
    return opcode == PUT ? memo_put(vm, index) : memo_get(vm, index);
}

/* Dispatch. */

/* Executes an opcode whose operands are all the values above the last mark. */
static navpack_status execute_to_mark(machine *vm, uint8_t opcode)
{
    size_t count;
    TRY(pop_mark(vm, &count));
    switch (opcode) {
    case POP:
    case POP_MARK: drop(vm, count); return NAVPACK_OK;
    case DICT: return make_container(vm, VALUE_DICT, count);
    case SETITEMS: return add_items(vm, VALUE_DICT, count);
    case APPENDS:
    case ADDITEMS: return add_items(vm, VALUE_LIST, count);
    case OBJ: return record_call(vm, count);
    case INST:
        drop(vm, count);
        TRY(read_global(vm));
        return record_call(vm, 1);
    default: return make_container(vm, VALUE_LIST, count);
    }
}

/* Executes POP or DUP. If a mark is on top of the stack, POP removes the mark. */
static navpack_status execute_on_top(machine *vm, uint8_t opcode)
{
    value **item;
    if (opcode == POP && depth(vm) == last_mark(vm))
        return execute_to_mark(vm, opcode);
    TRY(peek_top(vm, 1, &item));
    if (opcode == DUP)
        return push(vm, *item);
    drop(vm, 1);
    return NAVPACK_OK;
}

// clang-format off
static navpack_status execute(machine *vm, uint8_t opcode, uint64_t argument)
{
    switch (opcode) {
    case NONE: return push_new(vm, (value){.kind = VALUE_NULL});
    case NEWTRUE: case NEWFALSE: return push_bool(vm, opcode == NEWTRUE);
    case BININT1: case BININT2: case BININT: return push_new(vm, value_from_integer((int32_t)argument));
    case INT: case LONG: case FLOAT: return read_decimal(vm, opcode);
    case LONG1: case LONG4: return read_long(vm, argument);
    case BINFLOAT: return push_big_endian_real(vm, argument);

    case SHORT_BINUNICODE: case BINUNICODE: case BINUNICODE8: case SHORT_BINSTRING: case BINSTRING:
        return read_counted(vm, PICKLE_TEXT, argument);
    case SHORT_BINBYTES: case BINBYTES: case BINBYTES8: case BYTEARRAY8:
        return read_counted(vm, PICKLE_BYTES, argument);
    case UNICODE: return read_line_string(vm, PICKLE_ESCAPED);
    case STRING: return read_line_string(vm, PICKLE_QUOTED);

    case MARK: return push_mark(vm);
    case POP: case DUP: return execute_on_top(vm, opcode);
    case POP_MARK: case LIST: case TUPLE: case FROZENSET: case DICT: case APPENDS: case ADDITEMS:
    case SETITEMS: case OBJ: case INST:
        return execute_to_mark(vm, opcode);
    case EMPTY_LIST: case EMPTY_TUPLE: case EMPTY_SET: return make_container(vm, VALUE_LIST, 0);
    case TUPLE1: case TUPLE2: case TUPLE3: return make_container(vm, VALUE_LIST, opcode - TUPLE1 + 1U);
    case EMPTY_DICT: return make_container(vm, VALUE_DICT, 0);
    case APPEND: return add_items(vm, VALUE_LIST, 1);
    case SETITEM: return add_items(vm, VALUE_DICT, 2);

    case GLOBAL: return read_global(vm);
    case STACK_GLOBAL: return make_global(vm);
    case EXT1: case EXT2: case EXT4: return record_call(vm, 0);
    case PERSID: TRY(read_line_string(vm, PICKLE_TEXT)); return record_call(vm, 1);
    case BINPERSID: return record_call(vm, 1);
    case REDUCE: case NEWOBJ: return record_call(vm, 2);
    case NEWOBJ_EX: return record_call(vm, 3);
    case BUILD: return record_state(vm);

    case BINPUT: case LONG_BINPUT: return memo_put(vm, argument);
    case MEMOIZE: return memo_put(vm, vm->memo_count);
    case BINGET: case LONG_BINGET: return memo_get(vm, argument);
    case PUT: case GET: return read_memo_line(vm, opcode);

    case FRAME: case READONLY_BUFFER: return NAVPACK_OK;
    case PROTO:
        return argument <= HIGHEST_PROTOCOL ? NAVPACK_OK
            : FAIL_DATA(vm->error, "its protocol is %" PRIu64 ", expected 0 to 5", argument);
    case NEXT_BUFFER: return FAIL_DATA(vm->error, "its arrays were saved outside the file");
    default: return FAIL_DATA(vm->error, "0x%02X is not an opcode", opcode);
    }
}
// clang-format on

/* Executes opcodes up to STOP. After a failure, `*opcode_offset` locates the opcode that failed. */
static navpack_status run(machine *vm, uint64_t *opcode_offset)
{
    stream *in = vm->file->in;
    for (;;) {
        uint64_t opcode, argument;
        *opcode_offset = in->position;
        TRY(stream_number(in, 1, &opcode, vm->error));
        if (opcode == STOP)
            break;
        TRY(stream_number(in, argument_bytes[opcode], &argument, vm->error));
        TRY(execute(vm, (uint8_t)opcode, argument));
    }
    if (depth(vm) != 1 || vm->marks.size > 0)
        return FAIL_DATA(vm->error, "it stops in the middle of a value");
    if (stream_remaining(in) > 0)
        return FAIL_DATA(vm->error, "%" PRIu64 " more bytes follow its end", stream_remaining(in));
    return NAVPACK_OK;
}

navpack_status pickle_load(const pickle *file, const value **out, navpack_error *error)
{
    span start;
    TRY(stream_peek(file->in, &start, error));
    const char *description = signature_describe(start);
    machine vm = {.file = file, .error = error};
    uint64_t opcode_offset = 0;
    const navpack_status status = run(&vm, &opcode_offset);
    if (status == NAVPACK_OK)
        *out = BUFFER_ITEMS(&vm.stack, value *)[0];
    else if (status == NAVPACK_ERROR_DATA && description)
        error_format(error, status, "expected a pickle, found %s", description);
    else if (status == NAVPACK_ERROR_DATA)
        error_prefix(error, "cannot read the pickle at byte %" PRIu64, opcode_offset);
    buffer_free(&vm.memo);
    buffer_free(&vm.marks);
    buffer_free(&vm.stack);
    return status;
}

const value *pickle_call_of(const value *item, const char *package, const char *name)
{
    const pickle_node *node = pickle_node_of(item);
    if (!node || node->kind != PICKLE_CALL || !value_is(node->call.arguments, VALUE_LIST))
        return NULL;
    const pickle_node *callable = pickle_node_of(node->call.callable);
    const bool named = callable && callable->kind == PICKLE_GLOBAL &&
                       strcmp(callable->global.name, name) == 0 &&
                       strncmp(callable->global.module, package, strlen(package)) == 0;
    return named ? node->call.arguments : NULL;
}
