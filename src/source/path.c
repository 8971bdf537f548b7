#include "source/path.h"

#include <float.h>
#include <math.h>

#include "base/dtype.h"
#include "base/limits.h"
#include "codec/ndarray.h"

typedef struct path_reader {
    const pickle *file;
    double scale;
    buffer *points;
    navpack_error *error;
} path_reader;

static float round_to_half(float number)
{
    return dtype_half_to_float(dtype_half_from_float(number));
}

/* Multiplies in the precision of a float of `bits` bits, so that the result is NumPy's. */
static double scaled(long double number, size_t bits, double scale)
{
    switch (bits) {
    case 16: return point_saturate(round_to_half((float)number * round_to_half((float)scale)));
    case 32: return point_saturate((float)number * (float)scale);
    case 128: {
        /* Rounding to a double must not carry the product over to the next pixel. */
        const double product = point_saturate(number * scale);
        return fabsl(number * scale) < fabsl(product) ? nextafter(product, 0) : product;
    }
    default: return point_saturate((double)number * scale);
    }
}

static void add_coordinate(const path_reader *path, long double number, size_t bits)
{
    const double coordinate = scaled(number, bits, path->scale);
    buffer_append(path->points, &coordinate, sizeof coordinate);
}

static navpack_status add_value(const path_reader *path, const value *item)
{
    double number;
    TRY(ndarray_simplify(path->file, item, path->error));
    TRY(value_finite(item, &number, path->error));
    add_coordinate(path, number, item->bits);
    return NAVPACK_OK;
}

static navpack_status add_element(const path_reader *path, const ndarray *array, size_t index)
{
    if (array->kind == 'O')
        return add_value(path, array->objects->items[index]);
    if (!ndarray_is_numeric(array))
        return FAIL_DATA(path->error, "expected numbers, found an array of text");
    const long double number = ndarray_number(array, index);
    if (!isfinite(number))
        return FAIL_DATA(path->error, "expected a finite number, found %s",
                         isnan(number) ? "NaN" : "infinity");
    add_coordinate(path, number, array->kind == 'f' ? 8 * array->item_bytes : 64);
    return NAVPACK_OK;
}

static navpack_status check_pair(const path_reader *path, size_t count)
{
    return count == 2
               ? NAVPACK_OK
               : FAIL_DATA(path->error, "expected 2 coordinates in a point, found %zu", count);
}

static navpack_status check_length(const path_reader *path, size_t count)
{
    if (count > LIMIT_PATH_POINTS)
        return FAIL_DATA(path->error, "it has %zu points; the limit is %zu", count,
                         LIMIT_PATH_POINTS);
    return NAVPACK_OK;
}

static navpack_status add_object(const path_reader *path, const value *object)
{
    static const char *const names[][2] = {{"x", "y"},     {"lon", "lat"},
                                           {"lng", "lat"}, {"longitude", "latitude"},
                                           {"col", "row"}, {"column", "row"}};
    const value *first, *second, *third;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        TRY(value_member(object, names[i][0], &first, path->error));
        TRY(value_member(object, names[i][1], &second, path->error));
        TRY(value_member(object, "z", &third, path->error));
        if (!first || !second)
            continue;
        /* Simulators differ on whether y or z is the height. */
        if (i == 0 && third)
            return FAIL_DATA(path->error,
                             "expected 2 coordinates in a point, found \"x\", \"y\" and \"z\"; "
                             "give the two that lie on the map as \"x\" and \"y\"");
        TRY_AT(add_value(path, first), path->error, "\"%s\"", names[i][0]);
        TRY_AT(add_value(path, second), path->error, "\"%s\"", names[i][1]);
        return NAVPACK_OK;
    }
    return FAIL_DATA(path->error, "expected a pair of numbers, or an object with \"x\" and \"y\"");
}

static navpack_status add_point(const path_reader *path, const value *pair)
{
    if (value_is(pair, VALUE_DICT))
        return add_object(path, pair);
    if (value_is(pair, VALUE_LIST)) {
        TRY(check_pair(path, pair->count));
        TRY(add_value(path, pair->items[0]));
        return add_value(path, pair->items[1]);
    }
    if (!ndarray_is(pair))
        return FAIL_DATA(path->error, "expected a pair of numbers, found %s", value_describe(pair));
    ndarray array;
    TRY(ndarray_load(path->file, pair, &array, path->error));
    TRY(check_pair(path, array.count));
    TRY(add_element(path, &array, 0));
    return add_element(path, &array, 1);
}

static navpack_status add_list(const path_reader *path, const value *list)
{
    TRY(check_length(path, list->count));
    for (size_t i = 0; i < list->count; i++)
        TRY_AT(add_point(path, list->items[i]), path->error, "point %zu", i + 1);
    return NAVPACK_OK;
}

/* A fast path for the common case, an array of finite float64. For any other array, returns false
 * and leaves the points empty. */
static bool add_doubles(const path_reader *path, const ndarray *array)
{
    const char *in = array->kind == 'f' && array->item_bytes == sizeof(double)
                         ? ndarray_in_c_order(array, path->file->memory)
                         : NULL;
    double *out = in ? buffer_extend(path->points, array->count * sizeof *out) : NULL;
    bool in_range = out != NULL;
    for (size_t i = 0; out && i < array->count; i++) {
        memcpy(&out[i], in + i * sizeof *out, sizeof *out);
        out[i] *= path->scale;
        in_range &= fabs(out[i]) <= FLT_MAX;
    }
    if (!in_range)
        buffer_truncate(path->points, 0);
    return in_range;
}

static navpack_status add_array(const path_reader *path, const value *item)
{
    ndarray array;
    TRY(ndarray_load(path->file, item, &array, path->error));
    if (array.count == 0)
        return NAVPACK_OK;
    if (array.kind == 'O' && array.ndim == 1)
        return add_list(path, array.objects);
    if (array.ndim != 2)
        return FAIL_DATA(path->error, "expected an array of 2 dimensions, found %d", array.ndim);
    TRY(check_pair(path, array.shape[1]));
    TRY(check_length(path, array.shape[0]));
    if (add_doubles(path, &array))
        return NAVPACK_OK;
    for (size_t i = 0; i < array.count; i++)
        TRY_AT(add_element(path, &array, i), path->error, "point %zu", i / 2 + 1);
    return NAVPACK_OK;
}

navpack_status path_read(const pickle *file, const value *list, double scale, buffer *points,
                         navpack_error *error)
{
    const path_reader path = {file, scale, points, error};
    buffer_clear(points);
    if (value_is(list, VALUE_LIST))
        TRY(add_list(&path, list));
    else if (ndarray_is(list))
        TRY(add_array(&path, list));
    else if (value_is(list, VALUE_TEXT) && list->text[0] == '[')
        return FAIL_DATA(error, "expected a list of points, found a list written as text%s",
                         strstr(list->text, "...")
                             ? " with \"...\" in place of its middle, as NumPy prints a long "
                               "array; save it again with .tolist()"
                             : "; write it as a list of pairs of numbers, without the quotes");
    else
        return FAIL_DATA(error, "expected a list or a NumPy array of points, found %s",
                         value_describe(list));
    return buffer_status(points, error);
}
